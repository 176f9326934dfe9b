package builtin

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// localProvisioner creates volumes that are folders on one node, as in a cluster that the tool kind creates.
const localProvisioner = "rancher.io/local-path"

func claimBinder() *loop.Controller {
	pending := func(cluster object.Reader, _ *object.Object) []loop.Key {
		return loop.KeysOf(cluster, "", func(claim *corev1.PersistentVolumeClaim) bool {
			return claim.Status.Phase == corev1.ClaimPending
		})
	}
	return &loop.Controller{
		Name:      "claim-binder",
		Component: "persistentvolume-controller",
		Reconcile: bindClaim,
		For:       object.ResourceOf[corev1.PersistentVolumeClaim](),
		Watches: []loop.Watch{
			loop.Watching[corev1.PersistentVolume](pending),
			loop.Watching[storagev1.StorageClass](pending),
		},
	}
}

// bindClaim finds or provisions a volume for a claim. It follows syncUnboundClaim.
func bindClaim(c *loop.Context, key loop.Key) (loop.Result, error) {
	claim := object.Get[corev1.PersistentVolumeClaim](c, key.Namespace, key.Name)
	if claim == nil || claim.DeletionTimestamp != nil || claim.Status.Phase != corev1.ClaimPending {
		return done, nil
	}
	class, node := classOf(c, claim), claim.Annotations[volume.AnnSelectedNode]
	if waitsForConsumer(class) && node == "" && claim.Spec.VolumeName == "" {
		c.Event(claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
		return done, nil
	}
	candidates := filter(object.List[corev1.PersistentVolume](c, ""), func(pv *corev1.PersistentVolume) bool {
		return (claim.Spec.VolumeName == "" || claim.Spec.VolumeName == pv.Name) && volume.CheckAccessModes(claim, pv)
	})
	pv, err := volume.FindMatchingVolume(claim, candidates, object.Get[corev1.Node](c, "", node), nil, false, true)
	switch name := volume.GetPersistentVolumeClaimClass(claim); {
	case err != nil:
		return done, err
	case pv != nil:
		return done, bind(c, claim.DeepCopy(), pv)
	case name == "":
		c.Event(claim, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
	case class == nil:
		c.Warn(claim, "ProvisioningFailed", "storageclass.storage.k8s.io %q not found", name)
	case class.Provisioner == localProvisioner && node != "":
		return done, provision(c, claim, class, node) // The new volume triggers another pass, which binds it.
	}
	return done, nil
}

func provision(c *loop.Context, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass, node string) error {
	name := "pvc-" + string(claim.UID)
	onNode := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
	}}
	err := c.Create(&corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Annotations: map[string]string{volume.AnnDynamicallyProvisioned: class.Provisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      claim.Spec.Resources.Requests,
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			ClaimRef:                      claimReference(claim),
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{
				Path: fmt.Sprintf("/var/local-path-provisioner/%s_%s_%s", name, claim.Namespace, claim.Name),
			}},
			NodeAffinity: &corev1.VolumeNodeAffinity{
				Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{onNode}},
			},
		},
	})
	if err == nil {
		c.Event(claim, "ProvisioningSucceeded", "Successfully provisioned volume %s", name)
	}
	return err
}

func claimReference(claim *corev1.PersistentVolumeClaim) *corev1.ObjectReference {
	return &corev1.ObjectReference{
		APIVersion: "v1",
		Kind:       "PersistentVolumeClaim",
		Namespace:  claim.Namespace,
		Name:       claim.Name,
		UID:        claim.UID,
	}
}

// bind makes a claim and a volume refer to each other. It changes claim, so claim must be a copy.
func bind(c *loop.Context, claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) error {
	if !volume.IsVolumeBoundToClaim(pv, claim) || pv.Spec.ClaimRef.UID == "" {
		pv = pv.DeepCopy()
		if pv.Spec.ClaimRef == nil {
			metav1.SetMetaDataAnnotation(&pv.ObjectMeta, volume.AnnBoundByController, "yes")
		}
		pv.Spec.ClaimRef = claimReference(claim)
		if err := c.Update(pv); err != nil {
			return err
		}
	}
	if claim.Spec.VolumeName == "" {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBoundByController, "yes")
	}
	claim.Spec.VolumeName = pv.Name
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnBindCompleted, "yes")
	if err := c.Update(claim); err != nil {
		return err
	}
	claim.Status = corev1.PersistentVolumeClaimStatus{
		Phase:       corev1.ClaimBound,
		AccessModes: pv.Spec.AccessModes,
		Capacity:    pv.Spec.Capacity,
	}
	return c.Update(claim, "status")
}

