// Package gateway serves a simulated cluster to outside clients. It uses TLS, requires a token, and moves the cluster's
// clock with the wall clock.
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

// Serve runs a new cluster until ctx is canceled. When the cluster is ready, Serve writes the kubeconfig atomically and
// then calls ready.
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
	server := &http.Server{
		Handler:           g,
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{pair}},
		ReadHeaderTimeout: 10 * time.Second,
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() {
		g.runClock(ctx)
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
	// requested wakes runClock after a request, because the request may have given the controllers work.
	requested chan struct{}
}

func newGateway(cluster *sim.Cluster) *gateway {
	g := &gateway{cluster: cluster, token: rand.Text(), requested: make(chan struct{}, 1)}
	g.proxy = &httputil.ReverseProxy{
		Transport:     cluster.Config().Transport,
		Rewrite:       g.authenticate,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0), // It is not an error when a client ends its watch.
	}
	return g
}

// authenticate removes the administrator's token, because the cluster treats a request without a token as its
// administrator's. The cluster checks any other value as a ServiceAccount's token.
func (g *gateway) authenticate(r *httputil.ProxyRequest) {
	switch given := r.In.Header.Get("Authorization"); {
	case subtle.ConstantTimeCompare([]byte(given), []byte("Bearer "+g.token)) == 1:
		r.Out.Header.Del("Authorization")
	default:
		r.Out.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(given, "Bearer "))
	}
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The controllers get a short time to react to earlier requests. The limit lets a busy cluster still answer.
	const maxCatchUp = 100 * time.Millisecond
	now := time.Now()
	for more := true; more && time.Since(now) < maxCatchUp; {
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

// runClock runs the cluster in real time until ctx is canceled.
func (g *gateway) runClock(ctx context.Context) {
	const maxSleep = time.Second // The clock must keep moving, so that open watches get their bookmarks.
	for ctx.Err() == nil {
		if g.cluster.Step(time.Now()) {
			continue
		}
		sleep := maxSleep
		if next, busy := g.cluster.Next(); busy {
			sleep = min(sleep, time.Until(next))
		}
		select {
		case <-time.After(sleep):
		case <-g.requested:
		case <-ctx.Done():
		}
	}
}
