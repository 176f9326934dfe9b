package object

import "k8s.io/apimachinery/pkg/runtime/schema"

// Key names an object in a controller's work queue.
type Key struct {
	Namespace string `json:"Namespace"`
	Name      string `json:"Name"`
	// Resource is set only by controllers that work on every kind.
	Resource schema.GroupResource `json:"Resource,omitzero"`
}

// Ref names an object of any kind. The object does not have to exist.
type Ref struct {
	Resource  schema.GroupResource `json:"Resource"`
	Kind      string               `json:"Kind,omitempty"`
	Namespace string               `json:"Namespace,omitempty"`
	Name      string               `json:"Name"`
}

// Ref returns a reference to the object.
func (o *Object) Ref() Ref { return Ref{o.Resource, o.Kind, o.Namespace, o.Name} }

// In looks the object up in a cluster. It returns nil if the object does not exist.
func (r Ref) In(cluster Reader) *Object { return cluster.Get(r.Resource, r.Namespace, r.Name) }

// Names reports whether two references name the same object. It ignores Kind, which may be empty.
func (r Ref) Names(other Ref) bool {
	return r.Resource == other.Resource && r.Namespace == other.Namespace && r.Name == other.Name
}

// String returns a text such as "Pod web". If Kind is empty, the form is "pods/web".
func (r Ref) String() string {
	if r.Kind == "" {
		return r.Resource.Resource + "/" + r.Name
	}
	return r.Kind + " " + r.Name
}
