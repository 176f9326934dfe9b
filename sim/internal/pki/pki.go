// Package pki makes real X.509 certificates from a cluster's seed and clock.
// The keys are for practice: anyone with the seed can make them again.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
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
	// Issuer signs it. With none, it is a self-signed certificate authority.
	Issuer *Pair
}

// Issue returns the same pair whenever it is given the same request and source.
func Issue(random *chance.Source, request Request) (Pair, error) {
	scalar := random.Bytes(32)
	scalar[0] = scalar[0]&0x7f | 1 // This keeps it above zero and below the curve's order.
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar)
	if err != nil {
		return Pair{}, err
	}
	template := &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(random.Bytes(16)), Subject: pkix.Name{CommonName: request.Name},
		DNSNames: request.DNSNames, NotBefore: request.NotBefore, NotAfter: request.NotBefore.Add(request.Lifetime),
		KeyUsage: x509.KeyUsageDigitalSignature, BasicConstraintsValid: true,
	}
	parent, signer := template, key
	if request.Issuer == nil {
		template.IsCA, template.KeyUsage = true, x509.KeyUsageCertSign
	} else if parent, signer, err = request.Issuer.parse(); err != nil {
		return Pair{}, err
	}
	// With no source of randomness, ECDSA signs deterministically (RFC 6979).
	certificate, err := x509.CreateCertificate(nil, template, parent, key.Public(), signer)
	if err != nil {
		return Pair{}, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	return Pair{
		Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		Key:         pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}),
	}, err
}

func (p Pair) parse() (*x509.Certificate, *ecdsa.PrivateKey, error) {
	certificateBlock, _ := pem.Decode(p.Certificate)
	keyBlock, _ := pem.Decode(p.Key)
	if certificateBlock == nil || keyBlock == nil {
		return nil, nil, errors.New("the issuer's certificate or key is not PEM")
	}
	certificate, err := x509.ParseCertificate(certificateBlock.Bytes)
	if err != nil {
		return nil, nil, err
	}
	key, err := x509.ParseECPrivateKey(keyBlock.Bytes)
	return certificate, key, err
}
