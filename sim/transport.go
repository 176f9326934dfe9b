package sim

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"

	"k8s.io/client-go/rest"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/stream"
)

// Config returns a client-go configuration for the cluster's administrator.
// Its requests stay in memory: no port is opened. Give it a BearerToken to act as a ServiceAccount.
//
// The body of a watch or a followed log has one more method, for a caller that moves the clock itself:
//
//	Pending() ([]byte, error)
//
// Pending returns the bytes of all events so far, which may be none, and does not wait for more.
// It returns [io.EOF] with the last bytes. Use either Pending or Read on one body, and not both.
func (c *Cluster) Config() *rest.Config {
	return &rest.Config{Host: "https://dev-control-plane:6443", Transport: transport{c}, QPS: -1}
}

type transport struct{ cluster *Cluster }

func (t transport) RoundTrip(sent *http.Request) (*http.Response, error) {
	request := sent.Clone(sent.Context())
	request.Body = http.NoBody
	var body []byte
	if sent.Body != nil {
		// The body is read before the lock is taken. One byte more than the limit makes the API server refuse it.
		var err error
		body, err = io.ReadAll(io.LimitReader(sent.Body, registry.MaxBodyBytes+1))
		_ = sent.Body.Close()
		if err != nil {
			return nil, err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
	}

	recorder := httptest.NewRecorder()
	responseStream := t.serve(recorder, request, body)
	response := recorder.Result()
	response.Request = sent
	if responseStream != nil {
		response.Body = responseStream
	}
	return response, nil
}

func (t transport) serve(w *httptest.ResponseRecorder, r *http.Request, body []byte) *stream.Stream {
	t.cluster.mu.Lock()
	defer t.cluster.mu.Unlock()
	return t.cluster.loop.Serve(w, r, body)
}
