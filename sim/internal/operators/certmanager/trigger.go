package certmanager

import (
	"crypto/x509"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/pki"
)

// issueReason says why a certificate must be issued. Its field brief says the same in a few words, for the dial.
type issueReason struct{ reason, message, brief string }

const expired = "Expired"

func issueBecause(reason, brief, format string, args ...any) *issueReason {
	return &issueReason{reason, "Issuing certificate as " + fmt.Sprintf(format, args...), brief}
}

// findMismatch returns the first way in which the Secret does not match the spec, or nil.
func (p *pass) findMismatch() *issueReason {
	if p.secret == nil {
		return issueBecause("DoesNotExist", "no Secret", "Secret does not exist")
	}
	spec := p.cert.Spec
	annotations := p.secret.Annotations
	key, keyErr := pki.ParseKey(p.secret.Data[corev1.TLSPrivateKeyKey])
	issuedBy := issuerRef{
		annotations["cert-manager.io/issuer-name"],
		annotations["cert-manager.io/issuer-kind"],
		annotations["cert-manager.io/issuer-group"],
	}.withDefaults()
	switch {
	case len(p.secret.Data) == 0:
		return issueBecause("MissingData", "no data", "Secret does not contain any data")
	case len(p.secret.Data[corev1.TLSPrivateKeyKey]) == 0:
		return issueBecause("MissingData", "no key", "Secret does not contain a private key")
	case len(p.secret.Data[corev1.TLSCertKey]) == 0:
		return issueBecause("MissingData", "none", "Secret does not contain a certificate")
	case keyErr != nil:
		return issueBecause("InvalidKeyPair", "a bad key", "Secret contains invalid private key data: %v", keyErr)
	case p.issued == nil:
		return issueBecause("InvalidCertificate", "a bad one",
			"Secret contains an invalid certificate: error decoding certificate PEM block")
	case !pki.Matches(key, p.issued.PublicKey):
		return issueBecause("InvalidKeyPair", "a wrong key",
			"Secret contains a private key that does not match the certificate")
	case issuedBy.Name != "" && issuedBy != spec.IssuerRef.withDefaults():
		return issueBecause("IncorrectIssuer", "another issuer's", "Secret was previously issued by %q",
			issuedBy.Kind+"."+issuedBy.Group+"/"+issuedBy.Name)
	case annotations[annotationCertificate] != "" && annotations[annotationCertificate] != p.cert.Name:
		const format = "Secret was issued for %q. If this message is not transient, " +
			"you might have two conflicting Certificates pointing to the same secret."
		return &issueReason{
			"IncorrectCertificate",
			fmt.Sprintf(format, annotations[annotationCertificate]),
			"another's",
		}
	case len(spec.keyDifferences(key)) > 0:
		message := fmt.Sprintf("Existing private key is not up to date for spec: %v", spec.keyDifferences(key))
		return &issueReason{"SecretMismatch", message, "an old key"}
	}

	// The spec is compared with the request if there is one, because an issuer may change some fields when it signs.
	if current := p.request(p.cert.Status.Revision); current != nil {
		if changed := spec.differences(current); len(changed) > 0 {
			message := fmt.Sprintf("Fields on existing CertificateRequest resource not up to date: %v", changed)
			return &issueReason{"RequestChanged", message, "an old one"}
		}
	} else if changed := spec.nameDifferences(namesIn(p.issued)); len(changed) > 0 {
		return issueBecause("SecretMismatch", "an old one", "Existing issued Secret is not up to date for spec: %v",
			changed)
	}
	if !p.issued.NotAfter.After(p.c.Now()) {
		return &issueReason{
			expired,
			"Certificate expired on " + p.issued.NotAfter.Format(time.RFC1123),
			"an expired one",
		}
	}
	return nil
}

// renewalTime returns when to renew a certificate, or the zero time if renewal is off.
// By default, that is when two thirds of the certificate's lifetime have passed.
func (s certificateSpec) renewalTime(issued *x509.Certificate) time.Time {
	lifetime := issued.NotAfter.Sub(issued.NotBefore)
	before := lifetime / 3
	percentage := ptr.Deref(s.RenewBeforePercentage, 0)
	switch {
	case s.Renewal.Policy == "Disabled":
		return time.Time{}
	case s.RenewBefore != nil && s.RenewBefore.Duration > 0 && s.RenewBefore.Duration < lifetime:
		before = s.RenewBefore.Duration
	case percentage > 0 && percentage < 100:
		before = lifetime / 100 * time.Duration(percentage)
	}
	return issued.NotAfter.Add(-before).Truncate(time.Second)
}
