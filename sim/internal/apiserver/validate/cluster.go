package validate

import (
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const unqualifiedFinalizer = "name is neither a standard finalizer name nor is it fully qualified"

// Finalizers checks the finalizer names of a built-in kind. For a custom resource, a bad name is only a warning.
func Finalizers(f Field, names []string) {
	for i, name := range names {
		f.child("metadata", "finalizers").index(i).invalidIf(!isQualifiedFinalizer(name), name, unqualifiedFinalizer)
	}
}

func isQualifiedFinalizer(name string) bool {
	return strings.Contains(name, "/") || name == string(corev1.FinalizerKubernetes) ||
		name == metav1.FinalizerOrphanDependents || name == metav1.FinalizerDeleteDependents
}

// Namespace follows ValidateNamespace.
func Namespace(f Field, namespace, _ *corev1.Namespace) {
	for _, name := range namespace.Spec.Finalizers {
		f.child("spec", "finalizers").is(qualifiedName, string(name))
		f.child("spec", "finalizers").invalidIf(!isQualifiedFinalizer(string(name)), name, unqualifiedFinalizer)
	}
}

// Node follows ValidateNode and its update.
func Node(f Field, node, old *corev1.Node) {
	seen := sets.New[corev1.Taint]()
	for i, taint := range node.Spec.Taints {
		at := f.child("metadata", "taints").index(i)
		at.child("key").is(qualifiedName, taint.Key)
		at.child("value").is(labelValue, taint.Value)
		if at.child("effect").need(taint.Effect != "") {
			at.child("effect").taintEffect(taint.Effect)
		}
		pair := corev1.Taint{Key: taint.Key, Effect: taint.Effect}
		if seen.Has(pair) {
			repeated := field.Duplicate(at.path, unversioned(taint))
			repeated.Detail = "taints must be unique by key and effect pair"
			f.add(repeated)
		}
		seen.Insert(pair)
	}
	NodeStatus(f, node, old)
	for i, block := range node.Spec.PodCIDRs {
		f.child("spec", "podCIDRs").index(i).cidr(block)
	}
	if old != nil {
		cidrChanged := old.Spec.PodCIDR != "" && node.Spec.PodCIDR != old.Spec.PodCIDR
		f.child("spec", "podCIDRs").forbiddenIf(cidrChanged,
			`node updates may not change podCIDR except from "" to valid`)
		providerChanged := old.Spec.ProviderID != "" && node.Spec.ProviderID != old.Spec.ProviderID
		f.child("spec", "providerID").forbiddenIf(providerChanged,
			`node updates may not change providerID except from "" to valid`)
	}
}

// Lease follows ValidateLease.
func Lease(f Field, lease, _ *coordinationv1.Lease) {
	seconds := ptr.Deref(lease.Spec.LeaseDurationSeconds, 1)
	f.child("spec", "leaseDurationSeconds").invalidIf(seconds <= 0, seconds, "must be greater than 0")
	nonNegative(f.child("spec", "leaseTransitions"), lease.Spec.LeaseTransitions)
}

// Budget follows ValidatePodDisruptionBudget.
func Budget(f Field, budget, _ *policyv1.PodDisruptionBudget) {
	at, spec := f.child("spec"), budget.Spec
	at.invalidIf(spec.MinAvailable != nil && spec.MaxUnavailable != nil, unversioned(spec),
		"minAvailable and maxUnavailable cannot be both set")
	at.child("minAvailable").countOrPercent(spec.MinAvailable)
	at.child("minAvailable").atMost100Percent(spec.MinAvailable)
	at.child("maxUnavailable").countOrPercent(spec.MaxUnavailable)
	at.child("maxUnavailable").atMost100Percent(spec.MaxUnavailable)
	at.child("selector").selector(spec.Selector)
	nilOrOneOf(at.child("unhealthyPodEvictionPolicy"), spec.UnhealthyPodEvictionPolicy, policyv1.AlwaysAllow,
		policyv1.IfHealthyBudget)
}
