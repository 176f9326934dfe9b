package admit

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storageutil "k8s.io/kubectl/pkg/util/storage"

	"oplab/internal/cluster/object"
)

// defaultStorageClass follows the DefaultStorageClass plugin.
func defaultStorageClass(cluster object.Reader, claim *corev1.PersistentVolumeClaim) {
	annotated := metav1.HasAnnotation(claim.ObjectMeta, corev1.BetaStorageClassAnnotation)
	if claim.Spec.StorageClassName == nil && !annotated {
		claim.Spec.StorageClassName = defaultClass[storagev1.StorageClass](cluster,
			storageutil.IsDefaultStorageClassAnnotation)
	}
}

// defaultIngressClass follows the DefaultIngressClass plugin.
func defaultIngressClass(cluster object.Reader, ingress *networkingv1.Ingress) {
	annotated := metav1.HasAnnotation(ingress.ObjectMeta, networkingv1beta1.AnnotationIngressClass)
	if ingress.Spec.IngressClassName == nil && !annotated {
		ingress.Spec.IngressClassName = defaultClass[networkingv1.IngressClass](cluster,
			networkingv1.AnnotationIsDefaultIngressClass)
	}
}

// defaultClass returns the name of the class of type T that an annotation marks as the default, or nil.
// If several are marked, it chooses the newest, and then the first by name.
func defaultClass[T any](cluster object.Reader, annotation string) *string {
	var newest *object.Object
	for _, class := range cluster.List(object.ResourceOf[T](), "") {
		marked := object.As[metav1.PartialObjectMetadata](class).Annotations[annotation] == "true"
		if marked && (newest == nil || class.Created.After(newest.Created)) {
			newest = class
		}
	}
	if newest == nil {
		return nil
	}
	return new(newest.Name)
}
