package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// Claim follows ValidatePersistentVolumeClaim and its update.
func Claim(f Field, claim, old *corev1.PersistentVolumeClaim) {
	claimSpec(f.child("spec"), &claim.Spec)
	if old == nil {
		if _, found := claim.Annotations[corev1.BetaStorageClassAnnotation]; found {
			f.child("metadata", "annotations").key(corev1.BetaStorageClassAnnotation).
				warn(`deprecated since v1.8; use "storageClassName" attribute instead`)
		}
		return
	}
	// The volume controller may fill in the volume and the class. Only a bound claim may ask for another size.
	spec := claim.Spec.DeepCopy()
	was := old.Spec.DeepCopy()
	if was.VolumeName == "" {
		was.VolumeName = spec.VolumeName
	}
	if was.StorageClassName == nil {
		was.StorageClassName = spec.StorageClassName
	}
	if claim.Status.Phase == corev1.ClaimBound {
		spec.Resources.Requests = was.Resources.Requests
		spec.VolumeAttributesClassName = was.VolumeAttributesClassName
	}
	if differ(spec, was) {
		const message = "spec is immutable after creation except resources.requests and volumeAttributesClassName " +
			"for bound claims"
		f.child("spec").forbiddenIf(true, message+changes(was, spec))
	}
	size := claim.Spec.Resources.Requests.Storage()
	shrinks := size.Cmp(*was.Resources.Requests.Storage()) < 0 && size.Cmp(*old.Status.Capacity.Storage()) <= 0
	f.child("spec", "resources", "requests", "storage").forbiddenIf(shrinks,
		"field can not be less than status.capacity")
	f.child("volumeMode").immutable(spec.VolumeMode, was.VolumeMode)
}

