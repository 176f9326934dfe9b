package sim

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"

	"k8s.io/client-go/rest"

	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
)

// Config returns a client-go configuration for the cluster's administrator.
// Its requests stay in memory: no port is opened. Give it a BearerToken to act as a ServiceAccount.
func (c *Cluster) Config() *rest.Config {
	return &rest.Config{Host: "https://dev-control-plane:6443", Transport: transport{c}, QPS: -1}
}

type transport struct{ cluster *Cluster }

func (t transport) RoundTrip(sent *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(sent.Context())
	request := sent.Clone(ctx)
	request.Body = http.NoBody
	if sent.Body != nil {
		// The body is read before the lock is taken. One byte past the limit is enough to be refused.
		body, err := io.ReadAll(io.LimitReader(sent.Body, registry.MaxBodyBytes+1))
		_ = sent.Body.Close()
		if err != nil {
			cancel()
			return nil, err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
	}

	w := &responder{ResponseRecorder: httptest.NewRecorder()}
	stream := t.serve(w, request)
	if stream == nil {
		cancel()
		return w.response(sent), nil
	}
	return w.follow(sent, stream, cancel), nil
}

func (t transport) serve(w http.ResponseWriter, r *http.Request) (stream func()) {
	c := t.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	who := apiserver.Admin
	if _, hasToken := r.Header["Authorization"]; hasToken {
		if who = apiserver.Authenticate(c.loop.Backend, w, r); who == nil {
			return nil
		}
	}
	stream = apiserver.Serve(c.loop.Backend, who, w, r)
	c.loop.FinishRequest()
	return stream
}

// responder collects an ordinary response, or passes a watch's on through a pipe.
type responder struct {
	*httptest.ResponseRecorder
	pipe *io.PipeWriter
	// headed receives the response once a watch has written its header.
	headed chan *http.Response
}

func (w *responder) response(to *http.Request) *http.Response {
	response := w.Result()
	response.Request = to
	return response
}

func (w *responder) WriteHeader(code int) {
	w.ResponseRecorder.WriteHeader(code)
	w.sendHeader()
}

func (w *responder) Write(data []byte) (int, error) {
	if w.pipe == nil {
		return w.ResponseRecorder.Write(data)
	}
	w.sendHeader()
	return w.pipe.Write(data)
}

func (w *responder) sendHeader() {
	if w.headed != nil {
		w.headed <- w.Result()
		w.headed = nil
	}
}

// follow streams a watch until its client closes the body or cancels the request.
func (w *responder) follow(to *http.Request, stream func(), cancel context.CancelFunc) *http.Response {
	body, pipe := io.Pipe()
	headed := make(chan *http.Response, 1)
	w.pipe, w.headed = pipe, headed
	release := context.AfterFunc(to.Context(), func() { pipe.CloseWithError(to.Context().Err()) })
	go func() {
		defer cancel()
		defer release()
		stream()
		w.sendHeader()
		_ = pipe.Close()
	}()
	response := <-headed
	response.Request, response.Body = to, watchBody{body, cancel}
	return response
}

type watchBody struct {
	*io.PipeReader
	cancel context.CancelFunc
}

func (b watchBody) Close() error {
	b.cancel()
	return b.PipeReader.Close()
}
