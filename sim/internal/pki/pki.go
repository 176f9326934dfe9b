// Package pki makes real X.509 certificates from a cluster's seed and clock.
// The keys are only for practice, because anyone who knows the seed can generate them again.
package pki

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"time"

	"oplab/sim/internal/chance"
)

// Pair is a certificate and its private key, in PEM.
type Pair struct{ Certificate, Key []byte }

// Request describes a certificate.
type Request struct {
	Name      string
	DNSNames  []string
	NotBefore time.Time
	Lifetime  time.Duration
	// Issuer signs the certificate. If it is nil, the certificate is a self-signed certificate authority.
	Issuer *Pair
}

// Issue returns the same pair whenever it is given the same request and source.
func Issue(random *chance.Source, request Request) (Pair, error) {
	key, err := NewKey(random, ECDSA, 256)
	if err != nil {
		return Pair{}, err
	}
	template := &x509.Certificate{
		SerialNumber:          new(big.Int).SetBytes(random.Bytes(16)),
		Subject:               pkix.Name{CommonName: request.Name},
		DNSNames:              request.DNSNames,
		NotBefore:             request.NotBefore,
		NotAfter:              request.NotBefore.Add(request.Lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		BasicConstraintsValid: true,
	}
	parent, signer := template, key
	if request.Issuer == nil {
		template.IsCA = true
		template.KeyUsage = x509.KeyUsageCertSign
	} else if parent, signer, err = request.Issuer.Parse(); err != nil {
		return Pair{}, err
	}
	// With no source of randomness, ECDSA signs deterministically (RFC 6979).
	certificate, err := x509.CreateCertificate(nil, template, parent, key.Public(), signer)
	if err != nil {
		return Pair{}, err
	}
	private, err := EncodeKey(key, false)
	return Pair{Certificate: Encode("CERTIFICATE", certificate), Key: private}, err
}

// Parse decodes the first certificate and the key, and checks that they belong together.
func (p Pair) Parse() (*x509.Certificate, crypto.Signer, error) {
	pair, err := tls.X509KeyPair(p.Certificate, p.Key)
	if err != nil {
		return nil, nil, err
	}
	return pair.Leaf, pair.PrivateKey.(crypto.Signer), nil
}

// Encode returns a PEM block.
func Encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

// Decode returns the contents of the first PEM block, or nil.
func Decode(text []byte) []byte {
	if block, _ := pem.Decode(text); block != nil {
		return block.Bytes
	}
	return nil
}
