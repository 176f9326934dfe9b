package scheduler

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"

	"oplab/internal/cluster/object"
)

// UnboundClaim is a claim that has waited for its first pod, and the way to bind it on the chosen node.
type UnboundClaim struct {
	Claim *corev1.PersistentVolumeClaim
	// Volume is an existing volume that suits the claim. If it is nil, a provisioner must create a volume.
	Volume *corev1.PersistentVolume
}

// podClaims holds a pod's claims. It follows the VolumeBinding and VolumeRestrictions plugins.
type podClaims struct {
	cluster   object.Reader
	namespace string
	// unbound is sorted by size, because the smallest claim chooses its volume first.
	bound, unbound []*corev1.PersistentVolumeClaim
	// exclusive names the claims with the access mode ReadWriteOncePod, and rivals counts the pods that use them.
	exclusive []string
	rivals    int
}

// claimsOf returns a pod's claims. If a claim keeps the pod off every node, obstacle says why.
func claimsOf(cluster object.Reader, pod *corev1.Pod) (claims *podClaims, obstacle string) {
	if obstacle := ephemeralObstacle(cluster, pod); obstacle != "" {
		return nil, obstacle
	}
	claims = &podClaims{cluster: cluster, namespace: pod.Namespace}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(ClaimNames(pod)))) {
		claim := object.Get[corev1.PersistentVolumeClaim](cluster, pod.Namespace, name)
		switch {
		case claim == nil:
			return nil, fmt.Sprintf("persistentvolumeclaim %q not found", name)
		case claim.Status.Phase == corev1.ClaimLost:
			const format = "persistentvolumeclaim %q bound to non-existent persistentvolume %q"
			return nil, fmt.Sprintf(format, name, claim.Spec.VolumeName)
		case claim.DeletionTimestamp != nil:
			return nil, fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		case claim.Status.Phase == corev1.ClaimBound:
			claims.bound = append(claims.bound, claim)
		case claim.Spec.VolumeName == "" && WaitsForConsumer(ClassOf(cluster, claim)):
			claims.unbound = append(claims.unbound, claim)
		default:
			obstacle = "pod has unbound immediate PersistentVolumeClaims"
		}
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			claims.exclusive = append(claims.exclusive, name)
		}
	}
	slices.SortStableFunc(claims.unbound, func(a, b *corev1.PersistentVolumeClaim) int {
		return a.Spec.Resources.Requests.Storage().Cmp(*b.Spec.Resources.Requests.Storage())
	})
	return claims, obstacle
}

// ephemeralObstacle returns why the claim of one of a pod's ephemeral volumes cannot be used, or "".
func ephemeralObstacle(cluster object.Reader, pod *corev1.Pod) string {
	for _, v := range pod.Spec.Volumes {
		if v.Ephemeral == nil {
			continue
		}
		name := ephemeral.VolumeClaimName(pod, &v)
		claim := object.Get[corev1.PersistentVolumeClaim](cluster, pod.Namespace, name)
		if claim == nil {
			return fmt.Sprintf("waiting for ephemeral volume controller to create the persistentvolumeclaim %q", name)
		}
		if err := ephemeral.VolumeIsForPod(pod, claim); err != nil {
			return err.Error()
		}
	}
	return ""
}

// ClassOf returns a claim's StorageClass, or nil.
func ClassOf(cluster object.Reader, claim *corev1.PersistentVolumeClaim) *storagev1.StorageClass {
	return object.Get[storagev1.StorageClass](cluster, "", volume.GetPersistentVolumeClaimClass(claim))
}

// WaitsForConsumer reports whether the claims of a class stay unbound until the scheduler has chosen a node.
func WaitsForConsumer(class *storagev1.StorageClass) bool {
	return class != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

func (p *podClaims) count(other *Pod, change int) {
	for _, name := range p.exclusive {
		if other.Uses(p.namespace, name) {
			p.rivals += change
		}
	}
}

// filterVolumes follows FindPodVolumes.
func filterVolumes(c *cycle, n *node) rejection {
	if c.claims.rivals > 0 {
		return rejected("node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode " +
			"already in-use by another pod")
	}
	r := rejection{final: true}
	isElsewhere := func(claim *corev1.PersistentVolumeClaim) bool {
		pv := object.Get[corev1.PersistentVolume](c.cluster, "", claim.Spec.VolumeName)
		return pv != nil && volume.CheckNodeAffinity(pv, n.Labels) != nil
	}
	if slices.ContainsFunc(c.claims.bound, isElsewhere) {
		r.reasons = append(r.reasons, "node(s) didn't match PersistentVolume's node affinity")
	}
	if _, possible := c.claims.plan(n.Node); !possible {
		r.reasons = append(r.reasons, "node(s) didn't find available persistent volumes to bind")
	}
	return r
}

// plan finds an existing volume or a provisioner for each unbound claim. It reports false if a claim has neither.
func (p *podClaims) plan(node *corev1.Node) (plan []UnboundClaim, possible bool) {
	if len(p.unbound) == 0 {
		return nil, true
	}
	volumes := object.List[corev1.PersistentVolume](p.cluster, "")
	taken := map[string]*corev1.PersistentVolume{}
	for _, claim := range p.unbound {
		var match *corev1.PersistentVolume
		switch selected := claim.Annotations[volume.AnnSelectedNode]; selected {
		case "":
			match, _ = volume.FindMatchingVolume(claim, volumes, node, taken, true, true) // An error is no match.
		case node.Name: // The provisioner has been asked already.
		default:
			return nil, false
		}
		if match != nil {
			taken[match.Name] = match
		} else if !canProvision(ClassOf(p.cluster, claim), node) {
			return nil, false
		}
		plan = append(plan, UnboundClaim{Claim: claim, Volume: match})
	}
	return plan, true
}

// canProvision follows checkVolumeProvisions.
func canProvision(class *storagev1.StorageClass, node *corev1.Node) bool {
	excludes := func(r corev1.TopologySelectorLabelRequirement) bool {
		value, found := node.Labels[r.Key]
		return !found || !slices.Contains(r.Values, value)
	}
	allows := func(t corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(t.MatchLabelExpressions, excludes)
	}
	allowed := len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, allows)
	return allowed && class.Provisioner != volume.NotSupportedProvisioner
}
