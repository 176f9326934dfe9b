// Package sim is a Kubernetes cluster in a Go value: an API server on Kubernetes' own request
// handlers, three nodes, the built-in controllers, and operators that run when their pods do.
//
// Time is virtual. Nothing happens between calls, and a cluster has no goroutine of its own.
// Requests change objects, and [Cluster.Step] or [Cluster.Advance] lets the controllers react.
// The same seed and start time, with the same requests at the same virtual times, give the same run.
package sim

import (
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/celsize"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/builtin"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/fidelity"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators"
	"oplab/sim/internal/store"
)

// Options are a new cluster's inputs.
type Options struct {
	// Seed determines generated names, UIDs and the scheduler's choices between equal nodes.
	Seed uint64
	// Start is the time on the cluster's clock. Zero means the present.
	Start time.Time
}

// Cluster is a simulated cluster. It is safe for concurrent use, and does one thing at a time.
type Cluster struct {
	mu   sync.Mutex
	loop *loop.Loop
}

var system = sync.OnceValue(func() *loop.System {
	if err := celsize.Guard(); err != nil {
		panic(fmt.Sprintf("sim: %v", err))
	}
	s := &loop.System{Controllers: builtin.Controllers(), Programs: operators.Programs(), Upgrade: builtin.Upgrade}
	s.Simulated = sync.OnceValue(func() *fidelity.List { return listSimulated(s.Programs) })
	s.Catalog = sync.OnceValues(func() (*observe.Catalog, error) {
		catalog, err := operators.Published()
		if err == nil {
			catalog.Initial = bootstrap(s, Options{Start: time.Now()}).loop.Under("")
		}
		return catalog, err
	})
	return s
})

// New returns a cluster with three nodes, the usual namespaces and roles, and no CRDs.
// To create many clusters quickly, create one and fork its [Snapshot].
func New(options Options) *Cluster {
	if options.Start.IsZero() {
		options.Start = time.Now().Truncate(time.Second)
	}
	c := bootstrap(system(), options)
	c.Advance(0)
	// Starting the sequence again keeps a seed's names independent of how many objects a cluster starts with.
	c.loop.Chance = chance.New(options.Seed)
	return c
}

// bootstrap returns a cluster with the built-in objects, on which no controller has run.
func bootstrap(s *loop.System, options Options) *Cluster {
	backend := &registry.Backend{Store: store.New(), Chance: chance.New(^options.Seed), TokenSecret: rand.Text()}
	backend.SetNow(options.Start)
	c := &Cluster{loop: loop.New(s, backend)}
	if err := builtin.Bootstrap(c.loop); err != nil {
		panic(fmt.Sprintf("sim: the built-in objects are invalid: %v", err))
	}
	return c
}

// Version returns the release of Kubernetes whose libraries handle requests, such as "v1.37.2".
func Version() string { return apiserver.Version().GitVersion }

// Now returns the time on the cluster's clock.
func (c *Cluster) Now() time.Time { return c.loop.Now() }

// Next returns when a controller will next have something to do. It reports false if the cluster is idle.
func (c *Cluster) Next() (time.Time, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.loop.Next()
}

// Step runs the next reconcile that is due at or before limit, and first moves the clock to its time.
// If there is no such reconcile, it moves the clock to limit and reports false.
func (c *Cluster) Step(limit time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	next, found := c.loop.Next()
	if !found || next.After(limit) {
		c.loop.MoveClock(limit)
		return false
	}
	c.loop.MoveClock(next)
	return c.loop.Step()
}

// Advance moves the clock forward by d, and runs every reconcile that becomes due in that time.
func (c *Cluster) Advance(d time.Duration) {
	limit := c.Now().Add(d)
	for more := true; more; {
		more = c.Step(limit)
	}
}

// Settle runs the cluster until it is idle, and reports false if it is still busy after limit.
// The clock stops at the time of the last reconcile.
func (c *Cluster) Settle(limit time.Duration) bool {
	deadline := c.Now().Add(limit)
	for {
		next, busy := c.Next()
		if !busy || next.After(deadline) {
			return !busy
		}
		c.Step(next)
	}
}

// Snapshot returns the cluster's present state. It is cheap, because it shares every object with the cluster.
func (c *Cluster) Snapshot() *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &Snapshot{c.loop.Fork()}
}

// Memory is an estimate of the bytes that a cluster holds. The cluster's forks share many of those bytes.
type Memory struct {
	// Objects is for the objects that the API server stores.
	// Records is for the watch history, the traces of writes, and the containers' logs.
	Objects, Records int
}

// Memory estimates the cluster's memory. It does not read the objects, so it is cheap.
func (c *Cluster) Memory() (m Memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m.Objects, m.Records = loop.Memory(c.loop)
	return m
}

// Unshared estimates the bytes that the cluster holds, and that a later fork of it does not share.
// It takes the lock of c first, and then the lock of later.
func (c *Cluster) Unshared(later *Cluster) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	later.mu.Lock()
	defer later.mu.Unlock()
	return loop.Unshared(c.loop, later.loop)
}
