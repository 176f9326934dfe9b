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

// maxManager is the longest name that Kubernetes accepts for a field manager.
const maxManager = 128

// As returns a context that sends requests as a user, and belongs to no controller.
func (l *Loop) As(who user.Info, agent string) *Context {
	return &Context{loop: l, user: who, agent: agent}
}

// Serve answers a request from outside the cluster. The caller has already read the request's body.
// The result is nil unless the response is a stream, such as a watch.
func (l *Loop) Serve(w *httptest.ResponseRecorder, r *http.Request, body []byte) *stream.Stream {
	who := apiserver.Admin
	if _, hasToken := r.Header["Authorization"]; hasToken {
		who = apiserver.Authenticate(l.Backend, r)
	}
	defer l.FinishRequest()
	if !asksForLeases(r) {
		return l.serve(who, l.originOf(r), w, r, body)
	}
	writeRenewals(l, 1)
	watch := l.serve(who, l.originOf(r), w, r, body)
	if watch != nil {
		l.Follow(func() bool {
			if watch.Open() {
				writeRenewals(l, maxWatchedRenewals)
			}
			return watch.Open()
		})
	}
	return watch
}

// FinishRequest runs the reconciles that are due for the controllers inside the API server.
func (l *Loop) FinishRequest() {
	for {
		i := slices.IndexFunc(l.queue.due, func(it item) bool { return l.workers.get(it.Worker).InAPIServer })
		if i < 0 {
			return
		}
		runPass(l, l.queue.take(i))
	}
}

// originOf describes a request from outside the cluster.
func (l *Loop) originOf(r *http.Request) *object.Origin {
	// The names are cloned so that a stored object does not keep a long header or URL in memory.
	program, _, _ := strings.Cut(r.UserAgent(), "/")
	program = strings.Clone(words.Cut(program, maxManager))
	manager := cmp.Or(r.URL.Query().Get("fieldManager"), program)
	manager = strings.Clone(words.Cut(manager, maxManager))

	command := object.CommandFrom(r.Context())
	if command == nil {
		command = &object.Command{By: object.Client, Statement: program, At: l.Now()}
	}
	source := object.NewSource(command)
	source.Fetched = object.FetchedFrom(r.Context())
	source.Managers = []string{manager}
	return &object.Origin{Command: command, Source: &source}
}

// serve passes a request to the API server, and traces it if it is a write. A nil user means failed authentication.
func (l *Loop) serve(
	who user.Info, origin *object.Origin, w *httptest.ResponseRecorder, r *http.Request, body []byte,
) *stream.Stream {
	if r.Method == http.MethodGet {
		return apiserver.Serve(l.Backend, who, w, r)
	}
	trace := &registry.Trace{Request: observe.Request{
		At:     l.Now(),
		Origin: origin,
		Method: r.Method,
		Path:   words.Cut(r.URL.Path, maxMessage),
		Format: r.Header.Get("Content-Type"),
	}}
	// The body is kept to show what was pruned or defaulted. An update in protobuf holds an object that came from the
	// server, so it has nothing to show.
	if r.Method == http.MethodPost || trace.Format != runtime.ContentTypeProtobuf {
		trace.Sent = registry.ForTrace(body)
	}

	outerTrace, outerCommand := l.Trace, l.command
	defer func() { l.Trace, l.command = outerTrace, outerCommand }()
	l.Trace = trace
	l.command = origin.Command
	responseStream := apiserver.Serve(l.Backend, who, w, r)

	trace.Status = w.Code
	if w.Code >= http.StatusBadRequest {
		status := errorStatus(w)
		trace.Refuse(status.Reason, words.Cut(status.Message, maxMessage))
	}
	if shouldKeep(trace, r) {
		l.traces.add(trace.Request)
	}
	return responseStream
}

// shouldKeep reports whether the trace of a finished request belongs in the list of recent writes.
func shouldKeep(trace *registry.Trace, r *http.Request) bool {
	if trace.DryRun || r.URL.Query().Has("dryRun") {
		return false
	}
	if trace.Origin.Controller != "" && trace.Subject.Resource == object.ResourceOf[corev1.Event]() {
		return false // The controllers' Events would fill most of the list.
	}
	// A request that was not refused and has no key is only a question, such as an access review.
	return trace.Refusal != "" || trace.Key != ""
}

// errorStatus decodes the Status in an error response. If there is none, the message is that of the HTTP status code.
func errorStatus(response *httptest.ResponseRecorder) metav1.Status {
	var status metav1.Status
	_, _, _ = kinds.Codecs.UniversalDeserializer().Decode(response.Body.Bytes(), nil, &status)
	status.Message = cmp.Or(status.Message, http.StatusText(response.Code))
	return status
}
