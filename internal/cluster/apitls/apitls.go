// Package apitls lets a port that serves plain HTTP to browsers also serve TLS to Kubernetes clients.
//
// client-go sends a user's token only over TLS. A kubeconfig can name its own certificate authority,
// so a self-signed certificate is enough for it.
package apitls

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
)

// ServerName is the name in the certificate, and a kubeconfig's tls-server-name. It is never looked up in DNS.
const ServerName = "oplab.invalid"

// handshakeRecord is the first byte that a TLS client sends. No HTTP request starts with it.
const handshakeRecord = 0x16

// identity is a certificate, with the PEM text that a client needs to trust it.
type identity struct {
	certificate tls.Certificate
	authority   []byte
}

// processIdentity is created on first use, and lasts until the process ends. A kubeconfig is valid for the same time.
var processIdentity = sync.OnceValues(func() (identity, error) {
	const tenYears = 10 * 365 * 24 * time.Hour
	chain, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{
		Host: ServerName, MaxAge: tenYears,
	})
	if err != nil {
		return identity{}, err
	}
	certificate, err := tls.X509KeyPair(chain, key)
	return identity{certificate, chain}, err
})

// config refuses every name but ServerName, so a browser that tries HTTPS first falls back to HTTP without a warning.
var config = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if hello.ServerName != ServerName {
		return nil, errors.New("this port serves TLS only to a kubeconfig from Connect")
	}
	own, err := processIdentity()
	return &own.certificate, err
}}

// Authority returns the PEM certificates with which a client checks the server.
func Authority() ([]byte, error) {
	own, err := processIdentity()
	return own.authority, err
}

type enabledKey struct{}

// Enable returns a listener for server that accepts both plain HTTP and TLS. It sets the server's BaseContext.
func Enable(server *http.Server, plain net.Listener) net.Listener {
	server.BaseContext = func(net.Listener) context.Context {
		return context.WithValue(context.Background(), enabledKey{}, true)
	}
	return listener{plain}
}

// Enabled reports whether a request came to a port that [Enable] has prepared.
func Enabled(r *http.Request) bool { return r.Context().Value(enabledKey{}) != nil }

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	raw, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: raw, stream: sync.OnceValue(func() net.Conn { return detect(raw) })}, nil
}

// conn chooses its protocol at the first read, and not in Accept.
// So a client that sends nothing does not delay other clients, and the server's deadlines apply to it.
type conn struct {
	net.Conn
	stream func() net.Conn
}

func (c *conn) Read(p []byte) (int, error)  { return c.stream().Read(p) }
func (c *conn) Write(p []byte) (int, error) { return c.stream().Write(p) }

// CloseWrite lets net/http deliver a response to a client that is still sending.
func (c *conn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// detect reads the first byte to choose between TLS and plain HTTP. If that read fails, the next read reports why.
func detect(raw net.Conn) net.Conn {
	const smallestBuffer = 16
	peeked := peekedConn{raw, bufio.NewReaderSize(raw, smallestBuffer)}
	if first, err := peeked.reader.Peek(1); err == nil && first[0] == handshakeRecord {
		return tls.Server(peeked, config)
	}
	return peeked
}

// peekedConn is a connection whose reads start with the bytes that detect has already read.
type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
