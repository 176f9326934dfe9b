package replica

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"oplab/web/internal/chore"
	"oplab/web/internal/store"
)

// closePatience is how long a replica that is stopping waits for a database that it cannot reach.
// It is well within the 30 seconds that Kubernetes gives a pod by default.
const closePatience = 15 * time.Second

// Tenant keeps in memory what the keys stand for.
type Tenant interface {
	// Handler gets the requests that other replicas forward.
	http.Handler
	// Arrive is called before a key is first used here.
	Arrive(key string) error
	// Leave is called once a key is not in use. It saves and drops the key. If it returns an error,
	// it must have kept what is unsaved.
	Leave(key string) error
	// Has reports whether anything of a key is in memory.
	Has(key string) bool
	// IsMovable is false of a key that has something in memory which no database holds.
	IsMovable(key string) bool
}

// Replica is this server's part. It is safe for concurrent use.
type Replica struct {
	store     *store.Store
	tenant    Tenant
	self      store.Replica
	server    *http.Server
	transport *http.Transport
	gates     gates

	// mu is never held during I/O.
	mu      sync.Mutex
	leases  map[string]*lease
	contact contact
	// calls has a way to end each request to another replica, with that replica.
	calls map[*context.CancelFunc]store.Replica

	stop   context.CancelFunc
	chores sync.WaitGroup
}

// Join starts a replica that listens for the others at addr.
// If that names no host, it takes the one from which it reaches the database.
func Join(saved *store.Store, addr string, tenant Tenant) (*Replica, error) {
	listener, err := listen(saved, addr)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --peer-addr HOST:PORT)", err)
	}
	r := &Replica{
		store:  saved,
		tenant: tenant,
		self:   store.Replica{ID: rand.Text(), Addr: listener.Addr().String(), Secret: rand.Text()},
		gates:  gates{byKey: map[string]*gate{}},
		leases: map[string]*lease{},
		calls:  map[*context.CancelFunc]store.Replica{},
		transport: &http.Transport{
			DialTLSContext: dialPeer, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute, DisableCompression: true,
		},
	}
	certificate, err := certificateFor(r.self.Secret)
	if err == nil {
		err = saved.Register(r.self)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	r.server = &http.Server{
		Handler:           http.HandlerFunc(r.servePeer),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	r.beat()
	ctx, stop := context.WithCancel(context.Background())
	r.stop = stop
	r.chores.Go(func() { _ = r.server.Serve(listener) }) // It ends with Close.
	r.chores.Go(func() { chore.Every(ctx, beatEvery, r.beat) })
	r.chores.Go(func() { chore.Every(ctx, beatEvery, func() { r.endCallsToDead(ctx) }) })
	r.chores.Go(func() { chore.Every(ctx, beatEvery, func() { r.recoverLost(ctx) }) })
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

// Close has the tenant save everything, and then frees it for the other replicas.
// What could not be saved is still in the tenant's memory afterwards.
func (r *Replica) Close() {
	_ = r.server.Close() // Those who cannot reach it wait for its keys.
	for _, peer := range r.called() {
		r.endCalls(peer)
	}
	if err := r.dropAll(); err != nil {
		slog.Error("this replica stops with work that it could not save", "error", err)
	}
	r.stop()
	r.chores.Wait()
	r.transport.CloseIdleConnections()
	if err := r.store.Resign(); err != nil {
		slog.Error("the leases could not be freed, and will run out instead", "error", err)
	}
}

// dropAll tries again for as long as a failure may be brief: the database is away, or a lost key is being recovered.
func (r *Replica) dropAll() error {
	deadline := time.Now().Add(closePatience)
	for isLastTry := false; ; time.Sleep(beatEvery) {
		err := r.forEachKey(func(key string) error {
			defer r.gates.lock(key)()
			return r.drop(key)
		})
		if err == nil || isLastTry || time.Now().After(deadline) {
			return err
		}
		isLastTry = r.store.Ping() == nil && !slices.ContainsFunc(r.Keys(), r.store.Lost)
	}
}
