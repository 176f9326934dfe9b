package builtin

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func garbageCollector() *loop.Controller {
	return &loop.Controller{Name: "garbage-collector", Reconcile: collect, Watches: []loop.Watch{{Keys: garbageKeys}}}
}

// garbageKeys names objects to look at. A key with no resource is the UID of an object that is gone.
func garbageKeys(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
	keyOf := func(o *object.Object) loop.Key {
		return loop.Key{Resource: o.Resource, Namespace: o.Namespace, Name: o.Name}
	}
	switch {
	case cluster.Get(changed.Resource, changed.Namespace, changed.Name) == nil:
		keys = append(keys, loop.Key{Name: string(changed.UID)})
	case changed.Deleting || len(changed.Owners) > 0:
		keys = append(keys, keyOf(changed))
	}
	for _, ref := range changed.Owners {
		if owner, _ := loop.Owner(cluster, changed.Namespace, ref.APIVersion, ref.Kind, ref.Name); owner != nil && owner.Deleting {
			keys = append(keys, keyOf(owner)) // It may have been waiting for this dependent.
		}
	}
	return keys
}

// collect deletes objects whose owners are gone, and serves the orphan and foreground finalizers.
func collect(c *loop.Context, key loop.Key) (loop.Result, error) {
	if key.Resource.Empty() {
		return done, collectDependents(c, types.UID(key.Name))
	}
	o := c.Get(key.Resource, key.Namespace, key.Name)
	switch {
	case o == nil:
		return done, nil
	case !o.Deleting:
		return done, checkOwners(c, o, "")

	case slices.Contains(o.Finalizers, metav1.FinalizerOrphanDependents):
		for _, dependent := range c.Dependents(o.UID) {
			if err := c.PatchMetadata(dependent, "ownerReferences", withoutOwner(dependent, o.UID)); err != nil {
				return done, err
			}
		}
		return done, c.PatchMetadata(o, "finalizers", without(o.Finalizers, metav1.FinalizerOrphanDependents))

	case waitsForDependents(o):
		if err := collectDependents(c, o.UID); err != nil {
			return done, err
		}
		blocks := func(ref metav1.OwnerReference) bool {
			return ref.UID == o.UID && ptr.Deref(ref.BlockOwnerDeletion, false)
		}
		if slices.ContainsFunc(c.Dependents(o.UID), func(d *object.Object) bool { return slices.ContainsFunc(d.Owners, blocks) }) {
			return done, nil
		}
		return done, c.PatchMetadata(o, "finalizers", without(o.Finalizers, metav1.FinalizerDeleteDependents))
	}
	return done, nil
}

func collectDependents(c *loop.Context, owner types.UID) (err error) {
	for _, dependent := range c.Dependents(owner) {
		if !dependent.Deleting {
			err = errors.Join(err, checkOwners(c, dependent, owner))
		}
	}
	return err
}

// checkOwners deletes an object with no owner left, and drops the references to lost ones from
// an object that has another. It follows attemptToDeleteItem.
func checkOwners(c *loop.Context, o *object.Object, leaving types.UID) error {
	policy := metav1.DeletePropagationBackground
	solid := keep(o.Owners, func(ref metav1.OwnerReference) bool {
		owner, served := loop.Owner(c, o.Namespace, ref.APIVersion, ref.Kind, ref.Name)
		if !served {
			return ref.UID != leaving // An owner of an unknown kind cannot be shown to be gone.
		}
		if owner == nil || owner.UID != ref.UID {
			return false
		}
		if waitsForDependents(owner) && len(c.Dependents(o.UID)) > 0 {
			policy = metav1.DeletePropagationForeground
		}
		return !waitsForDependents(owner)
	})
	switch len(solid) {
	case len(o.Owners):
		return nil
	case 0:
		return c.DeleteStored(o, policy)
	}
	return c.PatchMetadata(o, "ownerReferences", solid)
}

func waitsForDependents(o *object.Object) bool {
	return o.Deleting && slices.Contains(o.Finalizers, metav1.FinalizerDeleteDependents)
}

func withoutOwner(o *object.Object, owner types.UID) []metav1.OwnerReference {
	return keep(o.Owners, func(ref metav1.OwnerReference) bool { return ref.UID != owner })
}
