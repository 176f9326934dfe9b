package admit

import (
	"fmt"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/pki"
)

// checkCertificates follows the plugins CertificateApproval, CertificateSigning, CertificateSubjectRestriction and
// ClusterTrustBundleAttest. To act for a signer, a user needs a permission that names the signer.
func checkCertificates(backend *registry.Backend, a admission.Attributes) error {
	var refusal error
	switch obj := a.GetObject().(type) {
	case *certificatesv1.CertificateSigningRequest:
		refusal = checkSigningRequest(backend, a, obj)
	case *certificatesv1.ClusterTrustBundle:
		if signer := obj.Spec.SignerName; signer != "" && !mayActFor(backend, a, "attest", signer) {
			refusal = fmt.Errorf("user not permitted to attest for signerName %q", signer)
		}
	}
	if refusal != nil {
		return admission.NewForbidden(a, refusal)
	}
	return nil
}

func checkSigningRequest(
	backend *registry.Backend, a admission.Attributes, request *certificatesv1.CertificateSigningRequest,
) error {
	signer := request.Spec.SignerName
	switch a.GetSubresource() {
	case "approval":
		if !mayActFor(backend, a, "approve", signer) {
			return fmt.Errorf("user not permitted to approve requests with signerName %q", signer)
		}
	case "status":
		old := a.GetOldObject().(*certificatesv1.CertificateSigningRequest)
		if !equality.Semantic.DeepEqual(request.Status, old.Status) && !mayActFor(backend, a, "sign", signer) {
			return fmt.Errorf("user not permitted to sign requests with signerName %q", signer)
		}
	default:
		parsed, err := pki.ParseRequest(request.Spec.Request)
		privileged := err == nil && slices.Contains(parsed.Subject.Organization, user.SystemPrivilegedGroup)
		if privileged && signer == certificatesv1.KubeAPIServerClientSignerName {
			return fmt.Errorf("use of %s signer with system:masters group is not allowed", signer)
		}
	}
	return nil
}

// mayActFor reports whether the user may use a verb on a signer, or on every signer of its domain.
func mayActFor(backend *registry.Backend, a admission.Attributes, verb, signer string) bool {
	domain, _, _ := strings.Cut(signer, "/")
	return slices.ContainsFunc([]string{signer, domain + "/*"}, func(name string) bool {
		return rbac.Permits(backend.Tree, authorizer.AttributesRecord{
			User: a.GetUserInfo(), Verb: verb, ResourceRequest: true,
			APIGroup: certificatesv1.GroupName, Resource: "signers", Name: name,
		})
	})
}
