package admit

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storageutil "k8s.io/kubectl/pkg/util/storage"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
)

// defaultStorageClass follows the DefaultStorageClass plugin. If several classes are the default, it uses the newest.
func defaultStorageClass(cluster object.Reader, claim *corev1.PersistentVolumeClaim) {
	classes := object.List[storagev1.StorageClass](cluster, "")
	defaults := slices.DeleteFunc(classes, func(class *storagev1.StorageClass) bool {
		return class.Annotations[storageutil.IsDefaultStorageClassAnnotation] != "true"
	})
	if claim.Spec.StorageClassName == nil && len(defaults) > 0 {
		newest := slices.MaxFunc(defaults, func(a, b *storagev1.StorageClass) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		})
		claim.Spec.StorageClassName = new(newest.Name)
	}
}

// protect follows the StorageObjectInUseProtection plugin.
func protect(obj metav1.Object, finalizer string) {
	if !slices.Contains(obj.GetFinalizers(), finalizer) {
		obj.SetFinalizers(append(obj.GetFinalizers(), finalizer))
	}
}

// checkResize follows the PersistentVolumeClaimResize plugin.
func checkResize(cluster object.Reader, claim, old *corev1.PersistentVolumeClaim) error {
	if claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	class := object.Get[storagev1.StorageClass](cluster, "", ptr.Deref(claim.Spec.StorageClassName, ""))
	if class == nil || !ptr.Deref(class.AllowVolumeExpansion, false) {
		return errors.New("only dynamically provisioned pvc can be resized and the storageclass that provisions the " +
			"pvc must support resize")
	}
	return nil
}
