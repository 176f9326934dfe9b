package takeaway

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// These kinds need special handling.
var (
	accountKind      = schema.GroupKind{Kind: "ServiceAccount"}
	configMapKind    = schema.GroupKind{Kind: "ConfigMap"}
	definitionKind   = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	deploymentKind   = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	jobKind          = schema.GroupKind{Group: "batch", Kind: "Job"}
	leaseKind        = schema.GroupKind{Group: "coordination.k8s.io", Kind: "Lease"}
	namespaceKind    = schema.GroupKind{Kind: "Namespace"}
	nodeKind         = schema.GroupKind{Kind: "Node"}
	podKind          = schema.GroupKind{Kind: "Pod"}
	secretKind       = schema.GroupKind{Kind: "Secret"}
	serviceKind      = schema.GroupKind{Kind: "Service"}
	volumeKind       = schema.GroupKind{Kind: "PersistentVolume"}
	applicationKind  = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	subscriptionKind = schema.GroupKind{Group: "operators.coreos.com", Kind: "Subscription"}
)

func groupKind(ref object.Ref) schema.GroupKind {
	return schema.GroupKind{Group: ref.Resource.Group, Kind: ref.Kind}
}

func kindOf(o *object.Object) schema.GroupKind { return groupKind(o.Ref()) }

func hasKind(o *object.Object, kind schema.GroupKind) bool { return kindOf(o) == kind }

// inventory holds a cluster's objects, and can tell where each object came from.
type inventory struct {
	view    observe.View
	catalog *observe.Catalog
	// objects holds every object except Events, in the order of discovery and then by namespace and name.
	objects []*object.Object
	kinds   map[schema.GroupKind]observe.Kind
	// initial holds the objects that every new cluster has, as they are at the start.
	initial map[object.Ref]*object.Object
}

func newInventory(view observe.View, catalog *observe.Catalog) *inventory {
	in := &inventory{
		view:    view,
		catalog: catalog,
		kinds:   map[schema.GroupKind]observe.Kind{},
		initial: map[object.Ref]*object.Object{},
	}
	for _, kind := range view.Kinds {
		if _, listed := in.kinds[kind.GroupKind()]; listed {
			continue
		}
		in.kinds[kind.GroupKind()] = kind
		if kind.Custom || kind.Kind != "Event" {
			in.objects = append(in.objects, view.List(kind.Resource, "")...)
		}
	}
	for _, o := range catalog.Initial {
		in.initial[o.Ref()] = o
	}
	return in
}

// refFor returns the reference to an object, and false if the cluster does not serve its kind.
func (in *inventory) refFor(kind schema.GroupKind, namespace, name string) (object.Ref, bool) {
	served, ok := in.kinds[kind]
	if !served.Namespaced {
		namespace = ""
	}
	return object.Ref{Resource: served.Resource, Kind: kind.Kind, Namespace: namespace, Name: name}, ok
}

// refOfManifest is like refFor, for a manifest. It uses namespace unless the manifest names a namespace itself.
func (in *inventory) refOfManifest(manifest *unstructured.Unstructured, namespace string) (object.Ref, bool) {
	if own := manifest.GetNamespace(); own != "" {
		namespace = own
	}
	return in.refFor(manifest.GroupVersionKind().GroupKind(), namespace, manifest.GetName())
}

// get returns nil if there is no such object.
func (in *inventory) get(kind schema.GroupKind, namespace, name string) *object.Object {
	ref, _ := in.refFor(kind, namespace, name)
	return ref.In(in.view)
}

// needsManifest reports whether an object needs a manifest, because nothing in a new cluster would create it.
func (in *inventory) needsManifest(o *object.Object) bool {
	switch {
	case o.Deleting || isByConnectedOperator(o):
		return false
	case hasKind(o, leaseKind):
		return isByPerson(o) && !isByConnectedProgram(o)
	case o.Origin == nil:
		// An object that was created empty has no managedFields. The only empty objects that controllers create are the
		// default ServiceAccounts.
		wasEmpty := len(managedFields(o)) == 0 && o.Name != "default"
		return in.initial[o.Ref()] == nil && len(o.Owners) == 0 && (hasToolEntry(o) || wasEmpty)
	}
	return isByPerson(o) || in.isLeftOver(o)
}

// isLeftOver reports whether a controller created an object for another object that has since been deleted.
func (in *inventory) isLeftOver(o *object.Object) bool {
	return isGenerated(o) && len(o.Owners) == 0 && o.Origin.For.Kind != "" && o.Origin.For.In(in.view) == nil
}

// firstCause follows the causes of a generated object back to the object that made the controllers act.
func (in *inventory) firstCause(o *object.Object) *object.Object {
	for range maxDepth {
		if !isGenerated(o) || o.Origin.For.In(in.view) == nil {
			break
		}
		o = o.Origin.For.In(in.view)
	}
	return o
}

// maxDepth limits how many causes are followed, because causes may form a cycle.
const maxDepth = 8

// isGenerated reports whether a controller in the cluster created an object.
func isGenerated(o *object.Object) bool { return o.Origin != nil && o.Origin.Controller != "" }

// isByPerson reports whether an object was created from outside the cluster.
func isByPerson(o *object.Object) bool { return o.Origin != nil && o.Origin.Controller == "" }

// isByConnectedProgram reports whether a connected program created an object. Tools that people use by hand, such as
// kubectl, do not count.
func isByConnectedProgram(o *object.Object) bool {
	source := o.Origin.Recorded()
	tool := strings.TrimSuffix(strings.ToLower(source.Client), ".exe")
	return source.By == object.Client && !slices.Contains([]string{"kubectl", "helm", "k9s"}, tool)
}

func isByConnectedOperator(o *object.Object) bool {
	return isByConnectedProgram(o) && o.Controller() != nil
}

// hasStableName reports whether a controller would give an object the same name on another cluster.
func hasStableName(o *object.Object) bool {
	hashed := []string{
		"ControllerRevision",
		"EndpointSlice",
		"Job",
		"PersistentVolume",
		"Pod",
		"ReplicaSet",
		"InstallPlan",
	}
	return stringAt(o.Fields(), "metadata", "generateName") == "" && !slices.Contains(hashed, o.Kind)
}

func isWebhookConfiguration(ref object.Ref) bool {
	return ref.Resource.Group == "admissionregistration.k8s.io"
}

// definitionOf returns the CRD of an object's kind, or nil if the kind is built in.
func (in *inventory) definitionOf(o *object.Object) *object.Object {
	if !in.kinds[kindOf(o)].Custom {
		return nil
	}
	return in.get(definitionKind, "", o.Resource.String())
}

// target names an object in a kubectl command.
func (in *inventory) target(ref object.Ref) string {
	resource := strings.ToLower(ref.Kind)
	switch kind := groupKind(ref); {
	case kind == definitionKind:
		resource = "crd"
	case in.kinds[kind].Custom:
		resource = ref.Resource.String()
	}
	return quote(resource+"/"+ref.Name) + inNamespace(ref.Namespace)
}
