// Package mysql simulates Oracle's MySQL Operator. For an InnoDBCluster it creates a StatefulSet and a router.
// The operator decides when a server is ready, and puts finalizers on the InnoDBCluster and on its pods.
package mysql

import (
	"cmp"
	"embed"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

const (
	images       = "container-registry.oracle.com/mysql/community-"
	labelCluster = "mysql.oracle.com/cluster"
)

// Package is the catalog's entry.
var Package = func() kit.Package {
	clusters := kit.Operating("mysql-operator", reconcile,
		&appsv1.StatefulSet{}, &appsv1.Deployment{}, &corev1.Service{}, &corev1.Secret{}, &corev1.ConfigMap{},
		&policyv1.PodDisruptionBudget{})
	clusters.Watches = []loop.Watch{
		kit.EnqueueInNamespace[corev1.Secret, cluster](),
		loop.Watching[corev1.Pod](func(_ object.Reader, pod *object.Object) []loop.Key {
			if !isServer(pod) {
				return nil
			}
			return []loop.Key{{Namespace: pod.Namespace, Name: pod.Labels[labelCluster]}}
		}),
	}
	p := kit.NewPackage("mysql", files, kit.Managed("", &loop.Program{
		Name:    "mysql-operator",
		Agent:   "kopf",
		Image:   observe.Image{Repository: images + "operator", Subcommand: "operator"},
		Elected: true, // The copies of the real operator agree through a ClusterKopfPeering.
		Logs:    loop.Logfmt,
		Controllers: []*loop.Controller{
			clusters,
			{Name: "mysql-members", For: object.ResourceOf[corev1.Pod](), Reconcile: reconcileMember},
		},
	}))
	for _, ref := range []string{"9.1.0-2.2.2", "trunk"} {
		folder := "https://raw.githubusercontent.com/mysql/mysql-operator/" + ref + "/deploy/"
		p.Addresses[folder+"deploy-crds.yaml"] = p.CRDs
		p.Addresses[folder+"deploy-operator.yaml"] = p.Operator
	}
	return p
}()

type cluster struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SecretName string `json:"secretName"`
		SelfSigned bool   `json:"tlsUseSelfSigned"`
		Instances  int32  `json:"instances"`
		Version    string `json:"version"`
		Router     struct {
			Instances *int32 `json:"instances"`
		} `json:"router"`
	} `json:"spec"`
	Status struct {
		Cluster struct {
			Status string `json:"status"`
			Online *int32 `json:"onlineInstances"`
		} `json:"cluster"`
	} `json:"status"`
}

func (*cluster) CustomKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "mysql.oracle.com", Version: "v2", Kind: "InnoDBCluster"}
}

// reconcile counts the servers that are online, keeps the InnoDBCluster's objects, and reports in the status.
func reconcile(c *loop.Context, db *cluster) (loop.Result, error) {
	deleting := db.DeletionTimestamp != nil
	if changed, err := kit.SetFinalizer(c, db, labelCluster, !deleting); changed || deleting {
		return loop.Result{}, err
	}
	servers := object.Where[corev1.Pod](c, db.Namespace, func(pod *object.Object) bool {
		return isServer(pod) && pod.Labels[labelCluster] == db.Name
	})
	online := int32(len(slices.DeleteFunc(servers, func(pod *corev1.Pod) bool { return !podstate.Serving(pod) })))
	next := new(*db)
	status := &next.Status.Cluster
	status.Online = &online
	switch started := status.Status != "" && status.Status != "PENDING"; {
	case online >= db.Spec.Instances:
		status.Status = "ONLINE"
	case online > 0:
		status.Status = "ONLINE_PARTIAL"
	case started:
		status.Status = "OFFLINE"
	default:
		status.Status = "PENDING"
	}
	if status.Status == "PENDING" && object.Get[corev1.Secret](c, db.Namespace, db.Spec.SecretName) == nil {
		// The first server needs the root password from the user's Secret.
		c.Log("error", fmt.Sprintf("secrets %q not found", db.Spec.SecretName), "cluster", db.Name)
		return kit.Wait("its Secret", "none"), c.Patch(db, next, "status")
	}
	decision, err := kit.CreateOrUpdateAll(c, children(c, db, status.Status != "PENDING")...)
	if before := db.Status.Cluster.Status; before != status.Status {
		c.Event(db, "StatusChange", "Cluster status changed to %s. %d member(s) ONLINE", status.Status, online)
	}
	return loop.Result{Decision: decision}, cmp.Or(err, c.Patch(db, next, "status"))
}

func (db *cluster) labels(component string) labels.Set {
	return labels.Set{"tier": "mysql", "component": component, labelCluster: db.Name}
}
