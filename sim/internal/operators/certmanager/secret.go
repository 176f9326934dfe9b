package certmanager

import (
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"

	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/pki"
)

const (
	caKey = "ca.crt"
	// secretManager is the field manager that writes the Secret.
	secretManager = "cert-manager-certificates-issuing"
)

// store writes the Secret. The Secret gets an owner reference only if a flag asks for it,
// so by default it stays when the Certificate is deleted.
func (p *pass) store(certificate, key, authority []byte) error {
	spec := p.cert.Spec
	secret := &corev1.Secret{Data: map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}}
	if len(authority) > 0 {
		secret.Data[caKey] = authority
	}
	secret.Namespace = p.cert.Namespace
	secret.Name = spec.SecretName
	secret.Labels = labels.Merge(spec.SecretTemplate.Labels, labels.Set{labelManaged: "true"})
	secret.Type = corev1.SecretTypeTLS
	if p.secret != nil {
		secret.Type = p.secret.Type // A Secret's type is immutable.
	}
	if p.c.Flag("enable-certificate-owner-ref") == "true" {
		secret.OwnerReferences = loop.ControlledBy(p.cert)
	}
	issued, err := x509.ParseCertificate(pki.Decode(certificate))
	if err != nil {
		return fmt.Errorf("the issuer returned no certificate: %w", err)
	}
	secret.Annotations = labels.Merge(spec.SecretTemplate.Annotations, labels.Set{
		annotationCertificate:          p.cert.Name,
		"cert-manager.io/common-name":  issued.Subject.CommonName,
		"cert-manager.io/alt-names":    strings.Join(issued.DNSNames, ","),
		"cert-manager.io/ip-sans":      strings.Join(texts(issued.IPAddresses), ","),
		"cert-manager.io/uri-sans":     strings.Join(texts(issued.URIs), ","),
		"cert-manager.io/issuer-name":  spec.IssuerRef.Name,
		"cert-manager.io/issuer-kind":  spec.IssuerRef.Kind,
		"cert-manager.io/issuer-group": spec.IssuerRef.Group,
	})
	for _, format := range spec.AdditionalOutputFormats {
		switch format.Type {
		case "DER":
			secret.Data["key.der"] = pki.Decode(key)
		case "CombinedPEM":
			secret.Data["tls-combined.pem"] = slices.Concat(key, []byte("\n"), certificate)
		}
	}
	stored := p.c.Stored(secret)
	if stored != nil && !kit.Drifted(stored, secret) && !hasLeftovers(p.secret, secret) {
		return nil
	}
	return p.c.Apply(secret, secretManager)
}

// hasLeftovers reports whether an earlier apply put something in the Secret that is no longer wanted.
func hasLeftovers(stored, wanted *corev1.Secret) bool {
	ours, err := applycorev1.ExtractSecret(stored, secretManager)
	return err != nil || !within(ours.Labels, wanted.Labels) || !within(ours.Annotations, wanted.Annotations) ||
		!within(ours.Data, wanted.Data)
}

func within[V any](some, all map[string]V) bool {
	for key := range some {
		if _, found := all[key]; !found {
			return false
		}
	}
	return true
}
