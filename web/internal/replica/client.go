package replica

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"sync"
	"time"

	"oplab/web/internal/store"
)

// probeTimeout is how long a replica that is alive may take to answer a question that needs no I/O.
const probeTimeout = 2 * time.Second

// peerClient sends requests to other replicas, and can cancel the requests that are open.
type peerClient struct {
	// selfID is the id of the replica that sends the requests.
	selfID    string
	transport *http.Transport

	mu sync.Mutex
	// calls maps the cancel function of each open request to the peer that the request was sent to.
	calls map[*context.CancelFunc]store.Replica
}

func newPeerClient(selfID string) *peerClient {
	return &peerClient{
		selfID: selfID,
		transport: &http.Transport{
			DialTLSContext:      dialPeer,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     time.Minute,
			DisableCompression:  true,
		},
		calls: map[*context.CancelFunc]store.Replica{},
	}
}

// startCall returns the context for a request to a peer. The context is also canceled if the peer is found to be dead.
func (c *peerClient) startCall(ctx context.Context, peer store.Replica) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(context.WithValue(ctx, secretKey{}, peer.Secret))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls[&cancel] = peer
	return ctx, func() {
		cancel()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, &cancel)
	}
}

// calledPeers returns the peers to which this replica has an open request.
func (c *peerClient) calledPeers() (peers []store.Replica) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, peer := range c.calls {
		if !slices.Contains(peers, peer) {
			peers = append(peers, peer)
		}
	}
	return peers
}

func (c *peerClient) cancelCalls(to store.Replica) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for cancel, peer := range c.calls {
		if peer.ID == to.ID {
			(*cancel)()
		}
	}
}

// ask returns the status and the headers of a peer's answer. The status is zero if that peer has not answered.
func (c *peerClient) ask(ctx context.Context, peer store.Replica, question, key string) (int, http.Header) {
	ctx, done := c.startCall(ctx, peer)
	defer done()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+peer.Addr, nil)
	if err != nil {
		return 0, nil
	}
	request.Header = http.Header{
		secretHeader: {peer.Secret}, askHeader: {question}, keyHeader: {key}, successorHeader: {c.selfID},
	}
	response, err := c.transport.RoundTrip(request)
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
func (c *peerClient) probe(ctx context.Context, key string, peer store.Replica) (answers, holds bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	status, _ := c.ask(ctx, peer, askHolds, key)
	return status != 0, status == http.StatusOK
}

// requestHandOver asks a key's holder to save the key and drop it from memory. It returns nil when the holder has done
// so.
func (c *peerClient) requestHandOver(ctx context.Context, key string, holder store.Replica) error {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	status, header := c.ask(ctx, holder, askHandOver, key)
	switch {
	case status == http.StatusOK:
		return nil
	case header.Get(unsavedHeader) != "":
		return UnsavedError(header.Get(unsavedHeader))
	}
	return ErrUnreachable
}

// forward proxies a request to a peer. It returns false if the request was not sent, so that it can be sent again.
func (c *peerClient) forward(w http.ResponseWriter, request *http.Request, to store.Replica) (sent bool) {
	ctx, done := c.startCall(request.Context(), to)
	defer done()
	copied := request.WithContext(ctx)
	copied.Body = io.NopCloser(request.Body)
	sent = true
	proxy := &httputil.ReverseProxy{
		Transport:     c.transport,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0), // It is not an error when a visitor disconnects.
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme = "https"
			p.Out.URL.Host = to.Addr
			p.Out.Header.Del(askHeader)
			p.Out.Header.Set(secretHeader, to.Secret)
			p.Out.Header.Set(clientHeader, request.RemoteAddr)
			p.Out.Header.Set(schemeHeader, request.URL.Scheme)
			p.Out.Header.Set(hopsHeader, strconv.Itoa(hopsOf(request)+1))
		},
		ModifyResponse: func(response *http.Response) error {
			if response.Header.Get(secretHeader) != "" {
				return errWrongReplica
			}
			clear(w.Header()) // The holder has set its own headers.
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			mayRepeat := errors.Is(err, errNotSent) || errors.Is(err, errWrongReplica) && request.ContentLength == 0
			sent = !mayRepeat
			if sent {
				http.Error(w, ErrUnreachable.Error(), http.StatusServiceUnavailable)
			}
		},
	}
	proxy.ServeHTTP(w, copied)
	return sent
}

// errWrongReplica means that a new process is listening at the address of a replica that has died.
var errWrongReplica = errors.New("another replica answered")
