package replica

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strconv"

	"oplab/web/internal/store"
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
	hold, err := r.find(request.Context(), key, func(holder store.Replica) (bool, error) {
		return r.forward(w, request, holder), nil
	})
	if err != nil && !errors.Is(err, ErrUnreachable) && r.RouteWithoutDatabase(w, request, key) {
		return nil, nil
	}
	return hold, err
}

// RouteWithoutDatabase asks the other replicas which of them holds a key, and has that one answer the request.
// It reports whether the request has been answered.
func (r *Replica) RouteWithoutDatabase(w http.ResponseWriter, request *http.Request, key string) bool {
	if hopsOf(request) > maxHops {
		return false
	}
	// A peer that was silent is asked too, since it may only have been slower to return after the outage before.
	peers := r.peers()
	answers := make(chan store.Replica, len(peers))
	for _, peer := range peers {
		go func() {
			if _, holds := r.probe(request.Context(), key, peer); !holds {
				peer = store.Replica{}
			}
			answers <- peer
		}()
	}
	for range peers {
		if holder := <-answers; holder.ID != "" {
			return r.forward(w, request, holder)
		}
	}
	return false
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
			p.Out.URL.Scheme, p.Out.URL.Host = "https", to.Addr
			p.Out.Header.Del(askHeader)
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
			mayRepeat := errors.Is(err, errNotSent) || errors.Is(err, errStranger) && request.ContentLength == 0
			if sent = !mayRepeat; sent {
				http.Error(w, ErrUnreachable.Error(), http.StatusServiceUnavailable)
			}
		},
	}).ServeHTTP(w, copied)
	return sent
}

// errStranger means that a new process has the address of one that died.
var errStranger = errors.New("another replica answered")
