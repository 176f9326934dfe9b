package certmanager

import (
	"cmp"
	"crypto"
	"crypto/x509"
	"fmt"
	"math/big"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
	"oplab/sim/internal/pki"
)

var keyUsages = map[string]x509.KeyUsage{
	"signing":            x509.KeyUsageDigitalSignature,
	"digital signature":  x509.KeyUsageDigitalSignature,
	"content commitment": x509.KeyUsageContentCommitment,
	"key encipherment":   x509.KeyUsageKeyEncipherment,
	"key agreement":      x509.KeyUsageKeyAgreement,
	"data encipherment":  x509.KeyUsageDataEncipherment,
	"cert sign":          x509.KeyUsageCertSign,
	"crl sign":           x509.KeyUsageCRLSign,
	"encipher only":      x509.KeyUsageEncipherOnly,
	"decipher only":      x509.KeyUsageDecipherOnly,
}

var extendedUsages = map[string]x509.ExtKeyUsage{
	"any":              x509.ExtKeyUsageAny,
	"server auth":      x509.ExtKeyUsageServerAuth,
	"client auth":      x509.ExtKeyUsageClientAuth,
	"code signing":     x509.ExtKeyUsageCodeSigning,
	"email protection": x509.ExtKeyUsageEmailProtection,
	"s/mime":           x509.ExtKeyUsageEmailProtection,
	"ipsec end system": x509.ExtKeyUsageIPSECEndSystem,
	"ipsec tunnel":     x509.ExtKeyUsageIPSECTunnel,
	"ipsec user":       x509.ExtKeyUsageIPSECUser,
	"timestamping":     x509.ExtKeyUsageTimeStamping,
	"ocsp signing":     x509.ExtKeyUsageOCSPSigning,
	"microsoft sgc":    x509.ExtKeyUsageMicrosoftServerGatedCrypto,
	"netscape sgc":     x509.ExtKeyUsageNetscapeServerGatedCrypto,
}

func defaultUsages() []string { return []string{"digital signature", "key encipherment"} }

// sign makes the certificate and stores it in the request's status. A CA issuer's Secret is in namespace.
func (s *signing) sign(from *issuer, namespace string) (loop.Result, error) {
	events := s.c.From(signerComponent + from.signerName())
	settings := cmp.Or(from.Spec.CA, from.Spec.SelfSigned)
	csr, err := x509.ParseCertificateRequest(pki.Decode(s.r.Spec.Request))
	if err != nil || settings == nil {
		return s.fail("Failed", "Error generating certificate template: error decoding certificate request PEM block")
	}
	template := s.template(csr, settings)

	var key crypto.Signer
	var chain, root []byte
	parent := template
	if from.Spec.CA != nil {
		secret := object.Get[corev1.Secret](s.c, namespace, settings.SecretName)
		if parent, key, err = authorityIn(secret, settings.SecretName); err != nil {
			message := fmt.Sprintf("Referenced secret %s/%s not found: %v", namespace, settings.SecretName, err)
			return s.markPending("SecretMissing", message, "ca")
		}
		root = secret.Data[corev1.TLSCertKey]
		if !slices.Equal(parent.RawSubject, parent.RawIssuer) && len(secret.Data[caKey]) > 0 {
			// The issuer is an intermediate CA, so clients need its certificate as well as the leaf.
			chain, root = root, secret.Data[caKey]
		}
	} else {
		// A self-signed certificate is signed with its own private key.
		keySecret := s.r.Annotations[annotationKeySecret]
		if keySecret == "" {
			message := fmt.Sprintf("Annotation %q missing or reference empty: secret name missing", annotationKeySecret)
			return s.fail("Failed", message)
		}
		secret := object.Get[corev1.Secret](s.c, s.r.Namespace, keySecret)
		if key, err = pki.ParseKey(cmp.Or(secret, &corev1.Secret{}).Data[corev1.TLSPrivateKeyKey]); err != nil {
			const format = "Referenced secret %s/%s not found: secrets %[2]q not found"
			return s.markPending("MissingSecret", fmt.Sprintf(format, s.r.Namespace, keySecret), "selfsigned")
		}
		template.SignatureAlgorithm = csr.SignatureAlgorithm
		if csr.Subject.String() == "" {
			events.Warn(s.r, "BadConfig",
				"Certificate will be issued with an empty Issuer DN, which contravenes RFC 5280 and could break "+
					"some strict clients")
		}
	}

	der, err := x509.CreateCertificate(nil, template, parent, csr.PublicKey, key)
	if err != nil {
		return s.fail("Failed", "Error signing certificate: "+err.Error())
	}
	const message = "Certificate fetched from issuer successfully"
	leaf := pki.Encode("CERTIFICATE", der)
	s.next.Status.Certificate = slices.Concat(leaf, chain)
	s.next.Status.CA = root
	if root == nil {
		s.next.Status.CA = leaf
	}
	if err = s.report(kit.When(ready, true, "Issued", message)); err == nil {
		events.Event(s.r, "CertificateIssued", message)
	}
	return kit.Act("a signature", "none", "sign", "patch status", "signed "+s.r.Name, err)
}

func (s *signing) template(csr *x509.CertificateRequest, settings *signer) *x509.Certificate {
	spec := s.r.Spec
	now := s.c.Now().Truncate(time.Second)
	template := &x509.Certificate{
		SerialNumber:          new(big.Int).SetBytes(s.c.Chance().Bytes(16)),
		NotBefore:             now,
		NotAfter:              now.Add(max(lifetime(spec.Duration), time.Minute)),
		Subject:               csr.Subject,
		RawSubject:            csr.RawSubject,
		DNSNames:              csr.DNSNames,
		IPAddresses:           csr.IPAddresses,
		URIs:                  csr.URIs,
		EmailAddresses:        csr.EmailAddresses,
		BasicConstraintsValid: true,
		IsCA:                  spec.IsCA,
		CRLDistributionPoints: settings.CRLDistributionPoints,
		OCSPServer:            settings.OCSPServers,
		IssuingCertificateURL: settings.IssuingCertificateURLs,
	}
	if len(spec.Usages) == 0 {
		spec.Usages = defaultUsages()
	}
	for _, usage := range spec.Usages {
		template.KeyUsage |= keyUsages[usage]
		if extended, found := extendedUsages[usage]; found {
			template.ExtKeyUsage = append(template.ExtKeyUsage, extended)
		}
	}
	if spec.IsCA {
		template.KeyUsage |= x509.KeyUsageCertSign
	}
	return template
}
