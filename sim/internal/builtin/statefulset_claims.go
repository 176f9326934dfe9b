package builtin

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

const deleteClaims = appsv1.DeletePersistentVolumeClaimRetentionPolicyType

func claimName(template corev1.PersistentVolumeClaim, pod *corev1.Pod) string {
	return template.Name + "-" + pod.Name
}

// addClaimVolumes gives a new pod a volume for each of the set's claim templates. It follows updateStorage.
func (p *statefulPass) addClaimVolumes(pod *corev1.Pod) {
	for _, template := range p.set.Spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(template, pod)},
		}
		others := filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != template.Name })
		pod.Spec.Volumes = slices.Insert(others, 0, corev1.Volume{Name: template.Name, VolumeSource: source})
	}
}

// createClaims creates the claims of a pod that are missing. It follows createPersistentVolumeClaims.
func (p *statefulPass) createClaims(pod *corev1.Pod) error {
	set := p.set
	for _, template := range set.Spec.VolumeClaimTemplates {
		name := claimName(template, pod)
		if p.c.Get(object.ResourceOf[corev1.PersistentVolumeClaim](), set.Namespace, name) != nil {
			continue
		}
		err := p.c.Create(&corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace:       set.Namespace,
			Name:            name,
			Labels:          labels.Merge(template.Labels, set.Spec.Selector.MatchLabels),
			Annotations:     template.Annotations,
			OwnerReferences: p.claimOwners(pod),
		}})
		if err != nil {
			p.c.Warn(set, "FailedCreate",
				"create Claim %s for Pod %s in StatefulSet %s failed error: %v", name, pod.Name, set.Name, err)
			return err
		}
		p.c.Event(set, "SuccessfulCreate", "create Claim %s Pod %s in StatefulSet %s success", name, pod.Name, set.Name)
	}
	return nil
}

// claimOwners returns the owner that the retention policy gives to a pod's claims. The garbage collector deletes the
// claims after that owner is gone.
func (p *statefulPass) claimOwners(pod *corev1.Pod) []metav1.OwnerReference {
	switch policy := p.set.Spec.PersistentVolumeClaimRetentionPolicy; {
	case policy.WhenScaled == deleteClaims && p.isCondemned(pod):
		return loop.ControlledBy(pod)
	case policy.WhenDeleted == deleteClaims:
		return loop.ControlledBy(p.set)
	}
	return nil
}

// applyRetentionPolicy corrects the owners of a pod's claims. It leaves a claim alone if something else controls it.
// It follows UpdatePodClaimForRetentionPolicy.
func (p *statefulPass) applyRetentionPolicy(pod *corev1.Pod) error {
	isOurs := func(ref metav1.OwnerReference) bool { return ref.UID == p.set.UID || ref.UID == pod.UID }
	for _, template := range p.set.Spec.VolumeClaimTemplates {
		claim := p.c.Get(object.ResourceOf[corev1.PersistentVolumeClaim](), pod.Namespace, claimName(template, pod))
		if claim == nil || claim.Controller() != nil && !isOurs(*claim.Controller()) {
			continue
		}
		owners := append(slices.DeleteFunc(slices.Clone(claim.Owners), isOurs), p.claimOwners(pod)...)
		if slices.EqualFunc(owners, claim.Owners, func(a, b metav1.OwnerReference) bool { return a.UID == b.UID }) {
			continue
		}
		next := object.As[corev1.PersistentVolumeClaim](claim).DeepCopy()
		next.OwnerReferences = owners
		if err := p.c.Update(next); err != nil {
			return err
		}
	}
	return nil
}
