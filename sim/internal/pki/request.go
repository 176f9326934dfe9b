package pki

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"math/big"

	"oplab/sim/internal/chance"
)

// ParseRequest decodes a certificate request from PEM, and checks that its own key signed it.
func ParseRequest(text []byte) (*x509.CertificateRequest, error) {
	block, _ := pem.Decode(text)
	if block == nil || block.Type != "CERTIFICATE REQUEST" {
		return nil, errors.New("PEM block type must be CERTIFICATE REQUEST")
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return nil, err
	}
	return request, request.CheckSignature()
}

// Sign returns a certificate in PEM, with the names and the key of a request. The argument terms gives
// the certificate's validity and usages.
func (p Pair) Sign(random *chance.Source, request *x509.CertificateRequest, terms x509.Certificate) ([]byte, error) {
	authority, key, err := p.Parse()
	if err != nil {
		return nil, err
	}
	terms.SerialNumber = new(big.Int).SetBytes(random.Bytes(16))
	terms.Subject = request.Subject
	terms.DNSNames = request.DNSNames
	terms.IPAddresses = request.IPAddresses
	terms.EmailAddresses = request.EmailAddresses
	terms.URIs = request.URIs
	terms.BasicConstraintsValid = true
	certificate, err := x509.CreateCertificate(nil, &terms, authority, request.PublicKey, key)
	return Encode("CERTIFICATE", certificate), err
}
