package link

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"oplab/internal/text/words"
	"oplab/sim/shell/internal/command"
)

// MaxCommand is how many characters of a command are recorded with the objects that it writes.
const MaxCommand = 300

// maxBody is well above the API server's own limit, so that a large request gets the API server's error message.
const maxBody = 4 << 20

// API returns a transport to the learner's cluster. Watches and followed logs end with ctx, because much of kubectl
// gives them no context of their own. Other requests ignore ctx, so that Helm can record a cancelled release.
func (h Host) API(ctx context.Context, c *command.Call) http.RoundTripper { return api{h, ctx, c} }

type api struct {
	host   Host
	ctx    context.Context
	sender *command.Call
}

func (a api) RoundTrip(r *http.Request) (*http.Response, error) {
	request := Request{Op: Send, Method: r.Method, Name: r.URL.RequestURI(), Header: r.Header}
	if request.Changes() {
		request.To = words.Cut(strings.Join(append([]string{a.sender.Name}, a.sender.Args...), " "), MaxCommand)
	}
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
		var err error
		if request.Data, err = io.ReadAll(io.LimitReader(r.Body, maxBody)); err != nil {
			return nil, err
		}
	}
	reply := a.host(context.WithoutCancel(a.ctx), request)
	if err := reply.Err(); err != nil {
		return nil, err
	}
	response := &http.Response{
		StatusCode: reply.Status, Status: fmt.Sprintf("%d %s", reply.Status, http.StatusText(reply.Status)),
		Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Data)), Request: r,
	}
	if reply.Stream != 0 {
		ctx, cancel := context.WithCancel(a.ctx)
		stop := context.AfterFunc(r.Context(), cancel)
		until, _ := time.Parse(time.RFC3339Nano, r.Header.Get(command.UntilHeader)) // Zero means never.
		release := sync.OnceFunc(func() {
			stop()
			cancel()
			a.host(context.WithoutCancel(ctx), Request{Op: Release, Stream: reply.Stream})
		})
		response.Body = &stream{host: a.host, ctx: ctx, id: reply.Stream, until: until, release: release}
	}
	return response, nil
}

// stream is a watch or a followed log. The host does the waiting, so an idle stream uses no CPU here.
type stream struct {
	host    Host
	ctx     context.Context
	id      int
	until   time.Time
	release func()

	unread []byte
	ended  bool
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		if s.ended {
			return 0, io.EOF
		}
		reply, err := s.host.await(s.ctx, Request{Op: Next, Stream: s.id, Until: s.until})
		s.unread = reply.Data
		s.ended = reply.EOF || err != nil || len(reply.Data) == 0
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stream) Close() error {
	s.release()
	return nil
}
