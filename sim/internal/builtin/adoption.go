package builtin

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// claim returns the objects of type T that are owner's to manage. It adopts orphans that match
// the selector and releases children that no longer do, as ControllerRefManager does.
func claim[T any](c *loop.Context, owner metav1.Object, selector *metav1.LabelSelector) ([]*T, error) {
	matches, resource := object.Matching(object.Selector(selector)), object.ResourceOf[T]()
	if owner.GetDeletionTimestamp() == nil {
		for _, o := range c.List(resource, owner.GetNamespace()) {
			ref := o.Controller()
			var owners []metav1.OwnerReference
			switch {
			case ref == nil && !o.Deleting && matches(o):
				owners = slices.Concat(o.Owners, loop.ControlledBy(owner))
			case ref != nil && ref.UID == owner.GetUID() && !matches(o):
				owners = withoutOwner(o, ref.UID)
			default:
				continue
			}
			if err := c.PatchMetadata(o, "ownerReferences", owners); err != nil {
				return nil, err
			}
		}
	}
	return object.Owned[T](c, owner.GetUID()), nil
}

// adopters wakes every Owner whose selector matches an orphaned Child.
func adopters[Owner, Child any](selector func(*Owner) *metav1.LabelSelector) loop.Watch {
	return loop.Watching[Child](func(cluster object.Reader, child *object.Object) []loop.Key {
		if child.Controller() != nil {
			return nil
		}
		return loop.KeysOf(cluster, child.Namespace, func(owner *Owner) bool { return object.Selects(selector(owner), child.Labels) })
	})
}
