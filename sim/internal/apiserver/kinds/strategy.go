package kinds

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/warning"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

// strategy tells upstream's store how to write a kind. A write to the object itself
// never changes its status.
type strategy[T any] struct {
	runtime.ObjectTyper
	names.NameGenerator
	kind      kind[T]
	version   schema.GroupVersion
	hasStatus bool
}

func newStrategy[T any](k kind[T], version schema.GroupVersion) strategy[T] {
	_, hasStatus := reflect.TypeFor[T]().FieldByName("Status")
	return strategy[T]{Scheme, names.SimpleNameGenerator, k, version, hasStatus}
}

func part(obj runtime.Object, name string) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByName(name)
}

func (s strategy[T]) PrepareForCreate(ctx context.Context, obj runtime.Object) {
	if s.hasStatus && !s.kind.keepsStatus {
		part(obj, "Status").SetZero()
	}
	if s.kind.countsGenerations {
		registry.Meta(obj).SetGeneration(1)
	}
	if s.kind.prepare != nil {
		s.kind.prepare(ctx, typed[T](obj), nil)
	}
}

func (s strategy[T]) PrepareForUpdate(ctx context.Context, obj, old runtime.Object) {
	if s.hasStatus {
		part(obj, "Status").Set(part(old, "Status"))
	}
	if s.kind.keepsSpec {
		part(obj, "Spec").Set(part(old, "Spec"))
	}
	if s.kind.prepare != nil {
		s.kind.prepare(ctx, typed[T](obj), typed[T](old))
	}
	if s.kind.countsGenerations && !sameSpec(obj, old) {
		registry.Meta(obj).SetGeneration(registry.Meta(old).GetGeneration() + 1)
	}
}

// sameSpec compares every field except the metadata and the status. For most kinds, that is only the spec.
func sameSpec(obj, old runtime.Object) bool {
	for member, value := range reflect.ValueOf(obj).Elem().Fields() {
		if member.Anonymous || member.Name == "Status" {
			continue
		}
		if !equality.Semantic.DeepEqual(value.Interface(), part(old, member.Name).Interface()) {
			return false
		}
	}
	return true
}

func (s strategy[T]) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	return s.check(ctx, obj, nil)
}

func (s strategy[T]) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	return newErrors(obj, old, func(obj runtime.Object) field.ErrorList { return s.check(ctx, obj, typed[T](old)) })
}

// newErrors returns the errors that an object has, and the stored object does not. A stored object can break a rule
// that was added later, and its other fields must still be able to change.
func newErrors(obj, old runtime.Object, check func(runtime.Object) field.ErrorList) field.ErrorList {
	errs := check(obj)
	if len(errs) == 0 {
		return nil
	}
	tolerated := sets.New[string]()
	for _, err := range check(old) {
		tolerated.Insert(err.Error())
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool { return tolerated.Has(err.Error()) })
}

// check validates an object. It also sends the warnings, but only for a new object or a changed spec.
func (s strategy[T]) check(ctx context.Context, obj runtime.Object, old *T) field.ErrorList {
	info := registry.Meta(obj)
	errs := validation.ValidateObjectMetaAccessor(info, s.NamespaceScoped(), s.kind.validName,
		field.NewPath("metadata"))
	report := validate.Report{Errors: errs}
	if s.version.Group == "" || s.version.Group == "apps" || s.version.Group == "batch" {
		validate.Finalizers(report.Root(), info.GetFinalizers())
	}
	if s.kind.validate != nil {
		s.kind.validate(report.Root(), typed[T](obj), old)
	}
	if len(report.Errors) == 0 && len(report.Warnings) > 0 && (old == nil || !sameSpec(obj, untyped(old))) {
		for _, text := range report.Warnings {
			warning.AddWarning(ctx, "", text)
		}
	}
	return report.Errors
}

func (s strategy[T]) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	if s.kind.keepsSpec {
		return s.resetting("spec", "status")
	}
	return s.resetting("status")
}

// resetting names the fields that a write cannot change, in each version of the kind's group.
func (s strategy[T]) resetting(names ...string) map[fieldpath.APIVersion]*fieldpath.Set {
	fields := fieldpath.NewSet()
	for _, name := range names {
		fields.Insert(fieldpath.MakePathOrDie(name))
	}
	reset := map[fieldpath.APIVersion]*fieldpath.Set{}
	for _, version := range Scheme.PrioritizedVersionsForGroup(s.version.Group) {
		reset[fieldpath.APIVersion(version.String())] = fields
	}
	return reset
}

func (s strategy[T]) NamespaceScoped() bool                         { return !s.kind.clusterScoped }
func (s strategy[T]) AllowCreateOnUpdate(context.Context) bool      { return s.kind.createsOnUpdate }
func (s strategy[T]) AllowUnconditionalUpdate(context.Context) bool { return !s.kind.needsVersion }
func (s strategy[T]) Canonicalize(runtime.Object)                   {}

func (s strategy[T]) WarningsOnCreate(context.Context, runtime.Object) []string { return nil }
func (s strategy[T]) WarningsOnUpdate(context.Context, runtime.Object, runtime.Object) []string {
	return nil
}

func (s strategy[T]) DefaultGarbageCollectionPolicy(context.Context) rest.GarbageCollectionPolicy {
	if s.kind.orphansByDefault {
		return rest.OrphanDependents
	}
	return rest.DeleteDependents
}

func (s strategy[T]) forDeletion() rest.RESTDeleteStrategy {
	if s.kind.gracePeriod != nil {
		return gracefulStrategy[T]{s}
	}
	return s
}

type gracefulStrategy[T any] struct{ strategy[T] }

func (s gracefulStrategy[T]) CheckGracefulDelete(
	_ context.Context, obj runtime.Object, options *metav1.DeleteOptions,
) bool {
	options.GracePeriodSeconds = new(s.kind.gracePeriod(typed[T](obj), options.GracePeriodSeconds))
	return true
}

// statusStrategy writes the status and ignores changes to the spec.
type statusStrategy[T any] struct{ strategy[T] }

func (s statusStrategy[T]) PrepareForUpdate(ctx context.Context, obj, old runtime.Object) {
	part(obj, "Spec").Set(part(old, "Spec"))
	if s.kind.prepareStatus != nil {
		s.kind.prepareStatus(ctx, typed[T](obj), typed[T](old))
	}
}

func (s statusStrategy[T]) ValidateUpdate(_ context.Context, obj, old runtime.Object) field.ErrorList {
	if s.kind.validateStatus == nil {
		return nil
	}
	return newErrors(obj, old, func(obj runtime.Object) field.ErrorList {
		var report validate.Report
		s.kind.validateStatus(report.Root(), typed[T](obj), typed[T](old))
		return report.Errors
	})
}

func (s statusStrategy[T]) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return s.resetting("spec")
}
