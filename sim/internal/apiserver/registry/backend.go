// Package registry connects Kubernetes' generic registry to a simulated cluster. One set of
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
	"oplab/sim/internal/fidelity"
	"oplab/sim/internal/store"
)

// The limits of one cluster and one request.
const (
	MaxObjects = 5000
	// MaxPods is three times the number of pods that fit on the nodes. Without it, a huge replica count
	// would use up MaxObjects and cause minutes of work.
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
	// Simulated lists what the cluster acts on, so that a write can be warned of everything else.
	Simulated func() *fidelity.List
	// TokenSecret signs ServiceAccount tokens. It does not come from the seed, because the seed is not secret.
	TokenSecret string
	// TokenMark is written into each token that is issued. A fork does not inherit it.
	TokenMark string
	// Trace records the write that is in progress. It is nil at other times.
	Trace *Trace
	// Guard is called before the stored objects grow by some bytes of memory, and may refuse that.
	// It may be nil. A fork does not inherit it.
	Guard func(growth int) error

	// now is atomic because watches print ages without the cluster's lock.
	now atomic.Int64
	// followers update the streams that depend on the clock or on containers' output.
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

// FeedStreams runs the functions given to [Backend.Follow].
// Call it whenever the clock has moved or a container may have printed something.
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
	// manager is the field manager that the request's writes are recorded under in managedFields.
	manager string
	// applies is true for a server-side apply.
	applies bool
	// endpoint is nil until the request has been routed.
	endpoint *Endpoint
	// timeout is how long a watch was asked to last, or zero.
	timeout time.Duration
	// began is when the request started, by the wall clock. Upstream uses that clock for the times in managedFields.
	began time.Time
}

type scopeKey struct{}

// WithBackend returns the context for a request to a cluster. Call it when the request starts.
func WithBackend(ctx context.Context, backend *Backend, r *http.Request, response *stream.Response) context.Context {
	query := r.URL.Query()
	program, _, _ := strings.Cut(r.UserAgent(), "/")
	// Upstream's handler reports a malformed timeout.
	timeout, _ := strconv.ParseInt(query.Get("timeoutSeconds"), 10, 32)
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
