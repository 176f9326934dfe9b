package kinds

import (
	"cmp"
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storageutil "k8s.io/kubectl/pkg/util/storage"
	"k8s.io/utils/ptr"

	"oplab/sim/internal/apiserver/validate"
)

var claims = kind[corev1.PersistentVolumeClaim]{
	shortNames: []string{"pvc"}, returnsDeleted: true,
	defaults: func(c *corev1.PersistentVolumeClaim) {
		orDefault(&c.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	},
	prepare: func(_ context.Context, c, old *corev1.PersistentVolumeClaim) {
		orDefault(&c.Status.Phase, corev1.ClaimPending)
		if source := c.Spec.DataSource; source != nil {
			ref := &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
			orDefault(&c.Spec.DataSourceRef, ref)
		}
		// An update must not add a field that the stored claim lacks, because the spec is immutable.
		if ref := c.Spec.DataSourceRef; ref != nil && (old == nil || old.Spec.DataSource != nil) {
			source := &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
			orDefault(&c.Spec.DataSource, source)
		}
	},
	validate: validate.Claim,
	columns: []column[corev1.PersistentVolumeClaim]{
		col("Status", func(c *corev1.PersistentVolumeClaim) any { return phase(c, c.Status.Phase) }),
		col("Volume", func(c *corev1.PersistentVolumeClaim) any { return c.Spec.VolumeName }),
		col("Capacity", func(c *corev1.PersistentVolumeClaim) any { return capacity(c.Status.Capacity) }),
		col("Access Modes", func(c *corev1.PersistentVolumeClaim) any {
			return storageutil.GetAccessModesAsString(c.Status.AccessModes)
		}),
		col("StorageClass", func(c *corev1.PersistentVolumeClaim) any {
			return ptr.Deref(c.Spec.StorageClassName, "")
		}),
		col("VolumeAttributesClass", func(c *corev1.PersistentVolumeClaim) any {
			return ptr.Deref(c.Spec.VolumeAttributesClassName, "<unset>")
		}),
		age[corev1.PersistentVolumeClaim](),
		wide("VolumeMode", func(c *corev1.PersistentVolumeClaim) any { return string(*c.Spec.VolumeMode) }),
	},
}

var volumes = kind[corev1.PersistentVolume]{
	clusterScoped: true, shortNames: []string{"pv"}, returnsDeleted: true, validate: validate.Volume,
	defaults: func(v *corev1.PersistentVolume) {
		orDefault(&v.Spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
		orDefault(&v.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
		if v.Spec.HostPath != nil {
			orDefault(&v.Spec.HostPath.Type, new(corev1.HostPathUnset))
		}
	},
	prepare: func(ctx context.Context, v, _ *corev1.PersistentVolume) {
		orDefault(&v.Status.LastPhaseTransitionTime, new(now(ctx)))
		orDefault(&v.Status.Phase, corev1.VolumePending)
	},
	columns: []column[corev1.PersistentVolume]{
		col("Capacity", func(v *corev1.PersistentVolume) any { return capacity(v.Spec.Capacity) }),
		col("Access Modes", func(v *corev1.PersistentVolume) any {
			return storageutil.GetAccessModesAsString(v.Spec.AccessModes)
		}),
		col("Reclaim Policy", func(v *corev1.PersistentVolume) any {
			return string(v.Spec.PersistentVolumeReclaimPolicy)
		}),
		col("Status", func(v *corev1.PersistentVolume) any { return phase(v, v.Status.Phase) }),
		col("Claim", func(v *corev1.PersistentVolume) any {
			if ref := v.Spec.ClaimRef; ref != nil {
				return ref.Namespace + "/" + ref.Name
			}
			return ""
		}),
		col("StorageClass", func(v *corev1.PersistentVolume) any { return v.Spec.StorageClassName }),
		col("VolumeAttributesClass", func(v *corev1.PersistentVolume) any {
			return ptr.Deref(v.Spec.VolumeAttributesClassName, "<unset>")
		}),
		col("Reason", func(v *corev1.PersistentVolume) any { return v.Status.Reason }),
		age[corev1.PersistentVolume](),
		wide("VolumeMode", func(v *corev1.PersistentVolume) any { return string(*v.Spec.VolumeMode) }),
	},
}

var storageClasses = kind[storagev1.StorageClass]{
	clusterScoped: true, shortNames: []string{"sc"}, returnsDeleted: true, validate: validate.StorageClass,
	defaults: func(c *storagev1.StorageClass) {
		orDefault(&c.ReclaimPolicy, new(corev1.PersistentVolumeReclaimDelete))
		orDefault(&c.VolumeBindingMode, new(storagev1.VolumeBindingImmediate))
	},
	columns: []column[storagev1.StorageClass]{
		col("Name", func(c *storagev1.StorageClass) any {
			if c.Annotations[storageutil.IsDefaultStorageClassAnnotation] == "true" {
				return c.Name + " (default)"
			}
			return c.Name
		}),
		col("Provisioner", func(c *storagev1.StorageClass) any { return c.Provisioner }),
		col("ReclaimPolicy", func(c *storagev1.StorageClass) any { return string(*c.ReclaimPolicy) }),
		col("VolumeBindingMode", func(c *storagev1.StorageClass) any { return string(*c.VolumeBindingMode) }),
		col("AllowVolumeExpansion", func(c *storagev1.StorageClass) any {
			return strconv.FormatBool(*cmp.Or(c.AllowVolumeExpansion, new(false)))
		}),
		age[storagev1.StorageClass](),
	},
}

func phase[P ~string](obj metav1.Object, p P) string {
	if obj.GetDeletionTimestamp() != nil {
		return "Terminating"
	}
	return string(p)
}

func capacity(resources corev1.ResourceList) string {
	if size, ok := resources[corev1.ResourceStorage]; ok {
		return size.String()
	}
	return ""
}
