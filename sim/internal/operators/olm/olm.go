// Package olm simulates the Operator Lifecycle Manager, the operator that installs operators.
//
// Two programs share the work. catalog-operator creates an InstallPlan for a Subscription (subscription.go).
// It then runs the plan (plan.go), which creates a ClusterServiceVersion. olm-operator moves the
// ClusterServiceVersion through its phases (csv.go), and creates the operator's Deployment (install.go).
package olm

import (
	"embed"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

const (
	image        = "quay.io/operator-framework/olm"
	catalogImage = "quay.io/operatorhubio/catalog"
	// olmNamespace is where OLM runs. A Subscription in any namespace can use the catalogs there.
	olmNamespace = "olm"
)

// NewPackage returns the catalog's entry for OLM, whose own catalog holds listings.
func NewPackage(listings ...Listing) kit.Package {
	hub := hub(listings)
	p := kit.NewPackage("olm", files, catalogOperator(hub), olmOperator(), packageServer(hub))
	const release = "https://github.com/operator-framework/operator-lifecycle-manager/releases/download/v0.32.0/"
	p.Addresses[release+"crds.yaml"] = p.CRDs
	p.Addresses[release+"olm.yaml"] = p.Operator
	p.Addresses[release+"install.sh"] = func() ([]byte, error) { return files.ReadFile("manifests/install.sh") }
	for _, listing := range listings {
		address := "https://operatorhub.io/install/" + listing.Name + ".yaml"
		p.Addresses[address] = kit.Manifest(files, "subscribe.yaml", listing)
	}
	return p
}

func catalogOperator(hub hub) *loop.Program {
	subscriptions := kit.Operating("catalog-operator", hub.reconcileSubscription, &plan{})
	subscriptions.Watches = []loop.Watch{
		kit.EnqueueAll[catalogSource, subscription](),
		kit.EnqueueInNamespace[operatorGroup, subscription](),
		kit.EnqueueInNamespace[csv, subscription](),
		loop.Watching[batchv1.Job](func(cluster object.Reader, job *object.Object) []loop.Key {
			return loop.KeysOf(cluster, "", func(s *subscription) bool {
				return s.Spec.SourceNamespace == job.Namespace
			})
		}),
	}
	return kit.Managed("", &loop.Program{
		Name:  "catalog-operator",
		Agent: "catalog",
		Image: observe.Image{Repository: image, Subcommand: "/bin/catalog"},
		Logs:  loop.Logfmt,
		Controllers: []*loop.Controller{
			subscriptions,
			kit.Operating("catalog-installer", hub.reconcilePlan),
			kit.Background("catalog-sources", reconcileSource, &corev1.Pod{}, &corev1.Service{}),
		},
	})
}

func olmOperator() *loop.Program {
	versions := kit.Operating("olm-operator", reconcileCSV, &appsv1.Deployment{})
	versions.Component = "operator-lifecycle-manager"
	originals := func(cluster object.Reader, _ *object.Object) (keys []loop.Key) {
		for _, o := range cluster.List(versions.For, "") {
			if o.Labels[labelCopiedFrom] == "" {
				keys = append(keys, loop.KeyOf(o))
			}
		}
		return keys
	}
	versions.Watches = []loop.Watch{
		loop.Watching[csv](originals),
		loop.Watching[operatorGroup](originals),
		loop.Watching[corev1.Namespace](originals),
		loop.Watching[apiextensionsv1.CustomResourceDefinition](originals),
		loop.Watching[corev1.ServiceAccount](originals),
		loop.Watching[rbacv1.RoleBinding](originals),
		loop.Watching[rbacv1.ClusterRoleBinding](originals),
	}
	groups := kit.Background("olm-groups", reconcileGroup)
	groups.Watches = []loop.Watch{kit.EnqueueAll[corev1.Namespace, operatorGroup]()}
	return kit.Managed("", &loop.Program{
		Name:        "olm-operator",
		Agent:       "olm",
		Image:       observe.Image{Repository: image, Subcommand: "/bin/olm"},
		Logs:        loop.Logfmt,
		Controllers: []*loop.Controller{versions, groups, summaries()},
	})
}
