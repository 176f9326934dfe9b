// Package gateway opens a simulated cluster to outside clients: over TLS, behind a token,
// and with its clock following the wall's.
package gateway

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"

	"oplab/sim"
	"oplab/sim/shell"
)

// Serve runs a new cluster until ctx ends. The kubeconfig appears, whole, once the cluster is ready.
func Serve(ctx context.Context, addr, kubeconfig string, ready func(url string)) error {
	if err := checkReplaceable(kubeconfig); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	local := listener.Addr().(*net.TCPAddr)
	if !local.IP.IsLoopback() {
		return fmt.Errorf("--addr %s is not a loopback address, such as 127.0.0.1:6443", addr)
	}
	chain, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{local.IP}, nil)
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return err
	}

	cluster := sim.New(sim.Options{})
	cluster.SetScriptRunner(shell.ScriptRunner())
	g := newGateway(cluster)
	url := "https://" + local.String()
	if err := writeKubeconfig(kubeconfig, url, chain, g.token); err != nil {
		return err
	}
	ready(url)

	ctx, stop := context.WithCancel(ctx)
	server := &http.Server{Handler: g, TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}}, ReadHeaderTimeout: 10 * time.Second}
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() {
		g.keepTime(ctx)
		_ = server.Close()
	})
	if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

type gateway struct {
	cluster *sim.Cluster
	token   string
	proxy   *httputil.ReverseProxy
	// requested wakes the clock, since a request may have given the controllers work.
	requested chan struct{}
}

func newGateway(cluster *sim.Cluster) *gateway {
	g := &gateway{cluster: cluster, token: rand.Text(), requested: make(chan struct{}, 1)}
	g.proxy = &httputil.ReverseProxy{
		Transport: cluster.Config().Transport, Rewrite: g.authenticate, FlushInterval: -1,
		ErrorLog: log.New(io.Discard, "", 0), // A client that ends its watch is no error.
	}
	return g
}

// authenticate lets the administrator's token through as no token at all, which is how the
// cluster knows its owner. Anything else must pass there as a ServiceAccount's token.
func (g *gateway) authenticate(r *httputil.ProxyRequest) {
	switch given := r.In.Header.Get("Authorization"); {
	case subtle.ConstantTimeCompare([]byte(given), []byte("Bearer "+g.token)) == 1:
		r.Out.Header.Del("Authorization")
	default:
		r.Out.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(given, "Bearer "))
	}
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The controllers get a moment to react to earlier requests, but a busy cluster still answers.
	const moment = 100 * time.Millisecond
	for now, more := time.Now(), true; more && time.Since(now) < moment; {
		more = g.cluster.Step(now)
	}
	defer func() {
		select {
		case g.requested <- struct{}{}:
		default:
		}
	}()
	g.proxy.ServeHTTP(w, r)
}

func (g *gateway) keepTime(ctx context.Context) {
	const longestRest = time.Second // Open watches get their bookmarks as the clock moves.
	for ctx.Err() == nil {
		if g.cluster.Step(time.Now()) {
			continue
		}
		rest := longestRest
		if next, busy := g.cluster.Next(); busy {
			rest = min(rest, time.Until(next))
		}
		select {
		case <-time.After(rest):
		case <-g.requested:
		case <-ctx.Done():
		}
	}
}
