package registry

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/storage"

	"oplab/internal/cluster/object"
)

// memory is the [storage.Interface] of one resource, for all clusters. A cluster handles one request at a time,
// so memory never has to retry a write, as the etcd storage does.
type memory struct {
	resource schema.GroupResource
	kind     string
	codec    runtime.Codec
	read     func(*object.Object, runtime.Object) error
	newItem  func() runtime.Object
	// callsPods is [InMemory.CallsPods].
	callsPods bool
}

var versioner storage.APIObjectVersioner

func (m *memory) Get(ctx context.Context, key string, opts storage.GetOptions, out runtime.Object) error {
	if err := From(ctx).checkReached(opts.ResourceVersion); err != nil {
		return err
	}
	stored := From(ctx).At(key)
	switch {
	case stored != nil:
		return m.decode(stored, out)
	case opts.IgnoreNotFound:
		return runtime.SetZeroValue(out)
	default:
		return storage.NewKeyNotFoundError(key, 0)
	}
}

func (m *memory) Create(ctx context.Context, key string, obj, out runtime.Object, _ uint64) error {
	if version, err := versioner.ObjectResourceVersion(obj); err == nil && version != 0 {
		return storage.ErrResourceVersionSetOnCreate
	}
	backend := From(ctx)
	if backend.At(key) != nil {
		return storage.NewKeyExistsError(key, 0)
	}
	return m.put(backend, nil, obj, out)
}

func (m *memory) GuaranteedUpdate(
	ctx context.Context, key string, out runtime.Object, ignoreNotFound bool,
	preconditions *storage.Preconditions, tryUpdate storage.UpdateFunc, _ runtime.Object,
) error {
	growStack()
	backend := From(ctx)
	current := m.newItem()
	if err := m.Get(ctx, key, storage.GetOptions{IgnoreNotFound: ignoreNotFound}, current); err != nil {
		return err
	}
	if err := preconditions.Check(key, current); err != nil {
		return err
	}
	stored := backend.At(key)
	var response storage.ResponseMeta
	if stored != nil {
		response.ResourceVersion = uint64(stored.Revision)
	}
	before := deletionOf(Meta(current))
	next, _, err := tryUpdate(current, response)
	if err != nil {
		return err
	}
	restampDeletion(Meta(next), before, backend.Now())
	return m.put(backend, stored, next, out)
}

func (m *memory) Delete(
	ctx context.Context, key string, out runtime.Object, preconditions *storage.Preconditions,
	validate storage.ValidateObjectFunc, _ runtime.Object, _ storage.DeleteOptions,
) error {
	if err := m.Get(ctx, key, storage.GetOptions{}, out); err != nil {
		return err
	}
	if err := preconditions.Check(key, out); err != nil {
		return err
	}
	if err := validate(ctx, out); err != nil {
		return err
	}
	backend := From(ctx)
	backend.Trace.stored(backend.At(key), nil, backend.Revision+1)
	backend.Delete(backend.At(key))
	return versioner.UpdateObject(out, uint64(backend.Revision))
}

func (m *memory) put(backend *Backend, old *object.Object, obj, out runtime.Object) error {
	revision := backend.Revision + 1
	data, err := m.encode(obj, revision)
	if err != nil {
		return err
	}
	if old != nil && isUnchanged(old, data, revision) {
		backend.Trace.stored(old, old, old.Revision)
		return m.decode(old, out) // A write that changes nothing uses no revision and causes no watch event.
	}
	info := Meta(obj)
	if err := checkRoom(backend, old, info, len(data)); err != nil {
		return apierrors.NewForbidden(m.resource, info.GetName(), err)
	}
	stored := &object.Object{
		Resource: m.resource, Kind: m.kind, Namespace: info.GetNamespace(), Name: info.GetName(),
		UID: info.GetUID(), Revision: revision, Created: info.GetCreationTimestamp().Time,
		Deleting: info.GetDeletionTimestamp() != nil, Labels: maps.Clone(info.GetLabels()),
		Owners: slices.Clone(info.GetOwnerReferences()), Finalizers: slices.Clone(info.GetFinalizers()),
		JSON: data, Origin: backend.Trace.originOf(old),
	}
	if pod, ok := obj.(*corev1.Pod); ok {
		stored.Node = pod.Spec.NodeName
	}
	if err := m.decode(stored, out); err != nil {
		return err
	}
	backend.Trace.stored(old, stored, revision)
	backend.Put(stored)
	return nil
}

