package live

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
	"oplab/web/internal/store"
)

// ConnectionLifetime is how long a downloaded kubeconfig works.
const ConnectionLifetime = 8 * time.Hour

// Revoke is the intent that ends it sooner.
const Revoke = "revoke"

const (
	// A connection may have so many requests open, watches among them. Past a burst, it gets so many a second.
	maxOpenRequests, requestRate, requestBurst = 100, 100, 300
	// linger is how long the clock runs on after a client's last request, so that its effects play out with no page open.
	linger = time.Minute
	// maxRequestBytes is past what the API server takes, so that the refusal is in its words.
	maxRequestBytes = 4 << 20
	// repeatWindow is how long another Connect counts as a repeat of one whose kubeconfig has not been used.
	repeatWindow = time.Minute
)

// Why a connection turns a request away.
var (
	ErrTooManyRequests = fmt.Errorf("this kubeconfig has %d requests open, which is the limit", maxOpenRequests)
	ErrNoTerminal      = errors.New("the lesson is on a step with no terminal, where the cluster is closed to other tools")
)

// Connection is a learner's own tools' way in to one session's cluster. The session's lock guards its fields.
type Connection struct {
	session *Session
	secret  string
	limiter *rate.Limiter
	// valid ends when it is revoked or expires.
	valid  context.Context
	revoke context.CancelFunc
	open   int
	// created is when it was made, and used is true once it has had a request.
	created time.Time
	used    bool
	// lingering is not nil for a while after the last request.
	lingering *time.Timer
}

// Connect returns the secret of a new connection to a session, and ends its last. It reports false if there is no terminal.
// A repeat, such as the second half of a double click, gets the same secret.
func (l *Learners) Connect(s *Session) (secret string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Closed() || s.lab == nil || s.InExam() {
		return "", false
	}
	if c := s.connection; c != nil && !c.used && time.Since(c.created) < min(repeatWindow, l.connectionLifetime) {
		return c.secret, true
	}
	s.disconnect()
	c := &Connection{session: s, secret: rand.Text(), created: time.Now()}
	c.limiter = rate.NewLimiter(requestRate, requestBurst)
	c.valid, c.revoke = context.WithTimeout(context.Background(), l.connectionLifetime)
	l.connections.Store(store.Digest(c.secret), c)
	context.AfterFunc(c.valid, func() {
		l.connections.Delete(store.Digest(c.secret))
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.connection == c {
			s.disconnect()
			s.notify()
		}
	})
	s.connection, s.clock.Connected = c, true
	s.notify()
	return c.secret, true
}

// Connection returns the one whose secret has a digest, or nil.
func (l *Learners) Connection(digest string) *Connection {
	if found, known := l.connections.Load(digest); known && found.(*Connection).valid.Err() == nil {
		return found.(*Connection)
	}
	return nil
}

// disconnect is called with the lock.
func (s *Session) disconnect() {
	if c := s.connection; c != nil {
		if c.revoke(); c.lingering != nil {
			c.lingering.Stop()
		}
	}
	s.connection, s.clock.Connected = nil, false
}

// inUse is false of nil.
func (c *Connection) inUse() bool { return c != nil && (c.open > 0 || c.lingering != nil) }

// Issued reports whether a ServiceAccount token is from this learner's cluster.
// Every learner's cluster is a fork of the same start, so it would accept another's tokens too.
func (c *Connection) Issued(token string) bool { return sim.TokenMark(token) == c.session.tokenMark }

// Serve hands a request's context to serve. That ends if the connection does, or if the session moves to another cluster.
func (c *Connection) Serve(ctx context.Context, serve func(context.Context)) error {
	cluster, err := c.enter()
	if err != nil {
		return err
	}
	defer c.leave()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.valid, cancel)()
	defer context.AfterFunc(cluster, cancel)()
	if c.limiter.Wait(ctx) == nil {
		serve(ctx)
	}
	return nil
}

func (c *Connection) enter() (cluster context.Context, err error) {
	s := c.session
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case c.open == maxOpenRequests:
		return nil, ErrTooManyRequests
	case s.lab.step.Lab == nil:
		return nil, ErrNoTerminal
	}
	s.catchUp()
	c.open++
	c.used = true
	s.schedule()
	return s.lab.current, nil
}

func (c *Connection) leave() {
	s := c.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.open--; c.valid.Err() != nil {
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
// The error is a [RoomError] if the session has no memory for the request's body.
func (c *Connection) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		body, release, err := c.session.Read(io.LimitReader(r.Body, maxRequestBytes))
		defer release()
		if err := errors.Join(err, r.Body.Close()); err != nil {
			return nil, err
		}
		r = r.WithContext(r.Context()) // The caller's request must not be changed.
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	l := c.session.lab
	response, err := l.Cluster().Config().Transport.RoundTrip(r)
	if r.Method != http.MethodGet {
		l.changeBy(narrate(r), func() {})
	}
	return response, err
}

var apiPaths = &request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// narrate stands in for a typed line. It is empty for an operator's housekeeping.
func narrate(r *http.Request) string {
	info, err := apiPaths.NewRequestInfo(r)
	if err != nil || info.Resource == "leases" || info.Resource == "events" {
		return ""
	}
	program, _, _ := strings.Cut(r.UserAgent(), "/")
	return words.Cut(strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", cmp.Or(program, "a client"), info.Verb, info.Resource, info.Name)), maxNarrated)
}
