package replica

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
	"net"
	"time"
)

// Requests between replicas carry learners' cookies and work, so they use TLS. A replica's certificate is derived from
// its secret. A peer that has read the secret from the database therefore knows which certificate to expect.

const certificateName = "replica"

// errNotSent means that no connection was made, so the request can be sent again.
var errNotSent = errors.New("the replica cannot be reached")

// certificateFor gives the same result each time, because Ed25519 signatures use no randomness.
func certificateFor(secret string) (tls.Certificate, error) {
	seed := sha256.Sum256([]byte("certificate " + secret))
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		DNSNames:     []string{certificateName},
		NotBefore:    time.Unix(0, 0),
		NotAfter:     time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

// secretKey is the context key for the secret of the replica that a request is for.
type secretKey struct{}

func dialPeer(ctx context.Context, network, addr string) (net.Conn, error) {
	secret, _ := ctx.Value(secretKey{}).(string)
	expected, err := certificateFor(secret)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(expected.Leaf)
	dialer := tls.Dialer{
		NetDialer: &net.Dialer{Timeout: probeTimeout},
		Config:    &tls.Config{RootCAs: roots, ServerName: certificateName, MinVersion: tls.VersionTLS13},
	}
	conn, err := dialer.DialContext(ctx, network, addr)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNotSent, err)
	}
	return conn, nil
}