func volumeReclaimer() *loop.Controller {
	volumeOfClaim := func(_ object.Reader, claim *object.Object) []loop.Key {
		return []loop.Key{{Name: object.As[corev1.PersistentVolumeClaim](claim).Spec.VolumeName}}
	}
	return &loop.Controller{
		Name:      "volume-reclaimer",
		Reconcile: reclaimVolume,
		For:       object.ResourceOf[corev1.PersistentVolume](),
		Watches:   []loop.Watch{loop.Watching[corev1.PersistentVolumeClaim](volumeOfClaim)},
	}
}

// reclaimVolume updates a volume's phase. If the volume's claim is gone and its reclaim policy is Delete, it deletes
// the volume. It follows syncVolume.
func reclaimVolume(c *loop.Context, key loop.Key) (loop.Result, error) {
	pv := object.Get[corev1.PersistentVolume](c, "", key.Name)
	if pv == nil {
		return done, nil
	}
	next := pv.DeepCopy()
	next.Status.Phase = corev1.VolumeAvailable
	if ref := pv.Spec.ClaimRef; ref != nil && ref.UID != "" {
		next.Status.Phase = corev1.VolumeReleased
		claim := object.Get[corev1.PersistentVolumeClaim](c, ref.Namespace, ref.Name)
		if claim != nil && claim.UID == ref.UID {
			next.Status.Phase = corev1.VolumeBound
		}
	}
	if next.Status.Phase != pv.Status.Phase {
		next.Status.LastPhaseTransitionTime = new(c.Timestamp())
	}
	if err := c.UpdateStatus(pv, next); err != nil {
		return done, err
	}
	policy := pv.Spec.PersistentVolumeReclaimPolicy
	released := next.Status.Phase == corev1.VolumeReleased
	if released && policy == corev1.PersistentVolumeReclaimDelete && pv.DeletionTimestamp == nil {
		return done, c.Delete(pv)
	}
	return done, nil
}

func claimProtector() *loop.Controller {
	return &loop.Controller{
		Name: "pvc-protection", For: object.ResourceOf[corev1.PersistentVolumeClaim](),
		Watches: []loop.Watch{loop.Watching[corev1.Pod](func(_ object.Reader, pod *object.Object) (keys []loop.Key) {
			for _, name := range claimNames(object.As[corev1.Pod](pod)) {
				keys = append(keys, loop.Key{Namespace: pod.Namespace, Name: name})
			}
			return keys
		})},
		// A deleted claim stays for as long as a pod on a node uses it.
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			claim := object.Get[corev1.PersistentVolumeClaim](c, key.Namespace, key.Name)
			uses := func(pod *corev1.Pod) bool {
				return pod.Spec.NodeName != "" && slices.Contains(claimNames(pod), key.Name)
			}
			if claim == nil || claim.DeletionTimestamp == nil ||
				slices.ContainsFunc(object.List[corev1.Pod](c, key.Namespace), uses) {
				return done, nil
			}
			return done, removeFinalizer(c, claim.DeepCopy(), "kubernetes.io/pvc-protection")
		},
	}
}

func volumeProtector() *loop.Controller {
	return &loop.Controller{
		Name: "pv-protection", For: object.ResourceOf[corev1.PersistentVolume](),
		// A deleted volume stays for as long as it is bound.
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			pv := object.Get[corev1.PersistentVolume](c, "", key.Name)
			if pv == nil || pv.DeletionTimestamp == nil || pv.Status.Phase == corev1.VolumeBound {
				return done, nil
			}
			return done, removeFinalizer(c, pv.DeepCopy(), "kubernetes.io/pv-protection")
		},
	}
}
