package certmanager

import (
	"crypto/x509"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/pki"
)

// finding is why a Secret will not do. Brief says it in a few words, for the dial.
type finding struct{ reason, message, brief string }

const expired = "Expired"

func lacking(reason, brief, format string, args ...any) *finding {
	return &finding{reason, "Issuing certificate as " + fmt.Sprintf(format, args...), brief}
}

// findGap returns the first way in which the Secret falls short of the spec, or nil.
func (p *pass) findGap() *finding {
	if p.secret == nil {
		return lacking("DoesNotExist", "no Secret", "Secret does not exist")
	}
	spec, notes := p.cert.Spec, p.secret.Annotations
	key, keyErr := pki.ParseKey(p.secret.Data[corev1.TLSPrivateKeyKey])
	issuedBy := issuerRef{notes["cert-manager.io/issuer-name"], notes["cert-manager.io/issuer-kind"], notes["cert-manager.io/issuer-group"]}.withDefaults()
	switch {
	case len(p.secret.Data) == 0:
		return lacking("MissingData", "no data", "Secret does not contain any data")
	case len(p.secret.Data[corev1.TLSPrivateKeyKey]) == 0:
		return lacking("MissingData", "no key", "Secret does not contain a private key")
	case len(p.secret.Data[corev1.TLSCertKey]) == 0:
		return lacking("MissingData", "none", "Secret does not contain a certificate")
	case keyErr != nil:
		return lacking("InvalidKeyPair", "a bad key", "Secret contains invalid private key data: %v", keyErr)
	case p.issued == nil:
		return lacking("InvalidCertificate", "a bad one", "Secret contains an invalid certificate: error decoding certificate PEM block")
	case !pki.Matches(key, p.issued.PublicKey):
		return lacking("InvalidKeyPair", "a wrong key", "Secret contains a private key that does not match the certificate")
	case issuedBy.Name != "" && issuedBy != spec.IssuerRef.withDefaults():
		return lacking("IncorrectIssuer", "another issuer's", "Secret was previously issued by %q", issuedBy.Kind+"."+issuedBy.Group+"/"+issuedBy.Name)
	case notes[annotationCertificate] != "" && notes[annotationCertificate] != p.cert.Name:
		return &finding{"IncorrectCertificate", fmt.Sprintf("Secret was issued for %q. If this message is not transient, "+
			"you might have two conflicting Certificates pointing to the same secret.", notes[annotationCertificate]), "another's"}
	case len(spec.keyDifferences(key)) > 0:
		return &finding{"SecretMismatch", fmt.Sprintf("Existing private key is not up to date for spec: %v", spec.keyDifferences(key)), "an old key"}
	}

	// The request shows what was asked for. An issuer may have signed something a little different.
	if current := p.request(p.cert.Status.Revision); current != nil {
		if changed := spec.differences(current); len(changed) > 0 {
			return &finding{"RequestChanged", fmt.Sprintf("Fields on existing CertificateRequest resource not up to date: %v", changed), "an old one"}
		}
	} else if changed := spec.nameDifferences(namesIn(p.issued)); len(changed) > 0 {
		return lacking("SecretMismatch", "an old one", "Existing issued Secret is not up to date for spec: %v", changed)
	}
	if !p.issued.NotAfter.After(p.c.Now()) {
		return &finding{expired, "Certificate expired on " + p.issued.NotAfter.Format(time.RFC1123), "an expired one"}
	}
	return nil
}

// renewalTime is by default two thirds of the way through a certificate's life. It is zero if renewal is off.
func (s certificateSpec) renewalTime(issued *x509.Certificate) time.Time {
	lifetime := issued.NotAfter.Sub(issued.NotBefore)
	before := lifetime / 3
	switch {
	case s.Renewal.Policy == "Disabled":
		return time.Time{}
	case s.RenewBefore != nil && s.RenewBefore.Duration > 0 && s.RenewBefore.Duration < lifetime:
		before = s.RenewBefore.Duration
	case s.RenewBeforePercentage > 0 && s.RenewBeforePercentage < 100:
		before = lifetime / 100 * time.Duration(s.RenewBeforePercentage)
	}
	return issued.NotAfter.Add(-before).Truncate(time.Second)
}
