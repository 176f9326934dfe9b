package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"oplab/internal/cluster/apitls"
)

const (
	// A slow phone has transferTimeout for a whole request, and as long for its answer. Sockets and watches are exempt.
	headerTimeout, transferTimeout, idleTimeout = 10 * time.Second, 2 * time.Minute, 2 * time.Minute
	maxHeaderBytes                              = 64 << 10
	// drainFor is how long requests may take to finish once the server is stopping. It leaves time to save within Docker's ten seconds.
	drainFor = 3 * time.Second
)

// port is an address that is ours, whether or not it is served yet.
type port struct {
	listener net.Listener
	server   *http.Server
}

// listen takes the address that a flag gives. With no config, it is for plain HTTP, and for TLS from a kubeconfig.
func listen(ctx context.Context, flag, addr string, config *tls.Config) (*port, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --%s HOST:PORT)", err, flag)
	}
	return &port{listener, &http.Server{
		TLSConfig: config, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: transferTimeout, WriteTimeout: transferTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug), // It is mostly scanners' failed handshakes.
	}}, nil
}

func (p *port) addr() *net.TCPAddr { return p.listener.Addr().(*net.TCPAddr) }

// url returns an address that a browser on this machine can open.
func (p *port) url() string {
	scheme := "http"
	if p.server.TLSConfig != nil {
		scheme = "https"
	}
	if p.addr().IP.IsUnspecified() {
		return fmt.Sprintf("%s://localhost:%d/", scheme, p.addr().Port)
	}
	return fmt.Sprintf("%s://%s/", scheme, p.addr())
}

// serve returns when the port is closed, or has failed.
func (p *port) serve(handler http.Handler) error {
	if p.server.Handler = handler; p.server.TLSConfig != nil {
		return p.server.ServeTLS(p.listener, "", "")
	}
	return p.server.Serve(apitls.Enable(p.server, p.listener))
}

// close lets the requests that are under way finish, if they are quick. It may be called again.
func (p *port) close() {
	ctx, cancel := context.WithTimeout(context.Background(), drainFor)
	defer cancel()
	// Each fails only if the port is closed already, or for a request that the next one cuts short.
	_, _, _ = p.server.Shutdown(ctx), p.server.Close(), p.listener.Close()
}
