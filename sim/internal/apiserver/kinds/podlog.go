package kinds

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

// podLog serves what a container prints.
type podLog struct{}

func (podLog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	backend := registry.From(r.Context())
	reader, err := openLog(backend, r)
	if err != nil {
		responsewriters.ErrorNegotiated(err, Codecs, corev1.SchemeGroupVersion, w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	if !reader.follow {
		text, _ := reader.read(backend)
		_, _ = w.Write(text) // An error means that the client has gone.
		return
	}
	body := registry.ResponseFrom(r.Context()).Begin()
	backend.Follow(func() bool {
		text, more := reader.read(backend)
		if len(text) > 0 {
			body.Enqueue(len(text), func() []byte { return text })
		}
		if !more {
			body.End()
		}
		return body.Open()
	})
}

// logReader holds a position in the log of one run of a container.
type logReader struct {
	pod                          *corev1.Pod
	container                    string
	follow, previous, timestamps bool
	since                        time.Time
	bytesLeft                    int64

	started time.Time
	// next is the number of the first line that has not been read.
	next int
}

func openLog(backend *registry.Backend, r *http.Request) (*logReader, error) {
	info, _ := request.RequestInfoFrom(r.Context())
	reader, tail, err := readLogOptions(r, info.Name, backend.Now())
	if err != nil {
		return nil, err
	}
	pod := object.Get[corev1.Pod](backend, info.Namespace, info.Name)
	if pod == nil {
		return nil, apierrors.NewNotFound(corev1.Resource("pods"), info.Name)
	}
	var names []string
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, c.Name)
	}
	if len(pod.Spec.Containers) == 1 {
		orDefault(&reader.container, pod.Spec.Containers[0].Name)
	}
	name := reader.container
	log := backend.Pods.Log(pod, name, reader.previous)
	switch ran := !log.Started.IsZero(); {
	case name == "":
		message := fmt.Sprintf("a container name must be specified for pod %s, choose one of: %s", pod.Name, names)
		return nil, apierrors.NewBadRequest(message)
	case !slices.Contains(names, name):
		return nil, apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Name))
	case pod.Spec.NodeName == "": // There is no kubelet to ask, so Kubernetes returns an empty log.
	case !ran && reader.previous:
		message := fmt.Sprintf("previous terminated container %q in pod %q not found", name, pod.Name)
		return nil, apierrors.NewBadRequest(message)
	case !ran:
		message := fmt.Sprintf("container %q in pod %q is waiting to start: %s", name, pod.Name, waitingFor(pod, name))
		return nil, apierrors.NewBadRequest(message)
	}
	reader.pod, reader.started = pod, log.Started
	reader.next = log.Dropped + len(log.Lines) - int(min(tail, int64(len(log.Lines))))
	return reader, nil
}

func readLogOptions(r *http.Request, pod string, now time.Time) (reader *logReader, tail int64, err error) {
	query := r.URL.Query()
	flag := func(name string) bool { return query.Has(name) && query.Get(name) != "false" && query.Get(name) != "0" }
	var errs field.ErrorList
	number := func(name string, least int64, message string) int64 {
		if !query.Has(name) {
			return math.MaxInt64
		}
		n, malformed := strconv.ParseInt(query.Get(name), 10, 64)
		if malformed != nil {
			err = malformed
		} else if n < least {
			errs = append(errs, field.Invalid(field.NewPath(name), n, message))
		}
		return n
	}
	reader = &logReader{
		container:  query.Get("container"),
		follow:     flag("follow"),
		previous:   flag("previous"),
		timestamps: flag("timestamps"),
	}
	tail = number("tailLines", 0, "must be greater than or equal to 0")
	reader.bytesLeft = number("limitBytes", 1, "must be greater than 0")
	switch {
	case query.Has("sinceSeconds") && query.Has("sinceTime"):
		errs = append(errs,
			field.Forbidden(field.NewPath(""), "at most one of `sinceTime` or `sinceSeconds` may be specified"))
	case query.Has("sinceSeconds"):
		seconds := min(number("sinceSeconds", 1, "must be greater than 0"), math.MaxInt32)
		reader.since = now.Add(-time.Duration(seconds) * time.Second)
	case query.Has("sinceTime") && err == nil:
		reader.since, err = time.Parse(time.RFC3339, query.Get("sinceTime"))
	}
	if err != nil {
		return nil, 0, apierrors.NewBadRequest(err.Error())
	}
	if len(errs) > 0 {
		return nil, 0, apierrors.NewInvalid(schema.GroupKind{Kind: "PodLogOptions"}, pod, errs)
	}
	return reader, tail, nil
}

// read returns what has been printed since the last call, and whether more may come.
func (r *logReader) read(backend *registry.Backend) (text []byte, more bool) {
	log := backend.Pods.Log(r.pod, r.container, r.previous)
	if !log.Started.Equal(r.started) {
		return nil, false
	}
	for _, line := range log.Lines[max(0, r.next-log.Dropped):] {
		if line.At.Before(r.since) {
			continue
		}
		if r.timestamps {
			text = line.At.AppendFormat(text, "2006-01-02T15:04:05.000000000Z07:00 ")
		}
		text = append(append(text, line.Text...), '\n')
	}
	text = text[:min(int64(len(text)), r.bytesLeft)]
	r.next = log.Dropped + len(log.Lines)
	r.bytesLeft -= int64(len(text))
	return text, log.Running && r.bytesLeft > 0
}

func waitingFor(pod *corev1.Pod, container string) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name != container || status.State.Waiting == nil {
			continue
		}
		switch reason := status.State.Waiting.Reason; reason {
		case "ErrImagePull":
			return "image can't be pulled"
		case "ImagePullBackOff":
			return "trying and failing to pull image"
		default:
			return reason
		}
	}
	return "ContainerCreating"
}
