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

	"oplab/web/internal/periodic"
	"oplab/web/internal/store"
)

// closeTimeout is how long a replica that is stopping waits for a database that it cannot reach. It is well within the
// 30 seconds that Kubernetes gives a pod by default.
const closeTimeout = 15 * time.Second

// Tenant holds the data for each key in memory. The web server implements it.
type Tenant interface {
	// Handler gets the requests that other replicas forward.
	http.Handler
	// Arrive is called before a key is first used here.
	Arrive(key string) error
	// Leave is called when a key is no longer in use. It saves the key's data and drops it from memory. If it returns
	// an error, it must have kept the unsaved data.
	Leave(key string) error
	// Has reports whether any data for a key is in memory.
	Has(key string) bool
	// IsMovable returns false if a key has data in memory that cannot be saved to the database.
	IsMovable(key string) bool
}

// Replica is this server's membership in the group of replicas. It is safe for concurrent use.
type Replica struct {
	store    *store.Store
	tenant   Tenant
	self     store.Replica
	server   *http.Server
	client   *peerClient
	keyLocks keyMutex

	// mu is never held during I/O.
	mu         sync.Mutex
	leases     map[string]*lease
	heartbeats heartbeatRecord

	stop       context.CancelFunc
	background sync.WaitGroup
}

// Join starts a replica that listens for the other replicas at addr. If addr names no host, the replica listens on the
// address from which it reaches the database.
func Join(saved *store.Store, addr string, tenant Tenant) (*Replica, error) {
	listener, err := listen(saved, addr)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --peer-addr HOST:PORT)", err)
	}
	self := store.Replica{ID: rand.Text(), Addr: listener.Addr().String(), Secret: rand.Text()}
	r := &Replica{
		store:    saved,
		tenant:   tenant,
		self:     self,
		client:   newPeerClient(self.ID),
		keyLocks: keyMutex{byKey: map[string]*countedMutex{}},
		leases:   map[string]*lease{},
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
	r.background.Go(func() { _ = r.server.Serve(listener) }) // It ends with Close.
	r.background.Go(func() { periodic.Every(ctx, heartbeatInterval, r.beat) })
	r.background.Go(func() { periodic.Every(ctx, heartbeatInterval, func() { r.cancelCallsToDead(ctx) }) })
	r.background.Go(func() { periodic.Every(ctx, heartbeatInterval, func() { r.recoverLost(ctx) }) })
	r.background.Go(func() { periodic.Every(ctx, releaseInterval, r.releaseUnused) })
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

// Close makes the tenant save every key, and then frees the keys for the other replicas. Data that could not be saved
// is still in the tenant's memory afterwards.
func (r *Replica) Close() {
	_ = r.server.Close() // Replicas that cannot reach this replica wait for its keys to become free.
	for _, peer := range r.client.calledPeers() {
		r.client.cancelCalls(peer)
	}
	if err := r.dropAll(); err != nil {
		slog.Error("this replica stops with work that it could not save", "error", err)
	}
	r.stop()
	r.background.Wait()
	r.client.transport.CloseIdleConnections()
	if err := r.store.Unregister(); err != nil {
		slog.Error("the leases could not be freed, and will run out instead", "error", err)
	}
}

// dropAll drops every key. It retries while the failure may be temporary: while the database is unreachable, or while a
// lost key is being recovered.
func (r *Replica) dropAll() error {
	deadline := time.Now().Add(closeTimeout)
	for isLastTry := false; ; time.Sleep(heartbeatInterval) {
		err := r.forEachKey(func(key string) error {
			defer r.keyLocks.lock(key)()
			return r.drop(key)
		})
		if err == nil || isLastTry || time.Now().After(deadline) {
			return err
		}
		isLastTry = r.store.Ping() == nil && !slices.ContainsFunc(r.Keys(), r.store.Lost)
	}
}

const (
	heartbeatInterval = store.LeaseTime / 5
	// maxHeartbeatDelay is the longest time between two heartbeats that does not count as an interruption.
	maxHeartbeatDelay = 3 * heartbeatInterval
)

// heartbeatRecord is a replica's record of its own heartbeats.
type heartbeatRecord struct {
	// The heartbeats from since to last all reached the database, with no interruption. Both are zero after a failure.
	since, last time.Time
	// peers are the other replicas, as of the last successful heartbeat.
	peers []store.Replica
}

// beat sends a heartbeat, which renews the leases. It locks no key, so a slow save cannot make this replica seem dead.
func (r *Replica) beat() {
	peers, err := r.store.Heartbeat()
	if errors.Is(err, store.ErrDeposed) {
		slog.Warn("this replica was silent for too long, and others have taken over some of its learners")
		err = r.store.Register(r.self)
	}
	if err != nil {
		slog.Error("the leases could not be renewed", "error", err)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.heartbeats = heartbeatRecord{peers: r.heartbeats.peers}
		return
	}
	now := time.Now()
	if now.Sub(r.heartbeats.last) > maxHeartbeatDelay {
		r.heartbeats.since = now
	}
	r.heartbeats.last = now
	r.heartbeats.peers = peers
}

// isStable reports whether this replica has reached the database for a whole lease time. In that time, every healthy
// replica must have sent a heartbeat too.
func (r *Replica) isStable() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.heartbeats.last) <= maxHeartbeatDelay && time.Since(r.heartbeats.since) >= store.LeaseTime
}

func (r *Replica) peers() []store.Replica {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.heartbeats.peers
}

// cancelCallsToDead cancels the requests that were forwarded to replicas that answer neither the database nor this
// replica. The pages that sent those requests then connect again.
func (r *Replica) cancelCallsToDead(ctx context.Context) {
	alive := map[string]bool{}
	for _, peer := range r.peers() {
		alive[peer.ID] = !peer.Silent
	}
	for _, peer := range r.client.calledPeers() {
		if alive[peer.ID] {
			continue
		}
		if answers, _ := r.client.probe(ctx, "", peer); !answers {
			r.client.cancelCalls(peer)
		}
	}
}
