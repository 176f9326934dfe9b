package registry

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"
	storageerrors "k8s.io/apiserver/pkg/storage/errors"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/apiserver/pkg/util/dryrun"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/store"
)

// InMemory makes an upstream store use the request's cluster instead of etcd.
type InMemory struct {
	Kind string
	// Resource is set only if the objects are stored under another resource.
	Resource schema.GroupResource
	// Codec reads and writes the stored JSON.
	Codec runtime.Codec
	// Read, if set, replaces the Codec's decoding with a cheaper way. It must not let out share memory with stored.
	Read func(stored *object.Object, out runtime.Object) error
	// CallsPods is true if the Codec calls a conversion webhook, so that it needs the cluster's lock.
	CallsPods bool
}

// GetRESTOptions implements [generic.RESTOptionsGetter].
func (o InMemory) GetRESTOptions(resource schema.GroupResource, _ runtime.Object) (generic.RESTOptions, error) {
	resource = cmp.Or(o.Resource, resource)
	return generic.RESTOptions{
		StorageConfig:           &storagebackend.ConfigForResource{Config: storagebackend.Config{Codec: o.Codec}},
		EnableGarbageCollection: true,
		DeleteCollectionWorkers: 1,
		ResourcePrefix:          store.Prefix(resource),
		Decorator: func(
			_ *storagebackend.ConfigForResource, _ string, _ func(runtime.Object) (string, error),
			newItem, _ func() runtime.Object, _ storage.AttrFunc, _ storage.IndexerFuncs, _ *cache.Indexers,
		) (storage.Interface, factory.DestroyFunc, error) {
			return &memory{resource, o.Kind, o.Codec, o.Read, newItem, o.CallsPods}, func() {}, nil
		},
	}, nil
}

// REST is upstream's generic store, changed to use the cluster's clock and seed.
type REST struct{ *genericregistry.Store }

// NewREST wraps a store that was completed with [InMemory]. It replaces the store's BeginCreate and BeginUpdate hooks.
func NewREST(s *genericregistry.Store) REST {
	s.BeginCreate = beginCreate
	s.BeginUpdate = beginUpdate
	return REST{s}
}

// Create creates an object. It takes the suffix of a generated name from the cluster's seed.
func (r REST) Create(
	ctx context.Context, obj runtime.Object, validate rest.ValidateObjectFunc, options *metav1.CreateOptions,
) (runtime.Object, error) {
	growStack()
	backend, info := From(ctx), Meta(obj)
	if base := info.GetGenerateName(); base != "" {
		base = base[:min(len(base), names.MaxGeneratedNameLength)]
		for info.GetName() == "" {
			name := base + backend.Chance.Suffix(5)
			if backend.Get(r.DefaultQualifiedResource, info.GetNamespace(), name) == nil {
				info.SetName(name)
			}
		}
	}
	return r.Store.Create(ctx, obj, validate, options)
}

// Delete deletes an object. A dry run never reaches the storage, so Delete corrects its deletion time here.
func (r REST) Delete(
	ctx context.Context, name string, validate rest.ValidateObjectFunc, options *metav1.DeleteOptions,
) (runtime.Object, bool, error) {
	out, gone, err := r.Store.Delete(ctx, name, validate, options)
	if err != nil || options == nil || !dryrun.IsDryRun(options.DryRun) {
		return out, gone, err
	}
	old, err := r.Get(ctx, name, &metav1.GetOptions{})
	if info, notObject := meta.Accessor(out); err == nil && notObject == nil {
		restampDeletion(info, deletionOf(Meta(old)), From(ctx).Now())
	}
	return out, gone, err
}

// Amend changes a stored object with no validation and no field manager, as upstream does
// for bindings and for the first deletion of a namespace or a CRD.
func (r REST) Amend(
	ctx context.Context, name string, dryRun []string, preconditions *metav1.Preconditions,
	change func(runtime.Object) error,
) (runtime.Object, error) {
	key, err := r.KeyFunc(ctx, name)
	if err != nil {
		return nil, err
	}
	out := r.New()
	update := storage.SimpleUpdate(func(obj runtime.Object) (runtime.Object, error) { return obj, change(obj) })
	required := (*storage.Preconditions)(preconditions)
	err = r.Storage.GuaranteedUpdate(ctx, key, out, false, required, update, dryrun.IsDryRun(dryRun), nil)
	if _, isStatus := err.(apierrors.APIStatus); err != nil && !isStatus {
		err = storageerrors.InterpretUpdateError(err, r.DefaultQualifiedResource, name)
	}
	return out, err
}

// PartStrategy updates one part of an object, such as its status.
type PartStrategy interface {
	rest.RESTUpdateStrategy
	rest.ResetFieldsStrategy
}

// Part is a subresource that reads the whole object and writes some of it.
type Part struct{ store *genericregistry.Store }

// Part returns the subresource that a strategy describes.
func (r REST) Part(strategy PartStrategy) Part {
	s := *r.Store
	s.UpdateStrategy = strategy
	s.ResetFieldsStrategy = strategy
	return Part{&s}
}

// New implements [rest.Updater].
func (p Part) New() runtime.Object { return p.store.New() }

// Get implements [rest.Getter].
func (p Part) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	return p.store.Get(ctx, name, options)
}

// Update implements [rest.Updater]. It never creates the object.
func (p Part) Update(
	ctx context.Context, name string, update rest.UpdatedObjectInfo, validateCreate rest.ValidateObjectFunc,
	validateUpdate rest.ValidateObjectUpdateFunc, _ bool, options *metav1.UpdateOptions,
) (runtime.Object, bool, error) {
	return p.store.Update(ctx, name, update, validateCreate, validateUpdate, false, options)
}

// GetResetFields implements [rest.ResetFieldsStrategy].
func (p Part) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return p.store.GetResetFields()
}
