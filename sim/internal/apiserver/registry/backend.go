// Package registry joins Kubernetes' generic registry to a simulated cluster. One set of
// handlers serves every cluster in the process: each request carries its cluster's
// [Backend] in its context.
package registry

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"oplab/sim/internal/apiserver/stream"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/store"
)

// The limits of one cluster and one request.
const (
	MaxObjects = 5000
	// MaxPods is three times what the nodes hold. It keeps a huge replica count from taking all the room, and minutes of work.
	MaxPods      = 1000
	MaxBytes     = 64 << 20
	MaxBodyBytes = 3 << 20
)

// ObjectOverhead is the memory that a stored object takes besides its JSON, in bytes.
const ObjectOverhead = 2 << 10

// Backend is the part of a cluster that requests read and write.
type Backend struct {
	*store.Store
	Chance chance.Source
	Pods   Pods
	// TokenSecret signs ServiceAccount tokens. It is not drawn from the seed, which is no secret.
	TokenSecret string
	// TokenMark goes into each token that is issued. A fork has none.
	TokenMark string
	// Trace follows the write that is under way, or is nil.
	Trace *Trace
	// Guard, which may be nil, is asked before the objects grow by some bytes of memory. A fork has none.
	Guard func(growth int) error

	// now is atomic because watches print ages without the cluster's lock.
	now atomic.Int64
	// followers feed the streams that depend on more than writes.
	followers []func() bool
}

// Now returns the cluster's virtual time.
func (b *Backend) Now() time.Time { return time.Unix(0, b.now.Load()).UTC() }

// SetNow moves the cluster's clock.
func (b *Backend) SetNow(t time.Time) { b.now.Store(t.UnixNano()) }

// Follow runs feed now, and again at each [Backend.FeedStreams] until it returns false.
func (b *Backend) Follow(feed func() bool) {
	if feed() {
		b.followers = append(b.followers, feed)
	}
}

// FeedStreams is called whenever the clock has moved or a container may have printed.
func (b *Backend) FeedStreams() {
	b.followers = slices.DeleteFunc(b.followers, func(feed func() bool) bool { return !feed() })
}

// Fork returns an independent copy, with no Pods yet and no streams.
func (b *Backend) Fork() *Backend {
	fork := &Backend{Store: b.Store.Fork(), Chance: b.Chance, TokenSecret: b.TokenSecret}
	fork.SetNow(b.Now())
	return fork
}

// scope is what a request's context carries.
type scope struct {
	backend  *Backend
	response *stream.Response
	// manager is who the request's writes are put down to, in managedFields.
	manager string
	// applies is true of a server-side apply. endpoint is nil until the request has been routed.
	applies  bool
	endpoint *Endpoint
	// timeout is how long a watch was asked to last, or zero.
	timeout time.Duration
	// began is on the wall clock, which upstream reads when it stamps managedFields.
	began time.Time
}

type scopeKey struct{}

// WithBackend marks the start of a request.
func WithBackend(ctx context.Context, backend *Backend, r *http.Request, response *stream.Response) context.Context {
	query := r.URL.Query()
	program, _, _ := strings.Cut(r.UserAgent(), "/")
	timeout, _ := strconv.ParseInt(query.Get("timeoutSeconds"), 10, 32) // Upstream's handler reports a malformed one.
	return context.WithValue(ctx, scopeKey{}, &scope{
		backend: backend, response: response, manager: cmp.Or(query.Get("fieldManager"), program),
		timeout: time.Duration(timeout) * time.Second, began: time.Now(),
		applies: strings.HasPrefix(r.Header.Get("Content-Type"), "application/apply-patch+"),
	})
}

// ResponseFrom returns the response to a request.
func ResponseFrom(ctx context.Context) *stream.Response { return scopeFrom(ctx).response }

// From returns the cluster that a request is for.
func From(ctx context.Context) *Backend { return scopeFrom(ctx).backend }

func scopeFrom(ctx context.Context) *scope { return ctx.Value(scopeKey{}).(*scope) }
