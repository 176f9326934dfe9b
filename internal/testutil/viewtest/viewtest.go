// Package viewtest builds an [observe.View] by hand, for tests that do not need the simulator.
package viewtest

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// Cluster is a list of kinds and objects. Nothing validates the objects, and no controller acts on them.
type Cluster struct {
	t       testing.TB
	kinds   []observe.Kind
	objects reader
}

// New returns a cluster that serves a few built-in kinds, and has no objects.
func New(t testing.TB) *Cluster {
	c := &Cluster{t: t}
	for _, kind := range []string{"ConfigMap", "Node", "Pod"} {
		c.addKind(corev1.SchemeGroupVersion.WithKind(kind), false)
	}
	for _, kind := range []string{"Deployment", "ReplicaSet"} {
		c.addKind(appsv1.SchemeGroupVersion.WithKind(kind), false)
	}
	return c
}

// AddCustomKind makes the cluster serve a namespaced custom kind. It adds no CRD object.
func (c *Cluster) AddCustomKind(kind schema.GroupVersionKind) { c.addKind(kind, true) }

func (c *Cluster) addKind(kind schema.GroupVersionKind, custom bool) {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	c.kinds = append(c.kinds, observe.Kind{
		GroupVersionKind: kind,
		Resource:         resource.GroupResource(),
		Namespaced:       kind.Kind != "Node",
		Custom:           custom,
	})
}

// Add stores an object at the next revision, in the default namespace if its kind is namespaced. owner becomes its
// controller, and may be nil. manifest is YAML with the object's other fields.
func (c *Cluster) Add(kindName, name string, owner *object.Object, manifest string) *object.Object {
	c.t.Helper()
	view := c.View()
	kind, served := view.Kind(kindName)
	if !served {
		c.t.Fatalf("the cluster does not serve the kind %s", kindName)
	}
	var u unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &u.Object); err != nil {
		c.t.Fatal(err)
	}
	u.SetGroupVersionKind(kind.GroupVersionKind)
	u.SetName(name)
	u.SetUID(types.UID(kindName + "/" + name))
	if kind.Namespaced {
		u.SetNamespace(metav1.NamespaceDefault)
	}
	if owner != nil {
		ownerKind, _ := view.Kind(owner.Kind)
		ownerMeta := &metav1.ObjectMeta{Name: owner.Name, UID: owner.UID}
		u.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(ownerMeta, ownerKind.GroupVersionKind)})
	}
	data, err := u.MarshalJSON()
	if err != nil {
		c.t.Fatal(err)
	}
	o := &object.Object{
		Resource:   kind.Resource,
		Kind:       kind.Kind,
		Namespace:  u.GetNamespace(),
		Name:       name,
		UID:        u.GetUID(),
		Revision:   view.Revision + 1,
		Deleting:   u.GetDeletionTimestamp() != nil,
		Labels:     u.GetLabels(),
		Owners:     u.GetOwnerReferences(),
		Finalizers: u.GetFinalizers(),
		JSON:       data,
	}
	c.objects = append(c.objects, o)
	return o
}

// View returns the cluster as it is now. The view does not show objects that are added later.
func (c *Cluster) View() observe.View {
	return observe.View{
		Reader:       c.objects,
		Revision:     int64(len(c.objects)),
		Kinds:        c.kinds,
		NotSimulated: func(*object.Object) []string { return nil },
		Catalog:      func() (*observe.Catalog, error) { return &observe.Catalog{}, nil },
	}
}

// reader is an [object.Reader] that returns objects in the order in which they were added.
type reader []*object.Object

func (r reader) Get(resource schema.GroupResource, namespace, name string) *object.Object {
	for _, o := range r {
		if o.Resource == resource && o.Namespace == namespace && o.Name == name {
			return o
		}
	}
	return nil
}

func (r reader) List(resource schema.GroupResource, namespace string) (found []*object.Object) {
	for _, o := range r {
		if o.Resource == resource && (namespace == "" || o.Namespace == namespace) {
			found = append(found, o)
		}
	}
	return found
}

func (r reader) Dependents(owner types.UID) (found []*object.Object) {
	for _, o := range r {
		if slices.ContainsFunc(o.Owners, func(ref metav1.OwnerReference) bool { return ref.UID == owner }) {
			found = append(found, o)
		}
	}
	return found
}
