package loop

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/stream"
)

const (
	// A cluster remembers so many writes from outside, and so many of its controllers', which would crowd the others out.
	maxOutsideTraces, maxInsideTraces = 60, 100
	// maxWoken is how many queued keys one trace names.
	maxWoken = 12
	// maxMessage is how much of an error is remembered, in characters.
	maxMessage = 600
	// maxManager is the longest name that Kubernetes takes for a field manager.
	maxManager = 128
)

// traces holds the latest writes. Neither the slice nor a trace is changed in place, so forks and views share them.
type traces struct {
	requests []*observe.Request
	lastSeq  int
}

// Serve answers a request from outside the cluster. Its body has been read already.
func (l *Loop) Serve(w *httptest.ResponseRecorder, r *http.Request, body []byte) *stream.Stream {
	who := apiserver.Admin
	if _, hasToken := r.Header["Authorization"]; hasToken {
		who = apiserver.Authenticate(l.Backend, r)
	}
	defer l.FinishRequest()
	return l.serve(who, l.originOf(r), w, r, body)
}

// originOf describes a request from outside the cluster.
func (l *Loop) originOf(r *http.Request) *object.Origin {
	program, _, _ := strings.Cut(r.UserAgent(), "/")
	program = strings.Clone(words.Cut(program, maxManager))
	deed := object.CommandFrom(r.Context())
	if deed == nil {
		deed = &object.Command{By: object.Client, Statement: program, At: l.Now()}
	}
	source := object.NewSource(deed)
	source.Fetched = object.FetchedFrom(r.Context())
	source.Managers = []string{strings.Clone(words.Cut(cmp.Or(r.URL.Query().Get("fieldManager"), program), maxManager))}
	return &object.Origin{Command: deed, Source: &source}
}

// serve traces a request if it is a write. A nil user is one that could not be authenticated.
func (l *Loop) serve(who user.Info, origin *object.Origin, w *httptest.ResponseRecorder, r *http.Request, body []byte) *stream.Stream {
	if r.Method == http.MethodGet {
		return apiserver.Serve(l.Backend, who, w, r)
	}
	trace := &registry.Trace{Request: observe.Request{At: l.Now(), Origin: origin, Method: r.Method, Path: words.Cut(r.URL.Path, maxMessage)}}
	// An update in protobuf is an object that the server itself gave out, so there is nothing in it to prune or to default.
	if trace.Format = r.Header.Get("Content-Type"); r.Method == http.MethodPost || trace.Format != runtime.ContentTypeProtobuf {
		trace.Sent = registry.Kept(body)
	}
	defer func(outer *registry.Trace, deed *object.Command) { l.Trace, l.deed = outer, deed }(l.Trace, l.deed)
	l.Trace, l.deed = trace, origin.Command
	followed := apiserver.Serve(l.Backend, who, w, r)
	if trace.Status = w.Code; w.Code >= http.StatusBadRequest {
		status := refusalIn(w)
		trace.Refuse(status.Reason, words.Cut(status.Message, maxMessage))
	}
	// Questions such as an access review store nothing, and a controller's Events would be most of the list.
	isEvent := origin.Controller != "" && trace.Subject.Resource == object.ResourceOf[corev1.Event]()
	if !trace.DryRun && !r.URL.Query().Has("dryRun") && !isEvent && (trace.Refusal != "" || trace.Key != "") {
		l.keep(trace.Request)
	}
	return followed
}

func refusalIn(response *httptest.ResponseRecorder) (status metav1.Status) {
	_, _, _ = kinds.Codecs.UniversalDeserializer().Decode(response.Body.Bytes(), nil, &status) // The code says enough.
	status.Message = cmp.Or(status.Message, http.StatusText(response.Code))
	return status
}

func (l *Loop) keep(request observe.Request) {
	l.traces.lastSeq++
	request.Seq = l.traces.lastSeq
	inside, limit := request.Origin.Controller != "", maxOutsideTraces
	if inside {
		limit = maxInsideTraces
	} else {
		l.lastDeed = request.Origin.Command
	}
	kept := append(slices.Clip(l.traces.requests), &request)
	for i, r := range slices.Backward(kept) {
		if inside != (r.Origin.Controller != "") {
			continue
		}
		if limit--; limit < 0 {
			kept = slices.Delete(kept, i, i+1)
			break
		}
	}
	l.traces.requests = kept
}

// noteWoken adds a queued key to the trace of the write that is under way.
func (l *Loop) noteWoken(w worker, key Key) {
	if l.Trace == nil || len(l.Trace.Enqueued) == maxWoken {
		return
	}
	if woken := (observe.Enqueued{Controller: w.Name, Key: w.refOf(key)}); !slices.Contains(l.Trace.Enqueued, woken) {
		l.Trace.Enqueued = append(l.Trace.Enqueued, woken)
	}
}

// noteOutcome tells the writes that had queued a key what the controller made of it.
func (l *Loop) noteOutcome(outcome observe.Enqueued) {
	waiting, shared := observe.Enqueued{Controller: outcome.Controller, Key: outcome.Key}, true
	for i, request := range l.traces.requests {
		at := slices.Index(request.Enqueued, waiting)
		if at < 0 || request.Seq >= outcome.First {
			continue
		}
		if shared {
			l.traces.requests, shared = slices.Clone(l.traces.requests), false
		}
		answered := *request
		answered.Enqueued = slices.Clone(request.Enqueued)
		answered.Enqueued[at], l.traces.requests[i] = outcome, &answered
	}
}

// refOf leaves out the kind, which a key does not have.
func (w worker) refOf(key Key) object.Ref {
	return object.Ref{Resource: cmp.Or(key.Resource, w.For), Namespace: key.Namespace, Name: key.Name}
}

// LastRequest returns the Seq of the newest trace.
func (l *Loop) LastRequest() int { return l.traces.lastSeq }

// LastCommand implements [observe.Cluster].
func (l *Loop) LastCommand() *object.Command { return l.lastDeed }
