package replica

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"oplab/web/internal/store"
)

// The headers between replicas. They count only on the peers' port, and with its secret.
const (
	secretHeader = "Oplab-Secret"
	// These put a question about a key, and say which replica asks.
	askHeader, keyHeader, heirHeader = "Oplab-Ask", "Oplab-Key", "Oplab-Heir"
	// This answers with the text of an UnsavedError.
	unsavedHeader = "Oplab-Unsaved"
	// These go with a visitor's request.
	clientHeader, schemeHeader, hopsHeader = "Oplab-Client", "Oplab-Scheme", "Oplab-Hops"
)

// The values of askHeader.
const askHolds, askHandOver = "holds", "hand-over"

// probePatience is how long a replica that is alive may take to answer a question that needs no I/O.
const probePatience = 2 * time.Second

// call returns the context for a request to a peer. It also ends if the peer is found to be dead.
func (r *Replica) call(ctx context.Context, peer store.Replica) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, secretKey{}, peer.Secret))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls[&cancel] = peer
	return ctx, func() {
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.calls, &cancel)
	}
}

// called returns the peers that have a request from this replica.
func (r *Replica) called() (peers []store.Replica) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, peer := range r.calls {
		if !slices.Contains(peers, peer) {
			peers = append(peers, peer)
		}
	}
	return peers
}

func (r *Replica) endCalls(to store.Replica) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for cancel, peer := range r.calls {
		if peer.ID == to.ID {
			(*cancel)()
		}
	}
}

// ask returns the status and the headers of a peer's answer. The status is zero if that peer has not answered.
func (r *Replica) ask(ctx context.Context, peer store.Replica, question, key string) (int, http.Header) {
	ctx, done := r.call(ctx, peer)
	defer done()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+peer.Addr, nil)
	if err != nil {
		return 0, nil
	}
	request.Header = http.Header{
		secretHeader: {peer.Secret}, askHeader: {question}, keyHeader: {key}, heirHeader: {r.self.ID},
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return 0, nil
	}
	_ = response.Body.Close()
	if response.Header.Get(secretHeader) != "" {
		return 0, nil
	}
	return response.StatusCode, response.Header
}

// probe reports whether a peer answers, and whether it holds a key.
func (r *Replica) probe(ctx context.Context, key string, peer store.Replica) (answers, holds bool) {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	status, _ := r.ask(ctx, peer, askHolds, key)
	return status != 0, status == http.StatusOK
}

// askFor returns nil once a key's holder has saved and dropped it.
func (r *Replica) askFor(ctx context.Context, key string, holder store.Replica) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status, header := r.ask(ctx, holder, askHandOver, key)
	switch {
	case status == http.StatusOK:
		return nil
	case header.Get(unsavedHeader) != "":
		return UnsavedError(header.Get(unsavedHeader))
	}
	return ErrUnreachable
}

func (r *Replica) servePeer(w http.ResponseWriter, request *http.Request) {
	header := request.Header
	if subtle.ConstantTimeCompare([]byte(header.Get(secretHeader)), []byte(r.self.Secret)) != 1 {
		w.Header().Set(secretHeader, "wrong")
		http.Error(w, "This port is for Operator Lab's other replicas.", http.StatusForbidden)
		return
	}
	switch key := header.Get(keyHeader); header.Get(askHeader) {
	case askHolds:
		if r.leaseOf(key) == nil || r.store.Lost(key) {
			w.WriteHeader(http.StatusNotFound)
		}
	case askHandOver:
		err := r.handOver(key, header.Get(heirHeader))
		if unsaved, ok := errors.AsType[UnsavedError](err); ok {
			w.Header().Set(unsavedHeader, string(unsaved))
		}
		if err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	default:
		hops, _ := strconv.Atoi(header.Get(hopsHeader)) // A peer wrote it.
		request = request.Clone(context.WithValue(request.Context(), hopsKey{}, hops))
		request.RemoteAddr, request.URL.Scheme = header.Get(clientHeader), header.Get(schemeHeader)
		request.Header.Del(secretHeader)
		r.tenant.ServeHTTP(w, request)
	}
}
