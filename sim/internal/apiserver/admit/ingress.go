package admit

import (
	networkingv1 "k8s.io/api/networking/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"

	"oplab/internal/cluster/object"
)

// defaultIngressClass gives the newest default class to an Ingress that names no class.
// It follows the DefaultIngressClass plugin.
func defaultIngressClass(cluster object.Reader, ingress *networkingv1.Ingress) {
	_, annotated := ingress.Annotations[networkingv1beta1.AnnotationIngressClass]
	if annotated || ingress.Spec.IngressClassName != nil {
		return
	}
	var newest *networkingv1.IngressClass
	for _, class := range object.List[networkingv1.IngressClass](cluster, "") {
		isDefault := class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true"
		if isDefault && (newest == nil || class.CreationTimestamp.After(newest.CreationTimestamp.Time)) {
			newest = class
		}
	}
	if newest != nil {
		ingress.Spec.IngressClassName = new(newest.Name)
	}
}
