package kinds

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver/registry"
)

// podLog serves what a container has printed so far.
type podLog struct{}

func (podLog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text, err := readLog(r)
	if err != nil {
		responsewriters.ErrorNegotiated(err, Codecs, corev1.SchemeGroupVersion, w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, text) // A client that has left needs no answer.
}

func readLog(r *http.Request) (string, error) {
	backend, query := registry.From(r.Context()), r.URL.Query()
	info, _ := request.RequestInfoFrom(r.Context())
	for _, option := range []string{"follow", "sinceSeconds", "sinceTime", "limitBytes"} {
		if value := query.Get(option); value != "" && value != "false" {
			return "", apierrors.NewBadRequest("the log option " + option + " is not simulated")
		}
	}
	pod := object.Get[corev1.Pod](backend, info.Namespace, info.Name)
	if pod == nil {
		return "", apierrors.NewNotFound(corev1.Resource("pods"), info.Name)
	}
	name, previous := query.Get("container"), query.Get("previous") == "true"
	if name == "" {
		name = pod.Spec.Containers[0].Name
	}
	if !slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool { return c.Name == name }) {
		return "", apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Name))
	}
	lines, ran := backend.Pods.Log(pod.UID, name, previous)
	switch {
	case !ran && previous:
		return "", apierrors.NewBadRequest(fmt.Sprintf("previous terminated container %q in pod %q not found", name, pod.Name))
	case !ran && pod.Spec.NodeName != "":
		return "", apierrors.NewBadRequest(fmt.Sprintf("container %q in pod %q is waiting to start: %s", name, pod.Name, waitingFor(pod, name)))
	}
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil && tail >= 0 && tail < len(lines) {
		lines = lines[len(lines)-tail:]
	}
	var text strings.Builder
	for _, line := range lines {
		if query.Get("timestamps") == "true" {
			text.WriteString(line.At.Format(time.RFC3339Nano) + " ")
		}
		text.WriteString(line.Text + "\n")
	}
	return text.String(), nil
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
