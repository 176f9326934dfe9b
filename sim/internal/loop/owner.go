package loop

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
)

// ControlledBy returns the owner references for an object that owner controls.
func ControlledBy(owner metav1.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, object.TypeOf(owner).Kind)}
}

// Owner returns the object that an owner reference in a namespace names, or nil.
// It reports false if the cluster does not serve the owner's kind.
func Owner(cluster object.Reader, namespace, apiVersion, kind, name string) (*object.Object, bool) {
	resource := apiserver.ResourceFor(cluster, schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind())
	if resource == nil {
		return nil, false
	}
	if !resource.Namespaced {
		namespace = ""
	}
	return cluster.Get(resource.GroupResource(), namespace, name), true
}

// topOwner follows controller references upwards, and returns the UID of the last object that it reaches.
func topOwner(cluster object.Reader, o *object.Object) types.UID {
	const maxDepth = 8 // Owner references can form a cycle.
	for range maxDepth {
		ref := o.Controller()
		if ref == nil {
			break
		}
		owner, _ := Owner(cluster, o.Namespace, ref.APIVersion, ref.Kind, ref.Name)
		if owner == nil {
			break
		}
		o = owner
	}
	return o.UID
}
