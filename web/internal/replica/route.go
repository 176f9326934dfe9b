package replica

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strconv"

	"oplab/web/internal/store"
)

// maxHops limits how often a request is forwarded, in case its key keeps moving.
const maxHops = 4

type hopsKey struct{}

// Forwarded reports whether a request came through another replica. That replica has already handled the headers of any
// proxy.
func Forwarded(r *http.Request) bool { return hopsOf(r) > 0 }

func hopsOf(r *http.Request) int {
	hops, _ := r.Context().Value(hopsKey{}).(int)
	return hops
}

// Route returns a Hold if this replica holds the key or can claim it. Otherwise it forwards the request to the key's
// holder, and returns nil. The request's body must be unread.
func (r *Replica) Route(w http.ResponseWriter, request *http.Request, key string) (*Hold, error) {
	if hopsOf(request) > maxHops {
		return nil, ErrUnreachable
	}
	hold, err := r.find(request.Context(), key, func(holder store.Replica) (bool, error) {
		return r.client.forward(w, request, holder), nil
	})
	if err != nil && !errors.Is(err, ErrUnreachable) && r.RouteWithoutDatabase(w, request, key) {
		return nil, nil
	}
	return hold, err
}

// RouteWithoutDatabase asks the other replicas which of them holds a key, and forwards the request to the holder. It
// reports whether the request has been answered.
func (r *Replica) RouteWithoutDatabase(w http.ResponseWriter, request *http.Request, key string) bool {
	if hopsOf(request) > maxHops {
		return false
	}
	// Silent peers are asked too. A silent peer may be healthy, and only slower to reconnect after an earlier outage.
	peers := r.peers()
	answers := make(chan store.Replica, len(peers))
	for _, peer := range peers {
		go func() {
			if _, holds := r.client.probe(request.Context(), key, peer); !holds {
				peer = store.Replica{}
			}
			answers <- peer
		}()
	}
	for range peers {
		if holder := <-answers; holder.ID != "" {
			return r.client.forward(w, request, holder)
		}
	}
	return false
}

// servePeer answers another replica's question, or serves a request that another replica has forwarded.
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
		err := r.handOver(key, header.Get(successorHeader))
		if unsaved, ok := errors.AsType[UnsavedError](err); ok {
			w.Header().Set(unsavedHeader, string(unsaved))
		}
		if err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	default:
		hops, _ := strconv.Atoi(header.Get(hopsHeader)) // A peer wrote it.
		request = request.Clone(context.WithValue(request.Context(), hopsKey{}, hops))
		request.RemoteAddr = header.Get(clientHeader)
		request.URL.Scheme = header.Get(schemeHeader)
		request.Header.Del(secretHeader)
		r.tenant.ServeHTTP(w, request)
	}
}