func claimSpec(f Field, spec *corev1.PersistentVolumeClaimSpec) {
	f.child("accessModes").need(len(spec.AccessModes) > 0, "at least 1 access mode is required")
	f.child("selector").selector(spec.Selector)
	accessModes(f.child("accessModes"), spec.AccessModes)
	if size, sized := spec.Resources.Requests[corev1.ResourceStorage]; f.child("resources").key("storage").need(sized) {
		f.child("resources").key("storage").invalidIf(size.Sign() <= 0, size.String(), "must be greater than zero")
		wholeBytes(f.child("resources", "requests").key("storage"), size)
	}
	f.child("storageClassName").optional(dnsSubdomain, ptr.Deref(spec.StorageClassName, ""))
	nilOrOneOf(f.child("volumeMode"), spec.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	if source := spec.DataSource; source != nil {
		dataSource(f.child("dataSource"), source.APIGroup, source.Kind, source.Name)
	}
	if source := spec.DataSourceRef; source != nil {
		dataSource(f.child("dataSourceRef"), source.APIGroup, source.Kind, source.Name)
	}
	f.child("volumeAttributesClassName").optional(dnsSubdomain, ptr.Deref(spec.VolumeAttributesClassName, ""))
}

func dataSource(f Field, group *string, kind, name string) {
	f.child("name").need(name != "")
	f.child("kind").need(kind != "")
	f.invalidIf(ptr.Deref(group, "") == "" && kind != "PersistentVolumeClaim", kind,
		"must be 'PersistentVolumeClaim' when referencing the default apiGroup")
	f.child("apiGroup").optional(dnsSubdomain, ptr.Deref(group, ""))
}

func accessModes(f Field, modes []corev1.PersistentVolumeAccessMode) {
	for _, mode := range modes {
		oneOf(f, mode, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	}
	f.forbiddenIf(len(modes) > 1 && slices.Contains(modes, corev1.ReadWriteOncePod),
		"may not use ReadWriteOncePod with other access modes")
}

// Volume follows ValidatePersistentVolume and its update.
func Volume(f Field, volume, old *corev1.PersistentVolume) {
	at, spec := f.child("spec"), &volume.Spec
	at.child("accessModes").need(len(spec.AccessModes) > 0)
	accessModes(at.child("accessModes"), spec.AccessModes)
	at.child("capacity").need(len(spec.Capacity) > 0)
	if size, sized := spec.Capacity[corev1.ResourceStorage]; !sized || len(spec.Capacity) > 1 {
		f.add(field.NotSupported(at.child("capacity").path, spec.Capacity, []string{"storage"}))
	} else {
		at.child("capacity").key("storage").invalidIf(size.Sign() <= 0, size.String(), "must be greater than zero")
		wholeBytes(at.child("capacity").key("storage"), size)
	}
	policy := at.child("persistentVolumeReclaimPolicy")
	oneOf(policy, spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimDelete,
		corev1.PersistentVolumeReclaimRecycle, corev1.PersistentVolumeReclaimRetain)
	if spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRecycle {
		policy.warn("The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic " +
			"provisioning.")
	}
	if affinity := spec.NodeAffinity; affinity != nil {
		required := at.child("nodeAffinity", "required")
		if required.need(affinity.Required != nil, "must specify required node constraints") {
			nodeSelector(required, affinity.Required)
		}
	}
	persistentSource(at, spec)
	at.child("storageClassName").optional(dnsSubdomain, spec.StorageClassName)
	nilOrOneOf(at.child("volumeMode"), spec.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	if old == nil {
		return
	}
	if source, was := spec.PersistentVolumeSource, old.Spec.PersistentVolumeSource; differ(source, was) {
		at.child("persistentvolumesource").forbiddenIf(true,
			"spec.persistentvolumesource is immutable after creation"+changes(was, source))
	}
	f.child("volumeMode").immutable(spec.VolumeMode, old.Spec.VolumeMode)
	f.child("nodeAffinity").invalidIf(old.Spec.NodeAffinity != nil && differ(spec.NodeAffinity, old.Spec.NodeAffinity),
		unversioned(spec.NodeAffinity), "field is immutable, except for updating from beta label to GA")
}

func persistentSource(f Field, spec *corev1.PersistentVolumeSpec) {
	switch {
	case spec.HostPath != nil:
		hostPath(f.child("hostPath"), spec.HostPath)
	case spec.NFS != nil:
		nfs(f.child("nfs"), spec.NFS)
	case spec.Local != nil:
		f.child("local", "path").need(spec.Local.Path != "")
		f.child("local", "path").noBacksteps(spec.Local.Path)
		f.child("nodeAffinity").need(spec.NodeAffinity != nil, "Local volume requires node affinity")
	case spec.CSI != nil:
		driverName(f.child("csi", "driver"), spec.CSI.Driver)
		f.child("csi", "volumeHandle").need(spec.CSI.VolumeHandle != "")
	}
	f.onlyOne(spec.PersistentVolumeSource, "volume type")
}

// StorageClass follows ValidateStorageClass and its update.
func StorageClass(f Field, class, old *storagev1.StorageClass) {
	f.child("provisioner").required(qualifiedName, strings.ToLower(class.Provisioner))
	if *class.ReclaimPolicy != "" {
		oneOf(f.child("reclaimPolicy"), *class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete,
			corev1.PersistentVolumeReclaimRetain)
	}
	oneOf(f.child("volumeBindingMode"), *class.VolumeBindingMode, storagev1.VolumeBindingImmediate,
		storagev1.VolumeBindingWaitForFirstConsumer)
	for i, term := range class.AllowedTopologies {
		for j, rule := range term.MatchLabelExpressions {
			at := f.child("allowedTopologies").index(i).child("matchLabelExpressions").index(j)
			at.child("values").need(len(rule.Values) > 0)
			at.child("key").is(qualifiedName, rule.Key)
		}
	}
	if old != nil {
		f.child("provisioner").declaredImmutable(class.Provisioner, old.Provisioner)
		f.child("parameters").declaredImmutable(class.Parameters, old.Parameters)
		f.child("reclaimPolicy").declaredImmutable(class.ReclaimPolicy, old.ReclaimPolicy)
		f.child("volumeBindingMode").declaredImmutable(class.VolumeBindingMode, old.VolumeBindingMode)
	}
}
