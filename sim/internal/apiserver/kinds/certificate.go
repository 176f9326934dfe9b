package kinds

import (
	"cmp"
	"context"
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/util/certificate/csr"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

type (
	signingRequest   = certificatesv1.CertificateSigningRequest
	signingCondition = certificatesv1.CertificateSigningRequestCondition
	podCertificate   = certificatesv1.PodCertificateRequest
)

var signingRequests = kind[signingRequest]{
	clusterScoped: true, shortNames: []string{"csr"}, validName: pathSegment, keepsSpec: true,
	prepare: recordRequester, validate: validate.SigningRequest,
	prepareStatus: stampConditions, validateStatus: validate.SigningRequestStatus,
	selectable: func(r *signingRequest) fields.Set { return fields.Set{"spec.signerName": r.Spec.SignerName} },
	columns: []column[signingRequest]{
		age[signingRequest](),
		col("SignerName", func(r *signingRequest) any { return r.Spec.SignerName }),
		col("Requestor", func(r *signingRequest) any { return r.Spec.Username }),
		col("RequestedDuration", func(r *signingRequest) any {
			if r.Spec.ExpirationSeconds == nil {
				return "<none>"
			}
			return duration.HumanDuration(csr.ExpirationSecondsToDuration(*r.Spec.ExpirationSeconds))
		}),
		col("Condition", signingProgress),
	},
	extend: func(b *builder) {
		approval := statusStrategy[signingRequest]{b.rest.UpdateStrategy.(strategy[signingRequest])}
		approval.kind.validateStatus = validate.SigningRequestApproval
		approval.kind.prepareStatus = func(ctx context.Context, r, old *signingRequest) {
			r.Status.Certificate = old.Status.Certificate
			stampConditions(ctx, r, old)
		}
		b.subresource("approval", b.resource.GroupVersionKind(), b.rest.Part(approval), registry.PartVerbs...)
	},
}

// recordRequester writes the caller's identity into a new request.
func recordRequester(ctx context.Context, r, old *signingRequest) {
	if old != nil {
		return
	}
	caller, _ := request.UserFrom(ctx)
	r.Spec.Username = caller.GetName()
	r.Spec.UID = caller.GetUID()
	r.Spec.Groups = caller.GetGroups()
	r.Spec.Extra = map[string]certificatesv1.ExtraValue{}
	for key, values := range caller.GetExtra() {
		r.Spec.Extra[key] = values
	}
}

// stampConditions follows populateConditionTimestamps.
func stampConditions(ctx context.Context, r, old *signingRequest) {
	before := map[certificatesv1.RequestConditionType]signingCondition{}
	for _, condition := range old.Status.Conditions {
		before[condition.Type] = condition
	}
	for i := range r.Status.Conditions {
		condition := &r.Status.Conditions[i]
		if was := before[condition.Type]; was.Status == condition.Status {
			orDefault(&condition.LastTransitionTime, was.LastTransitionTime)
		}
		orDefault(&condition.LastTransitionTime, now(ctx))
		orDefault(&condition.LastUpdateTime, now(ctx))
	}
}

func signingProgress(r *signingRequest) any {
	has := func(kind certificatesv1.RequestConditionType) bool {
		return slices.ContainsFunc(r.Status.Conditions, func(c signingCondition) bool { return c.Type == kind })
	}
	text := "Pending"
	if has(certificatesv1.CertificateDenied) {
		text = "Denied"
	} else if has(certificatesv1.CertificateApproved) {
		text = "Approved"
	}
	if has(certificatesv1.CertificateFailed) {
		text += ",Failed"
	}
	if len(r.Status.Certificate) > 0 {
		text += ",Issued"
	}
	return text
}

var trustBundles = kind[certificatesv1.ClusterTrustBundle]{
	clusterScoped: true, needsVersion: true, validName: pathSegment, validate: validate.TrustBundle,
	selectable: func(b *certificatesv1.ClusterTrustBundle) fields.Set {
		return fields.Set{"spec.signerName": b.Spec.SignerName}
	},
	columns: []column[certificatesv1.ClusterTrustBundle]{
		col("SignerName", func(b *certificatesv1.ClusterTrustBundle) any {
			return cmp.Or(b.Spec.SignerName, "<none>")
		}),
	},
}

var podCertificates = kind[podCertificate]{
	needsVersion: true, validate: validate.PodCertificateRequest,
	defaults: func(r *podCertificate) { orDefault(&r.Spec.MaxExpirationSeconds, new(int32(24*60*60))) },
	selectable: func(r *podCertificate) fields.Set {
		return fields.Set{
			"spec.signerName": r.Spec.SignerName,
			"spec.podName":    r.Spec.PodName,
			"spec.nodeName":   string(r.Spec.NodeName),
		}
	},
	columns: []column[podCertificate]{
		col("PodName", func(r *podCertificate) any { return r.Spec.PodName }),
		col("ServiceAccountName", func(r *podCertificate) any { return r.Spec.ServiceAccountName }),
		col("NodeName", func(r *podCertificate) any { return string(r.Spec.NodeName) }),
		col("SignerName", func(r *podCertificate) any { return r.Spec.SignerName }),
		col("State", func(r *podCertificate) any {
			return lastTrue(r.Status.Conditions, "Pending", "Issued", "Denied", "Failed")
		}),
		wide("UnverifiedUserAnnotations", func(r *podCertificate) any {
			return labels.FormatLabels(r.Spec.UnverifiedUserAnnotations)
		}),
	},
}