// isUnchanged reports whether data equals the stored JSON in everything but the resourceVersion, which is revision.
func isUnchanged(stored *object.Object, data []byte, revision int64) bool {
	const field = `"resourceVersion":"%d"`
	atStoredRevision := bytes.Replace(data, fmt.Appendf(nil, field, revision),
		fmt.Appendf(nil, field, stored.Revision), 1)
	return bytes.Equal(stored.JSON, atStoredRevision)
}

// checkRoom refuses a write that would exceed the cluster's limits. Its errors look like those of a ResourceQuota.
// An object may always shrink or be marked for deletion, so a full cluster can be emptied.
func checkRoom(backend *Backend, old *object.Object, next metav1.Object, size int) error {
	objects, used := backend.Size()
	if old == nil && objects >= MaxObjects {
		return fmt.Errorf("exceeded quota: oplab, requested: objects=1, used: objects=%d, limited: objects=%d",
			objects, MaxObjects)
	}
	_, isPod := next.(*corev1.Pod)
	if isPod && old == nil && len(backend.List(corev1.Resource("pods"), "")) >= MaxPods {
		return fmt.Errorf("exceeded quota: oplab, requested: pods=1, used: pods=%d, limited: pods=%[1]d", MaxPods)
	}
	if old != nil {
		size -= len(old.JSON)
		if !old.Deleting && next.GetDeletionTimestamp() != nil {
			return nil
		}
	}
	if size > 0 && used+size > MaxBytes {
		return fmt.Errorf("exceeded quota: oplab, requested: bytes=%d, used: bytes=%d, limited: bytes=%d",
			size, used, MaxBytes)
	}
	if old == nil {
		size += ObjectOverhead
	}
	if size > 0 && backend.Guard != nil {
		if err := backend.Guard(size); err != nil {
			return fmt.Errorf("exceeded quota: oplab, because %w", err)
		}
	}
	return nil
}

func (m *memory) encode(obj runtime.Object, revision int64) ([]byte, error) {
	if err := versioner.UpdateObject(obj, uint64(revision)); err != nil {
		return nil, err
	}
	data, err := runtime.Encode(m.codec, obj)
	return bytes.Clone(bytes.TrimSpace(data)), err // The clone drops the encoder's spare capacity.
}

func (m *memory) decode(stored *object.Object, out runtime.Object) error {
	if err := runtime.SetZeroValue(out); err != nil {
		return err
	}
	if m.read != nil {
		return m.read(stored, out)
	}
	return runtime.DecodeInto(m.codec, stored.JSON, out)
}

// Meta returns the metadata of an object that is known to have some.
func Meta(obj runtime.Object) metav1.Object {
	info, err := meta.Accessor(obj)
	if err != nil {
		panic(err)
	}
	return info
}

func (m *memory) Versioner() storage.Versioner { return versioner }

func (m *memory) GetCurrentResourceVersion(ctx context.Context) (uint64, error) {
	return uint64(From(ctx).Revision), nil
}

// The remaining methods exist for etcd's maintenance, so they do nothing here.

func (m *memory) Stats(context.Context) (storage.Stats, error)        { return storage.Stats{}, nil }
func (m *memory) ReadinessCheck() error                               { return nil }
func (m *memory) RequestWatchProgress(context.Context) error          { return nil }
func (m *memory) EnableResourceSizeEstimation(storage.KeysFunc) error { return nil }
func (m *memory) CompactRevision() int64                              { return 0 }
