package kinds

import (
	"context"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

var scaleKind = autoscalingv1.SchemeGroupVersion.WithKind("Scale")

var scaleTable = table[autoscalingv1.Scale]{
	col("Desired", func(s *autoscalingv1.Scale) any { return int64(s.Spec.Replicas) }),
	col("Available", func(s *autoscalingv1.Scale) any { return int64(s.Status.Replicas) }),
	age[autoscalingv1.Scale](),
}

// scale shows an object's spec.replicas as a Scale, and writes it back.
type scale[T any] struct {
	parent  registry.REST
	version schema.GroupVersion
	parts   func(*T) (wanted *int32, current int32, selector *metav1.LabelSelector)
}

func scalable[T any](parts func(*T) (*int32, int32, *metav1.LabelSelector)) func(*builder) {
	return func(b *builder) {
		b.subresource("scale", scaleKind, scale[T]{b.rest, b.resource.GroupVersion(), parts}, registry.PartVerbs...)
		b.endpoints["scale"].Scope.TableConvertor = scaleTable
	}
}

func (scale[T]) New() runtime.Object { return &autoscalingv1.Scale{} }

func (s scale[T]) of(obj runtime.Object) *autoscalingv1.Scale {
	info := registry.Meta(obj)
	wanted, current, selector := s.parts(typed[T](obj))
	return &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{
			Name: info.GetName(), Namespace: info.GetNamespace(), UID: info.GetUID(),
			ResourceVersion: info.GetResourceVersion(), CreationTimestamp: info.GetCreationTimestamp(),
		},
		Spec:   autoscalingv1.ScaleSpec{Replicas: *wanted},
		Status: autoscalingv1.ScaleStatus{Replicas: current, Selector: object.Selector(selector).String()},
	}
}

func (s scale[T]) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	obj, err := s.parent.Get(ctx, name, options)
	if err != nil {
		return nil, err
	}
	return s.of(obj), nil
}

func (s scale[T]) Update(
	ctx context.Context, name string, update rest.UpdatedObjectInfo, _ rest.ValidateObjectFunc,
	validate rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	rescale := func(ctx context.Context, _, old runtime.Object) (runtime.Object, error) {
		return s.rescale(ctx, old.DeepCopyObject(), update)
	}
	rescaled := rest.DefaultUpdatedObjectInfo(nil, rescale)
	asScale := func(ctx context.Context, obj, old runtime.Object) error { return validate(ctx, s.of(obj), s.of(old)) }
	obj, _, err := s.parent.Update(ctx, name, rescaled, nil, asScale, false, options)
	if err != nil {
		return nil, false, err
	}
	return s.of(obj), false, nil
}

func (s scale[T]) rescale(
	ctx context.Context, obj runtime.Object, update rest.UpdatedObjectInfo,
) (runtime.Object, error) {
	info, before := registry.Meta(obj), s.of(obj)
	owners := managedfields.NewScaleHandler(info.GetManagedFields(), s.version,
		managedfields.ResourcePathMappings{s.version.String(): fieldpath.MakePathOrDie("spec", "replicas")})
	var err error
	if before.ManagedFields, err = owners.ToSubresource(); err != nil {
		return nil, err
	}
	updated, err := update.UpdatedObject(ctx, before)
	if err != nil {
		return nil, err
	}
	after := updated.(*autoscalingv1.Scale)
	errs := validation.ValidateNonnegativeField(int64(after.Spec.Replicas), specPath.Child("replicas"))
	if len(errs) > 0 {
		return nil, apierrors.NewInvalid(scaleKind.GroupKind(), info.GetName(), errs)
	}
	wanted, _, _ := s.parts(typed[T](obj))
	*wanted = after.Spec.Replicas
	info.SetResourceVersion(after.ResourceVersion)
	entries, err := owners.ToParent(after.ManagedFields)
	info.SetManagedFields(entries)
	return obj, err
}
