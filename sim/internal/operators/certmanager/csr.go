package certmanager

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/pki"
)

const defaultDuration = 90 * 24 * time.Hour

var signatures = map[string]x509.SignatureAlgorithm{
	"SHA256WithRSA":   x509.SHA256WithRSA,
	"SHA384WithRSA":   x509.SHA384WithRSA,
	"SHA512WithRSA":   x509.SHA512WithRSA,
	"PureEd25519":     x509.PureEd25519,
	"ECDSAWithSHA256": x509.ECDSAWithSHA256,
	"ECDSAWithSHA384": x509.ECDSAWithSHA384,
	"ECDSAWithSHA512": x509.ECDSAWithSHA512,
}

func (s certificateSpec) keyShape() (algorithm string, bits int) {
	algorithm = cmp.Or(s.PrivateKey.Algorithm, pki.RSA)
	return algorithm, cmp.Or(s.PrivateKey.Size, map[string]int{pki.RSA: 2048, pki.ECDSA: 256}[algorithm])
}

// names returns the subject and the alternative names of the certificate.
// It leaves out an address that does not parse, because the webhook would have refused that address.
func (s certificateSpec) names() *x509.CertificateRequest {
	subject := s.Subject
	names := &x509.CertificateRequest{DNSNames: s.DNSNames, EmailAddresses: s.EmailAddresses, Subject: pkix.Name{
		CommonName:         s.CommonName,
		Country:            subject.Countries,
		Locality:           subject.Localities,
		OrganizationalUnit: subject.OrganizationalUnits,
		Organization:       subject.Organizations,
		PostalCode:         subject.PostalCodes,
		Province:           subject.Provinces,
		StreetAddress:      subject.StreetAddresses,
		SerialNumber:       subject.SerialNumber,
	}}
	if s.LiteralSubject != "" {
		names.Subject, _ = parseSubject(s.LiteralSubject)
	}
	for _, text := range s.IPAddresses {
		if ip := net.ParseIP(text); ip != nil {
			names.IPAddresses = append(names.IPAddresses, ip)
		}
	}
	for _, text := range s.URIs {
		if uri, err := url.Parse(text); err == nil {
			names.URIs = append(names.URIs, uri)
		}
	}
	return names
}

func (s certificateSpec) signingRequest(key crypto.Signer) ([]byte, error) {
	names := s.names()
	names.SignatureAlgorithm = signatures[s.SignatureAlgorithm]
	der, err := x509.CreateCertificateRequest(nil, names, key)
	return pki.Encode("CERTIFICATE REQUEST", der), err
}

func namesIn(issued *x509.Certificate) *x509.CertificateRequest {
	return &x509.CertificateRequest{
		Subject:        issued.Subject,
		DNSNames:       issued.DNSNames,
		IPAddresses:    issued.IPAddresses,
		URIs:           issued.URIs,
		EmailAddresses: issued.EmailAddresses,
	}
}

// changes collects the paths of the spec's fields that differ from a request, a certificate or a key.
type changes []string

func (c *changes) unless(same bool, field string) {
	if !same {
		*c = append(*c, "spec."+field)
	}
}

func (s certificateSpec) nameDifferences(have *x509.CertificateRequest) (found changes) {
	want := s.names()
	found.unless(sameSet(texts(want.IPAddresses), texts(have.IPAddresses)), "ipAddresses")
	found.unless(sameSet(texts(want.URIs), texts(have.URIs)), "uris")
	found.unless(sameSet(want.EmailAddresses, have.EmailAddresses), "emailAddresses")
	found.unless(sameSet(want.DNSNames, have.DNSNames), "dnsNames")
	found.unless(want.Subject.CommonName == have.Subject.CommonName, "commonName")
	return found
}

func (s certificateSpec) differences(r *request) changes {
	have, err := x509.ParseCertificateRequest(pki.Decode(r.Spec.Request))
	if err != nil {
		return changes{"spec.request"}
	}
	found := s.nameDifferences(have)
	wanted, actual := s.names().Subject, have.Subject
	found.unless(wanted.SerialNumber == actual.SerialNumber, "subject.serialNumber")
	found.unless(sameSet(wanted.Organization, actual.Organization), "subject.organizations")
	found.unless(sameSet(wanted.Country, actual.Country), "subject.countries")
	found.unless(sameSet(wanted.Locality, actual.Locality), "subject.localities")
	found.unless(sameSet(wanted.OrganizationalUnit, actual.OrganizationalUnit), "subject.organizationalUnits")
	found.unless(sameSet(wanted.PostalCode, actual.PostalCode), "subject.postCodes")
	found.unless(sameSet(wanted.Province, actual.Province), "subject.provinces")
	found.unless(sameSet(wanted.StreetAddress, actual.StreetAddress), "subject.streetAddresses")
	found.unless(s.IsCA == r.Spec.IsCA, "isCA")
	found.unless(sameSet(s.Usages, r.Spec.Usages), "usages")
	found.unless(lifetime(s.Duration) == lifetime(r.Spec.Duration), "duration")
	found.unless(s.IssuerRef.withDefaults() == r.Spec.IssuerRef.withDefaults(), "issuerRef")
	return found
}

func (s certificateSpec) keyDifferences(key crypto.Signer) (found changes) {
	algorithm, bits := pki.Describe(key.Public())
	wanted, wantedBits := s.keyShape()
	found.unless(algorithm == wanted, "privateKey.algorithm")
	found.unless(algorithm != wanted || algorithm == pki.Ed25519 || bits == wantedBits, "privateKey.size")
	return found
}

func lifetime(asked *metav1.Duration) time.Duration {
	if asked == nil {
		return defaultDuration
	}
	return asked.Duration
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func texts[T fmt.Stringer](values []T) (all []string) {
	for _, value := range values {
		all = append(all, value.String())
	}
	return all
}

func isKeySize(algorithm string, bits int) bool {
	switch algorithm {
	case pki.RSA:
		return bits >= 2048 && bits <= 8192
	case pki.ECDSA:
		return slices.Contains([]int{256, 384, 521}, bits)
	}
	return true
}
