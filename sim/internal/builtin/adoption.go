package builtin

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// adopt returns the objects of type T that owner controls. It first adopts the orphans that match the selector, and
// releases the children that no longer match, as ControllerRefManager does.
func adopt[T any](c *loop.Context, owner metav1.Object, selector *metav1.LabelSelector) ([]*T, error) {
	matches := object.Matching(object.Selector(selector))
	if owner.GetDeletionTimestamp() == nil {
		for _, o := range c.List(object.ResourceOf[T](), owner.GetNamespace()) {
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

// watchOrphans returns a watch that queues every Owner whose selector matches a Child that has no controller.
func watchOrphans[Owner, Child any](selector func(*Owner) *metav1.LabelSelector) loop.Watch {
	return loop.Watching[Child](func(cluster object.Reader, child *object.Object) []loop.Key {
		if child.Controller() != nil {
			return nil
		}
		return loop.KeysOf(cluster, child.Namespace, func(owner *Owner) bool {
			return object.Selects(selector(owner), child.Labels)
		})
	})
}
