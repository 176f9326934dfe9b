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
	headerTimeout = 10 * time.Second
	// transferTimeout limits a whole request, and separately its response. It is long enough for a slow phone.
	// It does not apply to sockets and watches.
	transferTimeout = 2 * time.Minute
	idleTimeout     = 2 * time.Minute
	maxHeaderBytes  = 64 << 10
	// shutdownTimeout is how long requests may take to finish when the server stops. It leaves time to save within
	// the ten seconds that Docker allows.
	shutdownTimeout = 3 * time.Second
)

// port is an open listener with its HTTP server, which may not be serving yet.
type port struct {
	listener net.Listener
	server   *http.Server
}

// listen listens on addr, and names flag in its error. If config is nil, the port serves plain HTTP, and TLS only to
// clients that use a learner's kubeconfig.
func listen(ctx context.Context, flag, addr string, config *tls.Config) (*port, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --%s HOST:PORT)", err, flag)
	}
	return &port{listener, &http.Server{
		TLSConfig:         config,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      transferTimeout,
		IdleTimeout:       idleTimeout,
		// Most of these errors are failed handshakes by port scanners.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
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
	p.server.Handler = handler
	if p.server.TLSConfig != nil {
		return p.server.ServeTLS(p.listener, "", "")
	}
	return p.server.Serve(apitls.Enable(p.server, p.listener))
}

// close gives open requests a short time to finish, and then closes the port. It may be called more than once.
func (p *port) close() {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	_ = p.server.Shutdown(ctx) // If a request takes too long, Close ends it.
	_ = p.server.Close()
	_ = p.listener.Close() // The listener is still open only if it was never served.
}
