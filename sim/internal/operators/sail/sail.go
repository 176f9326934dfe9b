// Package sail simulates the Sail operator, which installs Istio. An Istio owns an
// IstioRevision, and that owns istiod, which adds a proxy to the pods of labelled namespaces.
package sail

import (
	"cmp"
	"embed"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/charts"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests all:chart
var files embed.FS

const name = "sail-operator"

// Chart is what helm installs.
var Chart = charts.Chart{
	Name: name, Description: "The Sail operator, which installs Istio", Files: files, Generated: kit.CRDsFolder(files),
	Versions: []charts.Version{{Chart: "1.30.3", App: "1.30.3"}},
}

// Package is the catalog's entry.
var Package = func() kit.Package {
	revisions := kit.Background("sail-revisions", reconcileRevision,
		&appsv1.Deployment{}, &corev1.Service{}, &corev1.ConfigMap{}, &corev1.ServiceAccount{},
		&registrationv1.MutatingWebhookConfiguration{}, &registrationv1.ValidatingWebhookConfiguration{})
	revisions.Watches = []loop.Watch{kit.EnqueueAll[corev1.Namespace, revision]()}
	p := kit.NewPackage("sail", files, istiod(), kit.Managed("sail-operator-lock", &loop.Program{
		Name: name, Image: observe.Image{Repository: "quay.io/sail-dev/sail-operator"},
		Controllers: []*loop.Controller{kit.Operating(name, reconcile, &revision{}), revisions},
	}))
	p.Operator = kit.Join(kit.Namespace(name), Chart.Rendered(name, name, nil))
	return p
}()

var group = schema.GroupVersion{Group: "sailoperator.io", Version: "v1"}

type istio struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              spec `json:"spec"`
	Status            struct {
		status
		ActiveRevision string          `json:"activeRevisionName,omitempty"`
		Revisions      *revisionCounts `json:"revisions,omitempty"`
	} `json:"status,omitzero"`
}

type revision struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              spec   `json:"spec"`
	Status            status `json:"status,omitzero"`
}

type spec struct {
	Namespace string `json:"namespace"`
	Version   string `json:"version"`
}

type status struct {
	State              string         `json:"state,omitempty"`
	ObservedGeneration int64          `json:"observedGeneration,omitempty"`
	Conditions         kit.Conditions `json:"conditions,omitempty"`
}

type revisionCounts struct {
	Total int `json:"total"`
	Ready int `json:"ready"`
	InUse int `json:"inUse"`
}

func (*istio) CustomKind() schema.GroupVersionKind    { return group.WithKind("Istio") }
func (*revision) CustomKind() schema.GroupVersionKind { return group.WithKind("IstioRevision") }

// reconcile keeps one IstioRevision, and copies that revision's status into the Istio's status.
func reconcile(c *loop.Context, mesh *istio) (loop.Result, error) {
	if mesh.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	decision, err := kit.CreateOrUpdateAll(c, &revision{ObjectMeta: kit.Child(mesh, mesh.Name, nil), Spec: mesh.Spec})
	next := new(*mesh)
	if active := object.Get[revision](c, "", mesh.Name); active != nil {
		next.Status.status = active.Status
		next.Status.ActiveRevision = active.Name
		next.Status.Revisions = &revisionCounts{Total: 1}
		if active.Status.Conditions.Is("Ready") {
			next.Status.Revisions.Ready = 1
		}
		if active.Status.Conditions.Is("InUse") {
			next.Status.Revisions.InUse = 1
		}
		next.Status.Conditions.Remove("InUse")
	}
	next.Status.ObservedGeneration = mesh.Generation
	return loop.Result{Decision: decision}, cmp.Or(err, c.Patch(mesh, next, "status"))
}
