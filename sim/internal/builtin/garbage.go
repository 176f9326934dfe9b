package builtin

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

func garbageCollector() *loop.Controller {
	return &loop.Controller{
		Name:      "garbage-collector",
		Component: "garbage-collector-controller",
		Reconcile: collect,
		Watches:   []loop.Watch{{Keys: garbageKeys}},
	}
}

// garbageKeys returns the keys to check after a change. A key with no resource holds the UID of a deleted object.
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
		owner, _ := loop.Owner(cluster, changed.Namespace, ref.APIVersion, ref.Kind, ref.Name)
		if owner != nil && owner.Deleting {
			keys = append(keys, keyOf(owner)) // The owner may have been waiting for this dependent.
		}
	}
	return keys
}

// collect deletes objects whose owners are gone, and handles the orphan and foregroundDeletion finalizers.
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
			if err := patchCollected(c, dependent, "ownerReferences", withoutOwner(dependent, o.UID)); err != nil {
				return done, err
			}
		}
		return done, patchCollected(c, o, "finalizers", without(o.Finalizers, metav1.FinalizerOrphanDependents))

	case waitsForDependents(o):
		if err := collectDependents(c, o.UID); err != nil {
			return done, err
		}
		blocks := func(ref metav1.OwnerReference) bool {
			return ref.UID == o.UID && ptr.Deref(ref.BlockOwnerDeletion, false)
		}
		for _, dependent := range c.Dependents(o.UID) {
			if slices.ContainsFunc(dependent.Owners, blocks) {
				return done, nil
			}
		}
		return done, patchCollected(c, o, "finalizers", without(o.Finalizers, metav1.FinalizerDeleteDependents))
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

// checkOwners deletes an object that has no owner left. If the object still has an owner, it removes the references to
// the missing owners. The UID leaving may name an owner that is known to be deleted. It follows attemptToDeleteItem.
func checkOwners(c *loop.Context, o *object.Object, leaving types.UID) error {
	policy := metav1.DeletePropagationBackground
	unresolvable := false
	remaining := filter(o.Owners, func(ref metav1.OwnerReference) bool {
		owner, served := loop.Owner(c, o.Namespace, ref.APIVersion, ref.Kind, ref.Name)
		if !served {
			return ref.UID != leaving // An owner whose kind is not served cannot be looked up, so it may still exist.
		}
		if owner == nil || owner.UID != ref.UID {
			resource := c.Served(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind())
			if resource.Namespaced && ref.UID != leaving {
				reportOtherNamespace(c, o, ref, resource.GroupResource())
			}
			unresolvable = unresolvable || resource.Namespaced && o.Namespace == ""
			return false
		}
		if waitsForDependents(owner) && len(c.Dependents(o.UID)) > 0 {
			policy = metav1.DeletePropagationForeground
		}
		return !waitsForDependents(owner)
	})
	if unresolvable {
		return nil // A cluster-scoped object cannot say which namespace its owner is in, so it is never collected.
	}
	switch len(remaining) {
	case len(o.Owners):
		return nil
	case 0:
		if err := readPreferred(c, o.Resource, o.Namespace, o.Name); err != nil {
			return err
		}
		return c.DeleteStored(o, policy)
	}
	return patchCollected(c, o, "ownerReferences", remaining)
}

// reportOtherNamespace records a warning if the owner that a reference names exists, but in another namespace.
// It follows reportInvalidNamespaceOwnerRef.
func reportOtherNamespace(c *loop.Context, o *object.Object, ref metav1.OwnerReference, resource schema.GroupResource) {
	isOwner := func(other *object.Object) bool { return other.UID == ref.UID && other.Namespace != o.Namespace }
	if !slices.ContainsFunc(c.List(resource, ""), isOwner) {
		return
	}
	const reason = "OwnerRefInvalidNamespace"
	message := fmt.Sprintf("ownerRef [%s/%s, namespace: %s, name: %s, uid: %s] does not exist in namespace %[3]q",
		ref.APIVersion, ref.Kind, o.Namespace, ref.Name, ref.UID)
	if about := (&unstructured.Unstructured{Object: o.Fields()}); !c.Recorded(about, reason, message) {
		c.Warn(about, reason, "%s", message)
	}
}

// patchCollected replaces one field of an object's metadata, if the garbage collector can read the object.
func patchCollected(c *loop.Context, o *object.Object, field string, value any) error {
	if err := readPreferred(c, o.Resource, o.Namespace, o.Name); err != nil {
		return err
	}
	return c.PatchMetadata(o, field, value)
}

func waitsForDependents(o *object.Object) bool {
	return o.Deleting && slices.Contains(o.Finalizers, metav1.FinalizerDeleteDependents)
}

func withoutOwner(o *object.Object, owner types.UID) []metav1.OwnerReference {
	return filter(o.Owners, func(ref metav1.OwnerReference) bool { return ref.UID != owner })
}
