package builtin

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/pki"
)

// nodePrefix starts the user name of every kubelet.
const nodePrefix = "system:node:"

const (
	// longestCertificate is kube-controller-manager's default --cluster-signing-duration.
	longestCertificate = 365 * 24 * time.Hour
	// A certificate starts a little in the past, because the clocks of a cluster's machines differ.
	certificateBackdate = 5 * time.Minute
)

type signingRequest = certificatesv1.CertificateSigningRequest

// signers holds the control plane's own signers. Each returns the reason why it refuses a request, or nil.
// A request for any other signer waits for a controller that someone has installed.
var signers = map[string]func(*x509.CertificateRequest, []certificatesv1.KeyUsage) error{
	certificatesv1.KubeAPIServerClientSignerName:        checkClientRequest,
	certificatesv1.KubeAPIServerClientKubeletSignerName: checkKubeletClientRequest,
	certificatesv1.KubeletServingSignerName:             checkKubeletServingRequest,
}

func certificateSigner() *loop.Controller {
	return &loop.Controller{Name: "csrsigning", Reconcile: signRequest, For: object.ResourceOf[signingRequest]()}
}

// signRequest issues the certificate of a request that has been approved. It follows signer.handle.
func signRequest(c *loop.Context, key loop.Key) (loop.Result, error) {
	request := object.Get[signingRequest](c, "", key.Name)
	if request == nil || len(request.Status.Certificate) > 0 || signers[request.Spec.SignerName] == nil {
		return done, nil
	}
	if signingCondition(request, certificatesv1.CertificateApproved) == nil ||
		signingCondition(request, certificatesv1.CertificateFailed) != nil {
		return done, nil
	}
	parsed, err := pki.ParseRequest(request.Spec.Request)
	if err != nil {
		return done, err
	}

	next := request.DeepCopy()
	if refusal := signers[request.Spec.SignerName](parsed, request.Spec.Usages); refusal != nil {
		next.Status.Conditions = append(next.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
			Type:    certificatesv1.CertificateFailed,
			Status:  corev1.ConditionTrue,
			Reason:  "SignerValidationFailure",
			Message: refusal.Error(),
		})
		return done, c.UpdateStatus(request, next)
	}
	authority, err := rootAuthority()
	if err != nil {
		return done, err
	}
	next.Status.Certificate, err = authority.Sign(c.Chance(), parsed, certificateTerms(request.Spec, c.Now()))
	if err != nil {
		return done, err
	}
	return done, c.UpdateStatus(request, next)
}

