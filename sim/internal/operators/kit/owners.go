package kit

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

// SetControllerReference makes owner the controller of an object, and sends no request.
// An object has at most one controller, so it is an error if the object has a different one.
func SetControllerReference(owner, controlled metav1.Object) error {
	if err := CheckController(owner, controlled); err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(controlled.GetOwnerReferences()), func(ref metav1.OwnerReference) bool {
		return ref.UID == owner.GetUID()
	})
	controlled.SetOwnerReferences(append(others, loop.ControlledBy(owner)...))
	return nil
}

// CheckController returns an error if an object has a controller other than owner.
func CheckController(owner, obj metav1.Object) error {
	if current := metav1.GetControllerOf(obj); current != nil && current.UID != owner.GetUID() {
		return alreadyOwned(obj, current)
	}
	return nil
}

func alreadyOwned(obj metav1.Object, by *metav1.OwnerReference) error {
	return fmt.Errorf("%s is already owned by another %s controller %s", kindAndName(obj), by.Kind, by.Name)
}
