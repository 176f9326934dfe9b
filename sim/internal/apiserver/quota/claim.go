package quota

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/component-helpers/storage/volume"

	"oplab/internal/cluster/object"
)

// perClass joins the name of a StorageClass to a resource, as in gold.storageclass.storage.k8s.io/requests.storage.
const perClass = ".storageclass.storage.k8s.io/"

// claimMeter follows pvcEvaluator.
type claimMeter struct{}

func (claimMeter) decode(stored *object.Object) runtime.Object {
	return object.As[corev1.PersistentVolumeClaim](stored)
}

func (claimMeter) tracks(name corev1.ResourceName) bool {
	if _, rest, ofClass := strings.Cut(string(name), perClass); ofClass {
		name = corev1.ResourceName(rest)
	}
	return name == corev1.ResourcePersistentVolumeClaims || name == corev1.ResourceRequestsStorage
}

func (claimMeter) usage(obj runtime.Object, _ time.Time) corev1.ResourceList {
	claim := obj.(*corev1.PersistentVolumeClaim)
	storage := claim.Spec.Resources.Requests.Storage().DeepCopy()
	if allocated := claim.Status.AllocatedResources.Storage(); allocated.Cmp(storage) > 0 {
		storage = allocated.DeepCopy()
	}
	storage.RoundUp(0) // A volume has a whole number of bytes.
	usage := corev1.ResourceList{
		corev1.ResourcePersistentVolumeClaims: number(1),
		corev1.ResourceRequestsStorage:        storage,
	}
	if class := volume.GetPersistentVolumeClaimClass(claim); class != "" {
		prefix := corev1.ResourceName(class + perClass)
		usage[prefix+corev1.ResourcePersistentVolumeClaims] = number(1)
		usage[prefix+corev1.ResourceRequestsStorage] = storage
	}
	return usage
}

// inScope accepts a claim if any of the VolumeAttributesClasses that it refers to is in the scope.
func (claimMeter) inScope(obj runtime.Object, s scope) bool {
	if s.ScopeName != corev1.ResourceQuotaScopeVolumeAttributesClass {
		return false
	}
	claim := obj.(*corev1.PersistentVolumeClaim)
	classes := []*string{claim.Spec.VolumeAttributesClassName, claim.Status.CurrentVolumeAttributesClassName}
	if change := claim.Status.ModifyVolumeStatus; change != nil {
		classes = append(classes, &change.TargetVolumeAttributesClassName)
	}
	classes = slices.DeleteFunc(classes, func(class *string) bool { return class == nil || *class == "" })
	if len(classes) == 0 {
		return selects(s, "")
	}
	return slices.ContainsFunc(classes, func(class *string) bool { return selects(s, *class) })
}

func (claimMeter) grows(update admission.Attributes) bool { return update.GetSubresource() == "" }
