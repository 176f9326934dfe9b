package kinds

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/sim/internal/apiserver/registry"
)

// bindings is the older address of a pod's binding subresource. The Binding's name says which pod it is for.
type bindings struct{}

func (r bindings) build() *builder {
	b := newBuilder(&registry.Resource{
		GroupVersionResource: corev1.SchemeGroupVersion.WithResource("bindings"),
		Kind:                 "Binding", Singular: "binding", Namespaced: true, Verbs: []string{"create"},
	})
	b.endpoint("", b.resource.GroupVersionKind(), r)
	return b
}

func (bindings) New() runtime.Object { return &corev1.Binding{} }

func (bindings) Create(
	ctx context.Context, obj runtime.Object, validate rest.ValidateObjectFunc, options *metav1.CreateOptions,
) (runtime.Object, error) {
	subresource := All().Endpoints[corev1.SchemeGroupVersion.WithResource("pods")]["binding"]
	return subresource.Storage.(rest.NamedCreater).Create(ctx, registry.Meta(obj).GetName(), obj, validate, options)
}
