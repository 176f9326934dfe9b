package validate

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"oplab/sim/internal/pki"
)

// maxRequestBytes is the lab's own limit on a certificate request, because the time to check its signature grows
// with the square of the key's size. A request with an RSA key of 8192 bits has 3 KiB.
const maxRequestBytes = 16 << 10

var keyUsages = []certificatesv1.KeyUsage{
	"any", "cert sign", "client auth", "code signing", "content commitment", "crl sign", "data encipherment",
	"decipher only", "digital signature", "email protection", "encipher only", "ipsec end system", "ipsec tunnel",
	"ipsec user", "key agreement", "key encipherment", "microsoft sgc", "netscape sgc", "ocsp signing", "s/mime",
	"server auth", "signing", "timestamping",
}

// decisions are the types of condition that only the approval subresource may add.
var decisions = []certificatesv1.RequestConditionType{
	certificatesv1.CertificateApproved,
	certificatesv1.CertificateDenied,
}

// outcomes are the types of condition that are always true, and are never removed.
var outcomes = append(slices.Clone(decisions), certificatesv1.CertificateFailed)

// SigningRequest follows validateCertificateSigningRequest.
func SigningRequest(f Field, request, _ *certificatesv1.CertificateSigningRequest) {
	at, spec := f.child("spec"), &request.Spec
	if at.child("request").atMost(maxRequestBytes, len(spec.Request)) {
		if _, err := pki.ParseRequest(spec.Request); err != nil {
			at.child("request").invalid(spec.Request, err.Error())
		}
	}
	at.child("usages").need(len(spec.Usages) > 0)
	for i, usage := range spec.Usages {
		oneOf(at.child("usages").index(i), usage, keyUsages...)
	}
	seen := sets.New[certificatesv1.KeyUsage]()
	for i, usage := range spec.Usages {
		unique(at.child("usages").index(i), seen, usage)
	}
	at.child("signerName").invalidIf(spec.SignerName == "kubernetes.io/legacy-unknown", spec.SignerName,
		"the legacy signerName is not allowed via this API version")
	signerName(at.child("signerName"), spec.SignerName)
	if seconds := spec.ExpirationSeconds; seconds != nil {
		at.child("expirationSeconds").invalidIf(*seconds < 600, *seconds,
			"may not specify a duration less than 600 seconds (10 minutes)")
	}
}

// signerName follows ValidateSignerName.
func signerName(f Field, name string) {
	if !f.need(name != "") {
		return
	}
	if strings.Count(name, "/") != 1 {
		f.invalid(name, "must be a fully qualified domain and path of the form 'example.com/signer-name'")
		return
	}
	eachLabel := func(rule format, text string) {
		for label := range strings.SplitSeq(text, ".") {
			if messages := rule(label); len(messages) > 0 {
				f.invalid(text, fmt.Sprintf("validating label %q: %s", label, messages[0]))
				return
			}
		}
	}
	domain, path, _ := strings.Cut(name, "/")
	eachLabel(dnsLabel, domain)
	f.invalidIf(!strings.Contains(domain, "."), domain,
		"should be a domain with at least two segments separated by dots")
	eachLabel(dnsSubdomain, path)
}

// SigningRequestApproval follows ValidateCertificateSigningRequestApprovalUpdate.
func SigningRequestApproval(f Field, request, old *certificatesv1.CertificateSigningRequest) {
	at := f.child("status", "conditions")
	seen := sets.New[certificatesv1.RequestConditionType]()
	for i, condition := range request.Status.Conditions {
		at.index(i).child("type").need(condition.Type != "")
		switch status := at.index(i).child("status"); {
		case !status.need(condition.Status != ""):
		case slices.Contains(outcomes, condition.Type):
			oneOf(status, condition.Status, corev1.ConditionTrue)
		default:
			oneOf(status, condition.Status, corev1.ConditionFalse, corev1.ConditionTrue, corev1.ConditionUnknown)
		}
		if unique(at.index(i).child("type"), seen, condition.Type) && slices.Contains(decisions, condition.Type) {
			at.invalidIf(seen.HasAll(decisions...), condition.Type,
				"Approved and Denied conditions are mutually exclusive")
		}
	}
	for _, kind := range outcomes {
		at.forbiddenIf(hasCondition(old, kind) && !seen.Has(kind),
			fmt.Sprintf("updates may not remove a condition of type %q", kind))
	}
}

// SigningRequestStatus follows ValidateCertificateSigningRequestStatusUpdate.
func SigningRequestStatus(f Field, request, old *certificatesv1.CertificateSigningRequest) {
	SigningRequestApproval(f, request, old)
	for _, kind := range decisions {
		f.child("status", "conditions").forbiddenIf(hasCondition(request, kind) && !hasCondition(old, kind),
			fmt.Sprintf("updates may not add a condition of type %q", kind))
	}
	at, issued := f.child("status", "certificate"), request.Status.Certificate
	if bytes.Equal(issued, old.Status.Certificate) {
		return
	}
	if err := checkCertificates(issued); err != nil {
		at.invalid("<certificate data>", err.Error())
	}
	at.forbiddenIf(len(old.Status.Certificate) > 0, "updates may not modify existing certificate content")
}

func hasCondition(request *certificatesv1.CertificateSigningRequest, kind certificatesv1.RequestConditionType) bool {
	isKind := func(c certificatesv1.CertificateSigningRequestCondition) bool { return c.Type == kind }
	return slices.ContainsFunc(request.Status.Conditions, isKind)
}

func checkCertificates(text []byte) error {
	blocks := pemBlocks(text)
	if len(text) > 0 && len(blocks) == 0 {
		return errors.New("must contain at least one CERTIFICATE PEM block")
	}
	for _, block := range blocks {
		if block.Type != "CERTIFICATE" {
			return fmt.Errorf("only CERTIFICATE PEM blocks are allowed, found %q", block.Type)
		}
		if _, err := x509.ParseCertificates(block.Bytes); err != nil {
			return err
		}
	}
	return nil
}

func pemBlocks(text []byte) (blocks []*pem.Block) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return blocks
}
