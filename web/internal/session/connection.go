package session

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"

	"oplab/internal/text/words"
	"oplab/sim"
)

const (
	// maxOpenRequests counts watches too.
	maxOpenRequests = 100
	// A connection may send requestBurst requests at once, and then requestRate a second.
	requestRate, requestBurst = 100, 300
	// maxRequestBytes is more than the API server takes, so that the refusal is in the API server's words.
	maxRequestBytes = 4 << 20
	// linger is how long the clock runs after a tool's last request, so that controllers react with no page open.
	linger = time.Minute
	// repeatWindow is how long another Connect counts as a repeat of one whose kubeconfig has not been used.
	repeatWindow = time.Minute
)

// The reasons for which a connection refuses a request.
var (
	ErrTooManyRequests = fmt.Errorf("this kubeconfig has %d requests open, which is the limit", maxOpenRequests)
	ErrNoTerminal      = errors.New(
		"the lesson is on a step with no terminal, where the cluster is closed to other tools")
)

// Connection lets a learner's own tools reach a session's cluster. It is safe for concurrent use.
type Connection struct {
	session *Session
	secret  string
	limiter *rate.Limiter
	created time.Time
	// valid ends when the connection is revoked or expires.
	valid  context.Context
	revoke context.CancelFunc

	// The session's lock guards the remaining fields.

	openRequests int
	// used is true once the connection has had a request.
	used bool
	// lingering is not nil for a while after the last request.
	lingering *time.Timer
}

func newConnection(s *Session, lifetime time.Duration) *Connection {
	c := &Connection{
		session: s,
		secret:  rand.Text(),
		limiter: rate.NewLimiter(requestRate, requestBurst),
		created: time.Now(),
	}
	c.valid, c.revoke = context.WithTimeout(context.Background(), lifetime)
	return c
}

// Secret returns the credential of the cluster's administrator.
func (c *Connection) Secret() string { return c.secret }

// Valid reports whether the connection has neither expired nor been revoked.
func (c *Connection) Valid() bool { return c.valid.Err() == nil }

// AfterEnd calls f in its own goroutine when the connection is no longer valid.
func (c *Connection) AfterEnd(f func()) { context.AfterFunc(c.valid, f) }

// Issued reports whether a ServiceAccount token is from this learner's cluster.
// Every learner's cluster is a fork of the same start, so the cluster itself would accept another learner's tokens.
func (c *Connection) Issued(token string) bool {
	return sim.TokenMark(token) == c.session.labs.tokenMark
}

// end is called with the session's lock held.
func (c *Connection) end() {
	c.revoke()
	if c.lingering != nil {
		c.lingering.Stop()
	}
}

// inUse is called with the session's lock held. It reports false for a nil connection.
func (c *Connection) inUse() bool { return c != nil && (c.openRequests > 0 || c.lingering != nil) }

// Serve admits one request, and calls serve with a context that also ends when the connection ends, or when the
// session moves to another cluster.
func (c *Connection) Serve(ctx context.Context, serve func(context.Context)) error {
	onCluster, err := c.beginRequest()
	if err != nil {
		return err
	}
	defer c.endRequest()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.valid, cancel)()
	defer context.AfterFunc(onCluster, cancel)()
	if c.limiter.Wait(ctx) == nil {
		serve(ctx)
	}
	return nil
}

func (c *Connection) beginRequest() (onCluster context.Context, err error) {
	s := c.session
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case c.openRequests == maxOpenRequests:
		return nil, ErrTooManyRequests
	case s.labs.shown.step.Lab == nil:
		return nil, ErrNoTerminal
	}
	s.catchUp()
	c.openRequests++
	c.used = true
	s.schedule()
	return s.labs.shown.onCluster, nil
}

func (c *Connection) endRequest() {
	s := c.session
	s.mu.Lock()
	defer s.mu.Unlock()
	c.openRequests--
	if !c.Valid() {
		return
	}
	if c.lingering != nil {
		c.lingering.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(linger, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if c.lingering == timer {
			c.lingering = nil
			s.schedule()
		}
	})
	c.lingering = timer
}

// RoundTrip implements [http.RoundTripper]. A request with no Authorization header is the administrator's.
// The error is a [memory.FullError] if the session has no memory for the request's body.
func (c *Connection) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		body, release, err := c.session.quota.Read(io.LimitReader(r.Body, maxRequestBytes))
		defer release()
		if err := errors.Join(err, r.Body.Close()); err != nil {
			return nil, err
		}
		r = r.WithContext(r.Context()) // The caller's request must not be changed.
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	lab := c.session.labs.shown // Only an exam has a second lab, and an exam has no connection.
	response, err := lab.Cluster().Config().Transport.RoundTrip(r)
	if r.Method != http.MethodGet {
		lab.updateFor(describe(r), func() {})
	}
	return response, err
}

var apiPaths = &request.RequestInfoFactory{
	APIPrefixes:          sets.NewString("api", "apis"),
	GrouplessAPIPrefixes: sets.NewString("api"),
}

// describe returns the journal's text for a tool's request. It is empty for an operator's Leases and Events.
func describe(r *http.Request) string {
	info, err := apiPaths.NewRequestInfo(r)
	if err != nil || info.Resource == "leases" || info.Resource == "events" {
		return ""
	}
	program, _, _ := strings.Cut(r.UserAgent(), "/")
	text := fmt.Sprintf("%s: %s %s %s", cmp.Or(program, "a client"), info.Verb, info.Resource, info.Name)
	return words.Cut(strings.TrimSpace(text), maxJournalText)
}
