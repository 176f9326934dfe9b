// Package replica lets several servers share one database. Each key, such as a learner, is held by one replica at a time,
// under a lease. The others forward its requests there, and take it over when its holder stops or falls silent.
package replica

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/keymutex"

	"oplab/web/internal/chore"
	"oplab/web/internal/store"
)

const (
	beatEvery = store.LeaseTime / 5
	// gates is how many keys can be claimed or given up at once.
	gates = 1024
)

// Tenant keeps in memory what the keys stand for.
type Tenant interface {
	// Handler gets the requests that other replicas forward.
	http.Handler
	// Arrive is called before a key is first used here, and Leave once it is not in use. Leave saves and drops it.
	Arrive(key string) error
	Leave(key string)
	// Has reports whether anything of a key is in memory.
	Has(key string) bool
}

// Replica is this server's part. It is safe for concurrent use.
type Replica struct {
	store     *store.Store
	tenant    Tenant
	self      atomic.Pointer[store.Replica]
	server    *http.Server
	transport *http.Transport
	gates     keymutex.KeyMutex
	// term is read-locked while a key is claimed or given up, and locked while they are all dropped.
	term sync.RWMutex

	mu     sync.Mutex
	leases map[string]*lease
	// calls has a way to end each request that has been forwarded, with the id of the replica that has it.
	calls map[*context.CancelFunc]string

	stop   context.CancelFunc
	chores sync.WaitGroup
}

// Join starts a replica that listens for the others at addr. If that names no host, it takes the one from which it reaches the database.
func Join(saved *store.Store, addr string, tenant Tenant) (*Replica, error) {
	listener, err := listen(saved, addr)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --peer-addr HOST:PORT)", err)
	}
	r := &Replica{
		store: saved, tenant: tenant, gates: keymutex.NewHashed(gates), leases: map[string]*lease{}, calls: map[*context.CancelFunc]string{},
		transport: &http.Transport{DialContext: (&net.Dialer{Timeout: beatEvery}).DialContext, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute, DisableCompression: true},
	}
	if err := r.register(listener.Addr().String()); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	r.server = &http.Server{Handler: http.HandlerFunc(r.servePeer), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	ctx, stop := context.WithCancel(context.Background())
	r.stop = stop
	r.chores.Go(func() { _ = r.server.Serve(listener) }) // It ends with Close.
	r.chores.Go(func() { chore.Every(ctx, beatEvery, r.beat) })
	r.chores.Go(func() { chore.Every(ctx, unusedAfter, r.releaseUnused) })
	return r, nil
}

func listen(saved *store.Store, addr string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		ip, err := saved.LocalIP()
		if err != nil {
			return nil, err
		}
		host = ip.String()
	}
	return new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(host, port))
}

func (r *Replica) register(addr string) error {
	self := store.Replica{ID: rand.Text(), Addr: addr, Secret: rand.Text()}
	err := r.store.Register(self)
	if err == nil {
		r.self.Store(&self)
	}
	return err
}

// beat renews the leases. A replica that has been deposed drops what it has, which the database refuses to save, and starts afresh.
func (r *Replica) beat() {
	alive, err := r.store.Beat()
	if errors.Is(err, store.ErrDeposed) {
		slog.Warn("this replica was silent for too long, and others have taken over its learners")
		r.term.Lock()
		defer r.term.Unlock()
		r.dropAll()
		err = r.register(r.self.Load().Addr)
	} else if err == nil {
		r.endCalls(func(peer string) bool { return !slices.Contains(alive, peer) })
	}
	if err != nil {
		slog.Error("the leases could not be renewed", "error", err)
	}
}

// Close has the tenant save everything, and then frees it for the other replicas.
func (r *Replica) Close() {
	_ = r.server.Close() // Those who cannot reach it wait for its keys.
	r.endCalls(func(string) bool { return true })
	r.term.Lock()
	r.dropAll()
	r.term.Unlock()
	r.stop()
	r.chores.Wait()
	r.transport.CloseIdleConnections()
	if err := r.store.Resign(); err != nil {
		slog.Error("the leases could not be freed, and will run out instead", "error", err)
	}
}
