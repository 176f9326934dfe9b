// Package registry joins Kubernetes' generic registry to a simulated cluster. One set of
// handlers serves every cluster in the process: each request carries its cluster's
// [Backend] in its context.
package registry

import (
	"context"
	"sync/atomic"
	"time"

	"oplab/sim/internal/chance"
	"oplab/sim/internal/store"
)

// The limits of one cluster and one request.
const (
	MaxObjects   = 5000
	MaxBytes     = 64 << 20
	MaxBodyBytes = 3 << 20
)

// Backend is the part of a cluster that requests read and write.
type Backend struct {
	*store.Store
	Chance chance.Source
	Pods   Pods
	// TokenSecret signs ServiceAccount tokens. It is not drawn from the seed, which is no secret.
	TokenSecret string

	// now is atomic because watches print ages without the cluster's lock.
	now atomic.Int64
}

// Now returns the cluster's virtual time.
func (b *Backend) Now() time.Time { return time.Unix(0, b.now.Load()).UTC() }

// SetNow moves the cluster's clock.
func (b *Backend) SetNow(t time.Time) { b.now.Store(t.UnixNano()) }

// Fork returns an independent copy, with no Pods yet.
func (b *Backend) Fork() *Backend {
	fork := &Backend{Store: b.Store.Fork(), Chance: b.Chance, TokenSecret: b.TokenSecret}
	fork.SetNow(b.Now())
	return fork
}

// scope is what a request's context carries.
type scope struct {
	backend *Backend
	manager string
	// began is on the wall clock, which upstream reads when it stamps managedFields.
	began time.Time
}

type scopeKey struct{}

// WithBackend marks the start of a request that writes, if it does, as the given field manager.
func WithBackend(ctx context.Context, backend *Backend, manager string) context.Context {
	return context.WithValue(ctx, scopeKey{}, &scope{backend, manager, time.Now()})
}

// From returns the cluster that a request is for.
func From(ctx context.Context) *Backend { return scopeFrom(ctx).backend }

func scopeFrom(ctx context.Context) *scope { return ctx.Value(scopeKey{}).(*scope) }
