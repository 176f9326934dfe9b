package kinds

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

var namespaces = kind[corev1.Namespace]{
	clusterScoped: true, shortNames: []string{"ns"}, validName: validation.ValidateNamespaceName, returnsDeleted: true,
	validate:       validate.Namespace,
	validateStatus: validate.NamespaceStatus,
	prepare: func(_ context.Context, ns, old *corev1.Namespace) {
		metav1.SetMetaDataLabel(&ns.ObjectMeta, corev1.LabelMetadataName, ns.Name)
		if old != nil {
			ns.Spec.Finalizers = old.Spec.Finalizers
			return
		}
		ns.Status.Phase = corev1.NamespaceActive
		if !slices.Contains(ns.Spec.Finalizers, corev1.FinalizerKubernetes) {
			ns.Spec.Finalizers = append(ns.Spec.Finalizers, corev1.FinalizerKubernetes)
		}
	},
	selectable: func(ns *corev1.Namespace) fields.Set { return fields.Set{"status.phase": string(ns.Status.Phase)} },
	columns: []column[corev1.Namespace]{
		col("Status", func(ns *corev1.Namespace) any { return string(ns.Status.Phase) }),
		age[corev1.Namespace](),
	},
	extend: func(b *builder) {
		b.resource.Verbs = slices.DeleteFunc(slices.Clone(b.resource.Verbs), func(verb string) bool {
			return verb == "deletecollection"
		})
		b.rest.ShouldDeleteDuringUpdate = func(_ context.Context, _ string, obj, _ runtime.Object) bool {
			return len(obj.(*corev1.Namespace).Spec.Finalizers) == 0
		}
		whole := b.rest.UpdateStrategy.(strategy[corev1.Namespace])
		b.endpoint("", b.resource.GroupVersionKind(), namespaceREST{b.rest})
		whole.kind.prepare = nil // The finalize subresource is the only way to change spec.finalizers.
		b.subresource("finalize", b.resource.GroupVersionKind(), b.rest.Part(whole), "update")
	},
}

// namespaceREST keeps a deleted namespace until its controller has emptied it.
type namespaceREST struct{ registry.REST }

func (r namespaceREST) Delete(
	ctx context.Context, name string, admit rest.ValidateObjectFunc, options *metav1.DeleteOptions,
) (runtime.Object, bool, error) {
	out, err := r.Amend(ctx, name, options.DryRun, options.Preconditions, func(obj runtime.Object) error {
		ns := obj.(*corev1.Namespace)
		err := admit(ctx, ns)
		orDefault(&ns.DeletionTimestamp, new(now(ctx)))
		ns.Status.Phase = corev1.NamespaceTerminating
		return err
	})
	if err != nil || len(out.(*corev1.Namespace).Spec.Finalizers) > 0 {
		return out, false, err
	}
	return r.REST.Delete(ctx, name, rest.ValidateAllObjectFunc, &metav1.DeleteOptions{DryRun: options.DryRun})
}
