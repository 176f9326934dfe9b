package validate

import (
	"crypto/x509"
	"fmt"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
)

// TrustBundle follows ValidateClusterTrustBundle and its update.
func TrustBundle(f Field, bundle, old *certificatesv1.ClusterTrustBundle) {
	name, signer := f.child("metadata", "name"), bundle.Spec.SignerName
	prefix := strings.ReplaceAll(signer, "/", ":") + ":"
	switch own, prefixed := strings.CutPrefix(bundle.Name, prefix); {
	case signer == "" && strings.Contains(bundle.Name, ":"):
		name.invalid(bundle.Name, `ClusterTrustBundle without signer name must not have ":" in its name`)
	case signer != "" && !prefixed:
		name.invalid(bundle.Name, "ClusterTrustBundle for signerName "+signer+" must be named with prefix "+prefix)
	default:
		name.invalid(bundle.Name, dnsSubdomain(own)...)
	}
	if signer != "" {
		signerName(f.child("spec", "signerName"), signer)
	}
	if at := f.child("spec", "trustBundle"); at.atMost(1<<20, len(bundle.Spec.TrustBundle)) {
		trustAnchors(at, bundle.Spec.TrustBundle)
	}
	if old != nil {
		f.child("spec", "signerName").immutable(signer, old.Spec.SignerName)
	}
}

func trustAnchors(f Field, text string) {
	const hidden = "<value omitted>"
	blocks := pemBlocks([]byte(text))
	f.invalidIf(len(blocks) == 0, hidden, "at least one trust anchor must be provided")
	first := map[string]int{}
	for i, block := range blocks {
		earlier, repeated := first[string(block.Bytes)]
		switch certificate, err := x509.ParseCertificate(block.Bytes); {
		case block.Type != "CERTIFICATE":
			f.invalid(hidden, fmt.Sprintf("entry %d has bad block type: %s", i, block.Type))
		case err != nil:
			f.invalid(hidden, fmt.Sprintf("entry %d does not parse as X.509", i))
		case !certificate.IsCA:
			f.invalid(hidden, fmt.Sprintf("entry %d does not have the CA bit set", i))
		case repeated:
			f.invalid(hidden, fmt.Sprintf("duplicate trust anchor (indices [%d %d])", earlier, i))
		default:
			first[string(block.Bytes)] = i
		}
	}
}

// PodCertificateRequest follows ValidatePodCertificateRequestCreate and its update. It does not check the key.
func PodCertificateRequest(f Field, request, old *certificatesv1.PodCertificateRequest) {
	at, spec := f.child("spec"), request.Spec
	if old != nil {
		at.immutable(spec, old.Spec)
		return
	}
	signerName(at.child("signerName"), spec.SignerName)
	at.child("podName").is(dnsSubdomain, spec.PodName)
	at.child("podUID").invalidIf(spec.PodUID == "", spec.PodUID, "must not be empty")
	at.child("serviceAccountName").is(dnsSubdomain, spec.ServiceAccountName)
	at.child("serviceAccountUID").invalidIf(spec.ServiceAccountUID == "", spec.ServiceAccountUID, "must not be empty")
	at.child("nodeName").is(dnsSubdomain, string(spec.NodeName))
	at.child("nodeUID").invalidIf(spec.NodeUID == "", spec.NodeUID, "must not be empty")

	const hour = 60 * 60
	longest := int32(91 * 24 * hour)
	if domain, _, _ := strings.Cut(spec.SignerName, "/"); strings.HasSuffix("."+domain, ".kubernetes.io") {
		longest = 24 * hour
	}
	seconds := *spec.MaxExpirationSeconds
	at.child("maxExpirationSeconds").invalidIf(seconds < hour || seconds > longest, seconds,
		fmt.Sprintf("must be in the range [%d, %d]", hour, longest))
	if len(spec.StubPKCS10Request) == 0 {
		at.invalid(omitted, "exactly one of (stubPKCS10Request) or (pkixPublicKey, proofOfPossession) must be set")
	} else if _, err := x509.ParseCertificateRequest(spec.StubPKCS10Request); err != nil {
		at.child("stubPKCS10Request").invalid(omitted, "must be a valid PKCS#10 CSR")
	}
}
