package replica

import (
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strconv"

	"oplab/web/internal/store"
)

// The headers between replicas. They count only on the peers' port, and with its secret.
const (
	secretHeader = "Oplab-Secret"
	// These ask for a key, and say for which replica.
	keyHeader, heirHeader = "Oplab-Key", "Oplab-Heir"
	// These go with a visitor's request.
	clientHeader, schemeHeader, hopsHeader = "Oplab-Client", "Oplab-Scheme", "Oplab-Hops"
)

// maxHops ends a chase after a key that keeps moving.
const maxHops = 4

type hopsKey struct{}

// Forwarded reports whether a request has come through another replica, which has dealt with any proxy.
func Forwarded(r *http.Request) bool { return hopsOf(r) > 0 }

func hopsOf(r *http.Request) int {
	hops, _ := r.Context().Value(hopsKey{}).(int)
	return hops
}

// Route holds a key here, or else has its holder answer the request and returns nil. The request's body must be unread.
func (r *Replica) Route(w http.ResponseWriter, request *http.Request, key string) (*Hold, error) {
	if hopsOf(request) > maxHops {
		return nil, ErrUnreachable
	}
	return r.find(request.Context(), key, func(holder store.Replica) bool { return r.forward(w, request, holder) })
}

// forward reports false if the request has not been sent, so that it can be sent again.
func (r *Replica) forward(w http.ResponseWriter, request *http.Request, to store.Replica) (sent bool) {
	ctx, done := r.call(request.Context(), to)
	defer done()
	copied := request.WithContext(ctx)
	copied.Body, sent = io.NopCloser(request.Body), true
	(&httputil.ReverseProxy{
		Transport: r.transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0), // A visitor who leaves is no error.
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host = "http", to.Addr
			p.Out.Header.Del(keyHeader)
			p.Out.Header.Set(secretHeader, to.Secret)
			p.Out.Header.Set(clientHeader, request.RemoteAddr)
			p.Out.Header.Set(schemeHeader, request.URL.Scheme)
			p.Out.Header.Set(hopsHeader, strconv.Itoa(hopsOf(request)+1))
		},
		ModifyResponse: func(response *http.Response) error {
			if response.Header.Get(secretHeader) != "" {
				return errStranger
			}
			clear(w.Header()) // The holder has set its own.
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			failure, isNetwork := errors.AsType[*net.OpError](err)
			if sent = (!isNetwork || failure.Op != "dial") && (!errors.Is(err, errStranger) || request.ContentLength != 0); sent {
				http.Error(w, ErrUnreachable.Error(), http.StatusServiceUnavailable)
			}
		},
	}).ServeHTTP(w, copied)
	return sent
}

// errStranger means that a new process has the address of one that died.
var errStranger = errors.New("another replica answered")

// call returns a context that also ends if the peer falls silent.
func (r *Replica) call(ctx context.Context, peer store.Replica) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls[&cancel] = peer.ID
	return ctx, func() {
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.calls, &cancel)
	}
}

func (r *Replica) endCalls(to func(peer string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for cancel, peer := range r.calls {
		if to(peer) {
			(*cancel)()
		}
	}
}

// askFor has no result: the database says whether the key has moved.
func (r *Replica) askFor(ctx context.Context, key string, holder store.Replica) {
	ctx, done := r.call(ctx, holder)
	defer done()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+holder.Addr, nil)
	if err != nil {
		return
	}
	request.Header = http.Header{secretHeader: {holder.Secret}, keyHeader: {key}, heirHeader: {r.self.Load().ID}}
	if response, err := r.transport.RoundTrip(request); err == nil {
		_ = response.Body.Close()
	}
}

func (r *Replica) servePeer(w http.ResponseWriter, request *http.Request) {
	header := request.Header
	switch {
	case subtle.ConstantTimeCompare([]byte(header.Get(secretHeader)), []byte(r.self.Load().Secret)) != 1:
		w.Header().Set(secretHeader, "wrong")
		http.Error(w, "This port is for Operator Lab's other replicas.", http.StatusForbidden)
	case header.Get(keyHeader) != "":
		if err := r.release(header.Get(keyHeader), header.Get(heirHeader)); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	default:
		hops, _ := strconv.Atoi(header.Get(hopsHeader)) // A peer wrote it.
		request = request.Clone(context.WithValue(request.Context(), hopsKey{}, hops))
		request.RemoteAddr, request.URL.Scheme = header.Get(clientHeader), header.Get(schemeHeader)
		request.Header.Del(secretHeader)
		r.tenant.ServeHTTP(w, request)
	}
}