// certificateTerms returns the validity and the usages of a certificate. It follows PermissiveSigningPolicy.
func certificateTerms(spec certificatesv1.CertificateSigningRequestSpec, now time.Time) x509.Certificate {
	lifetime := longestCertificate
	if spec.ExpirationSeconds != nil {
		lifetime = min(lifetime, seconds(*spec.ExpirationSeconds))
	}
	if lifetime >= 8*time.Hour {
		lifetime -= certificateBackdate // A short certificate does not pay for the minutes in the past.
	}
	terms := x509.Certificate{NotBefore: now.Add(-certificateBackdate), NotAfter: now.Add(lifetime)}
	for _, usage := range spec.Usages {
		switch usage {
		case certificatesv1.UsageDigitalSignature:
			terms.KeyUsage |= x509.KeyUsageDigitalSignature
		case certificatesv1.UsageKeyEncipherment:
			terms.KeyUsage |= x509.KeyUsageKeyEncipherment
		case certificatesv1.UsageClientAuth:
			terms.ExtKeyUsage = append(terms.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
		case certificatesv1.UsageServerAuth:
			terms.ExtKeyUsage = append(terms.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
		default: // The signers refuse every other usage.
		}
	}
	return terms
}

// checkClientRequest follows validAPIServerClientUsages.
func checkClientRequest(_ *x509.CertificateRequest, usages []certificatesv1.KeyUsage) error {
	allowed := usualUsages(certificatesv1.UsageClientAuth)
	for _, usage := range usages {
		if !allowed.Has(usage) {
			return fmt.Errorf("invalid usage for client certificate: %s", usage)
		}
	}
	if !slices.Contains(usages, certificatesv1.UsageClientAuth) {
		return errors.New("missing required usage for client certificate: client auth")
	}
	return nil
}

// checkKubeletClientRequest follows ValidateKubeletClientCSR.
func checkKubeletClientRequest(request *x509.CertificateRequest, usages []certificatesv1.KeyUsage) error {
	var addresses error
	if len(request.DNSNames) > 0 {
		addresses = errors.New("DNS subjectAltNames are not allowed")
	} else if len(request.IPAddresses) > 0 {
		addresses = errors.New("IP subjectAltNames are not allowed")
	}
	return checkKubeletRequest(request, addresses, usages, certificatesv1.UsageClientAuth)
}

// checkKubeletServingRequest follows ValidateKubeletServingCSR.
func checkKubeletServingRequest(request *x509.CertificateRequest, usages []certificatesv1.KeyUsage) error {
	var addresses error
	if len(request.DNSNames)+len(request.IPAddresses) == 0 {
		addresses = errors.New("DNS or IP subjectAltName is required")
	}
	return checkKubeletRequest(request, addresses, usages, certificatesv1.UsageServerAuth)
}

// checkKubeletRequest returns a request's first problem. The argument addresses is the problem with its addresses.
func checkKubeletRequest(
	request *x509.CertificateRequest, addresses error,
	usages []certificatesv1.KeyUsage, purpose certificatesv1.KeyUsage,
) error {
	switch asked := sets.New(usages...).Insert(certificatesv1.UsageKeyEncipherment); {
	case !slices.Equal(request.Subject.Organization, []string{user.NodesGroup}):
		return errors.New("subject organization is not system:nodes")
	case addresses != nil:
		return addresses
	case len(request.EmailAddresses) > 0:
		return errors.New("Email subjectAltNames are not allowed") //nolint:staticcheck // It is upstream's message.
	case len(request.URIs) > 0:
		return errors.New("URI subjectAltNames are not allowed")
	case !strings.HasPrefix(request.Subject.CommonName, nodePrefix):
		return fmt.Errorf("subject common name does not begin with %s", nodePrefix)
	case !asked.Equal(usualUsages(purpose)):
		return fmt.Errorf("usages did not match %v", sets.List(usualUsages(purpose)))
	}
	return nil
}

func usualUsages(purpose certificatesv1.KeyUsage) sets.Set[certificatesv1.KeyUsage] {
	return sets.New(purpose, certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment)
}

func certificateCleaner() *loop.Controller {
	return &loop.Controller{Name: "csrcleaner", Reconcile: cleanRequest, For: object.ResourceOf[signingRequest]()}
}

// cleanRequest deletes a request an hour after it was settled, or after it has waited for a day.
// It follows CSRCleanerController.handle, which looks only once an hour.
func cleanRequest(c *loop.Context, key loop.Key) (loop.Result, error) {
	request := object.Get[signingRequest](c, "", key.Name)
	if request == nil {
		return done, nil
	}
	deadline := request.CreationTimestamp.Add(24 * time.Hour)
	if approved := signingCondition(request, certificatesv1.CertificateApproved); approved != nil {
		deadline = approved.LastUpdateTime.Add(24 * time.Hour)
		if len(request.Status.Certificate) > 0 {
			deadline = approved.LastUpdateTime.Add(time.Hour)
		}
	}
	refused := signingCondition(request, certificatesv1.CertificateDenied, certificatesv1.CertificateFailed)
	if refused != nil {
		deadline = refused.LastUpdateTime.Add(time.Hour)
	}
	if wait := deadline.Sub(c.Now()); wait > 0 {
		return loop.Result{RequeueAfter: wait}, nil
	}
	return done, c.Delete(request)
}

// signingCondition returns a request's first condition that has one of the types, or nil.
func signingCondition(
	request *signingRequest, types ...certificatesv1.RequestConditionType,
) *certificatesv1.CertificateSigningRequestCondition {
	for _, condition := range request.Status.Conditions {
		if slices.Contains(types, condition.Type) {
			return &condition
		}
	}
	return nil
}
