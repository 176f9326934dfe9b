package builtin

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	storageutil "k8s.io/kubectl/pkg/util/storage"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/scheduler"
)

func claimBinder() *loop.Controller {
	affected := func(cluster object.Reader, changed *object.Object) []loop.Key {
		return loop.KeysOf(cluster, "", func(claim *corev1.PersistentVolumeClaim) bool {
			return claim.Status.Phase == corev1.ClaimPending || claim.Spec.VolumeName == changed.Name
		})
	}
	return &loop.Controller{
		Name:      "claim-binder",
		Component: "persistentvolume-controller",
		Reconcile: syncClaim,
		For:       object.ResourceOf[corev1.PersistentVolumeClaim](),
		Watches: []loop.Watch{
			loop.Watching[corev1.PersistentVolume](affected),
			loop.Watching[storagev1.StorageClass](affected),
		},
	}
}

// syncClaim binds a claim to a volume, and notices when a bound claim loses its volume. It follows syncClaim.
func syncClaim(c *loop.Context, key loop.Key) (loop.Result, error) {
	claim := object.Get[corev1.PersistentVolumeClaim](c, key.Namespace, key.Name)
	switch {
	case claim == nil || claim.DeletionTimestamp != nil:
		return done, nil
	case claim.Status.Phase != corev1.ClaimPending:
		return done, checkBoundClaim(c, claim)
	case claim.Spec.VolumeName != "":
		return done, bindNamedVolume(c, claim)
	}

	class := scheduler.ClassOf(c, claim)
	delayed := scheduler.WaitsForConsumer(class)
	candidates := filter(object.List[corev1.PersistentVolume](c, ""), func(pv *corev1.PersistentVolume) bool {
		return volume.CheckAccessModes(claim, pv)
	})
	pv, err := volume.FindMatchingVolume(claim, candidates, nil, nil, delayed, true)
	switch name := volume.GetPersistentVolumeClaimClass(claim); {
	case err != nil:
		return done, err
	case pv != nil:
		return done, bind(c, claim, pv)
	case name == "":
		return done, assignDefaultClass(c, claim)
	case class == nil:
		c.Warn(claim, "ProvisioningFailed", "storageclass.storage.k8s.io %q not found", name)
	case delayed && !volume.IsDelayBindingProvisioning(claim):
		c.Event(claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
	case class.Provisioner == volume.NotSupportedProvisioner:
		c.Warn(claim, "ProvisioningFailed", "no volume plugin matched name: %s", class.Provisioner)
	default:
		return done, askProvisioner(c, claim, class.Provisioner)
	}
	return done, nil
}

// assignDefaultClass gives the default class to a claim that was created while there was none.
func assignDefaultClass(c *loop.Context, claim *corev1.PersistentVolumeClaim) error {
	defaults := filter(object.List[storagev1.StorageClass](c, ""), func(class *storagev1.StorageClass) bool {
		return class.Annotations[storageutil.IsDefaultStorageClassAnnotation] == "true"
	})
	if claim.Spec.StorageClassName != nil || len(defaults) == 0 {
		c.Event(claim, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
		return nil
	}
	newest := slices.MaxFunc(defaults, func(a, b *storagev1.StorageClass) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	next := claim.DeepCopy()
	next.Spec.StorageClassName = new(newest.Name)
	return c.Update(next)
}

// askProvisioner names the provisioner that should create a claim's volume. It follows provisionClaimOperationExternal.
func askProvisioner(c *loop.Context, claim *corev1.PersistentVolumeClaim, provisioner string) error {
	if claim.Annotations[volume.AnnStorageProvisioner] == provisioner {
		return nil
	}
	next := claim.DeepCopy()
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, volume.AnnBetaStorageProvisioner, provisioner)
	metav1.SetMetaDataAnnotation(&next.ObjectMeta, volume.AnnStorageProvisioner, provisioner)
	if err := c.Update(next); err != nil {
		return err
	}
	c.Event(claim, "ExternalProvisioning", "Waiting for a volume to be created either by the external provisioner "+
		"'%s' or manually by the system administrator. If volume creation is delayed, please verify that the "+
		"provisioner is running and correctly registered.", provisioner)
	return nil
}

// bindNamedVolume binds a claim to the volume that its spec names.
func bindNamedVolume(c *loop.Context, claim *corev1.PersistentVolumeClaim) error {
	switch pv := object.Get[corev1.PersistentVolume](c, "", claim.Spec.VolumeName); {
	case pv == nil:
	case pv.Spec.ClaimRef == nil && mismatch(claim, pv) != "":
		c.Warn(claim, "VolumeMismatch", "Cannot bind to requested volume %q: %s", pv.Name, mismatch(claim, pv))
	case pv.Spec.ClaimRef == nil || volume.IsVolumeBoundToClaim(pv, claim):
		return bind(c, claim, pv)
	default:
		c.Warn(claim, "FailedBinding", "volume %q already bound to a different claim.", pv.Name)
	}
	return nil
}

// mismatch returns why a volume does not suit a claim, or "". It follows checkVolumeSatisfyClaim.
func mismatch(claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) string {
	switch {
	case pv.DeletionTimestamp != nil:
		return fmt.Sprintf("the volume is marked for deletion %q", pv.Name)
	case pv.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0:
		return "requested PV is too small"
	case volume.GetPersistentVolumeClass(pv) != volume.GetPersistentVolumeClaimClass(claim):
		return "storageClassName does not match"
	case ptr.Deref(pv.Spec.VolumeAttributesClassName, "") != ptr.Deref(claim.Spec.VolumeAttributesClassName, ""):
		return "volumeAttributesClassName does not match"
	case volume.CheckVolumeModeMismatches(&claim.Spec, &pv.Spec):
		return "incompatible volumeMode"
	case !volume.CheckAccessModes(claim, pv):
		return "incompatible accessMode"
	}
	return ""
}

// checkBoundClaim follows syncBoundClaim.
func checkBoundClaim(c *loop.Context, claim *corev1.PersistentVolumeClaim) error {
	lose := func(reason, message string) error {
		if claim.Status.Phase == corev1.ClaimLost {
			return nil
		}
		c.Warn(claim, reason, "%s", message)
		next := claim.DeepCopy()
		next.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimLost}
		return c.UpdateStatus(claim, next)
	}
	switch pv := object.Get[corev1.PersistentVolume](c, "", claim.Spec.VolumeName); {
	case pv == nil:
		return lose("ClaimLost", "Bound claim has lost its PersistentVolume. Data on the volume is lost!")
	case pv.Spec.ClaimRef != nil && !volume.IsVolumeBoundToClaim(pv, claim):
		return lose("ClaimMisbound", "Two claims are bound to the same volume, this one is bound incorrectly")
	case pv.Spec.ClaimRef == nil || claim.Status.Phase == corev1.ClaimLost:
		return bind(c, claim, pv)
	}
	return nil
}

// bind makes a claim and a volume refer to each other.
func bind(c *loop.Context, claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) error {
	if err := reserve(c, pv, claim); err != nil {
		return err
	}
	claim = claim.DeepCopy()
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

// reserve makes a volume refer to a claim, so that no other claim can take the volume.
func reserve(c *loop.Context, pv *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) error {
	if ref := pv.Spec.ClaimRef; ref != nil && ref.UID == claim.UID {
		return nil
	}
	pv = pv.DeepCopy()
	if pv.Spec.ClaimRef == nil {
		metav1.SetMetaDataAnnotation(&pv.ObjectMeta, volume.AnnBoundByController, "yes")
	}
	pv.Spec.ClaimRef = claimReference(claim)
	return c.Update(pv)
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
