package cnpg

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/sim/internal/loop"
)

// storage describes the volume of each instance.
type storage struct {
	Size               string                           `json:"size,omitempty"`
	StorageClass       *string                          `json:"storageClass,omitempty"`
	ResizeInUseVolumes *bool                            `json:"resizeInUseVolumes,omitempty"`
	Template           corev1.PersistentVolumeClaimSpec `json:"pvcTemplate,omitzero"`
}

// size returns the size field, or else the request in the template. It returns nil if there is no usable size.
func (s storage) size() *resource.Quantity {
	if request := s.Template.Resources.Requests.Storage(); s.Size == "" && !request.IsZero() {
		return request
	}
	if size, err := resource.ParseQuantity(s.Size); err == nil {
		return &size
	}
	return nil
}

// outgrows reports whether an existing claim must be made larger. A claim is never made smaller.
func (s storage) outgrows(claim *corev1.PersistentVolumeClaim) bool {
	size := s.size()
	enabled := s.ResizeInUseVolumes == nil || *s.ResizeInUseVolumes
	return enabled && size != nil && size.Cmp(*claim.Spec.Resources.Requests.Storage()) > 0
}

func claimFor(db *cluster, i *instance) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: claimMetadata(db, i), Spec: *db.Spec.Storage.Template.DeepCopy()}
	claim.Annotations[annotationPVC] = "initializing"
	claim.Spec.StorageClassName = cmp.Or(db.Spec.Storage.StorageClass, claim.Spec.StorageClassName)
	if len(claim.Spec.AccessModes) == 0 {
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	// With no usable size, the API server refuses the claim and says why.
	if size := db.Spec.Storage.size(); size != nil {
		claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *size}
	}
	return claim
}

func claimMetadata(db *cluster, i *instance) metav1.ObjectMeta {
	meta := ownedBy(db, i.name, labels.Set{labelInstance: i.name, "cnpg.io/pvcRole": "PG_DATA"})
	metav1.SetMetaDataAnnotation(&meta, annotationSerial, strconv.Itoa(i.serial))
	return meta
}

// growClaim asks for the Cluster's size in a claim. The API server refuses that unless the claim's StorageClass
// allows expansion. It follows reconcilePVCQuantity.
func growClaim(c *loop.Context, db *cluster, claim *corev1.PersistentVolumeClaim) error {
	_, err := change(c, claim, func(next *corev1.PersistentVolumeClaim) {
		next.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *db.Spec.Storage.size()}
	})
	if err != nil {
		return fmt.Errorf("error while changing PVC storage requirement: %w", err)
	}
	return nil
}
