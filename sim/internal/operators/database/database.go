// Package database is the smallest operator in the catalog, and the lab's own. For each Database
// it keeps a Secret, a ConfigMap, a Deployment and a Service, and reports how they are doing.
package database

import (
	"cmp"
	"embed"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

// Package is the catalog's entry.
var Package = kit.NewPackage("database", files, kit.Managed("database-operator", &loop.Program{
	Name: "database-operator", Image: observe.Image{Repository: "oplab.example/database-operator"},
	Controllers: []*loop.Controller{
		kit.Operating("database-operator", reconcile, &appsv1.Deployment{}, &corev1.Service{}, &corev1.Secret{}, &corev1.ConfigMap{}),
	},
}))

type database struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Engine   string `json:"engine"`
		Replicas int32  `json:"replicas"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64          `json:"observedGeneration"`
		ReadyReplicas      int32          `json:"readyReplicas"`
		Conditions         kit.Conditions `json:"conditions"`
	} `json:"status"`
}

func (*database) CustomKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Database"}
}

type engine struct {
	image string
	port  int32
}

var engines = map[string]engine{"postgres": {"postgres:18", 5432}, "mysql": {"mysql:9", 3306}}

// reconcile runs whenever a Database or one of its children changes, and is never told how.
func reconcile(c *loop.Context, db *database) (loop.Result, error) {
	if db.DeletionTimestamp != nil {
		return loop.Result{}, nil // It owns its children, so the garbage collector removes them.
	}
	var decision observe.Decision
	err := fmt.Errorf("the engine %q is neither postgres nor mysql", db.Spec.Engine)
	if kind, known := engines[db.Spec.Engine]; known {
		decision, err = kit.Keep(c, children(c, db, kind)...)
	}
	if decision.Acted() {
		c.Log("info", decision.Did, "database", db.Namespace+"/"+db.Name)
		c.Event(db, "Reconciled", "The operator %s", decision.Did)
	}
	return loop.Result{Decision: decision}, cmp.Or(report(c, db, err), err)
}

func children(c *loop.Context, db *database, kind engine) []metav1.Object {
	ours := labels.Set{"app.kubernetes.io/instance": db.Name, "app.kubernetes.io/managed-by": "database-operator"}
	secret := kit.Secret(kit.Child(db, db.Name+"-credentials", ours), map[string]string{"username": "app", "password": c.Chance().Suffix(24)})
	config := &corev1.ConfigMap{ObjectMeta: kit.Child(db, db.Name+"-config", ours), Data: map[string]string{"engine": db.Spec.Engine, "port": fmt.Sprint(kind.port)}}
	pod := kit.Running("", "database", kind.image)
	pod.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}}},
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}}},
	}
	return []metav1.Object{
		kit.Once{Object: secret}, config,
		kit.Deployment(kit.Child(db, db.Name, ours), db.Spec.Replicas, pod),
		kit.Service(kit.Child(db, db.Name, ours), ours, kit.Port("database", kind.port)),
	}
}

// report writes the status. Its observedGeneration tells a reader which spec it speaks of.
func report(c *loop.Context, db *database, problem error) error {
	next := new(*db)
	next.Status.ObservedGeneration, next.Status.ReadyReplicas = db.Generation, 0
	deployment := object.Get[appsv1.Deployment](c, db.Namespace, db.Name)
	if deployment != nil {
		next.Status.ReadyReplicas = deployment.Status.ReadyReplicas
	}
	count := fmt.Sprintf("%d of %d replicas are ready", next.Status.ReadyReplicas, db.Spec.Replicas)
	verdict := kit.When("Ready", true, "Available", count)
	switch {
	case problem != nil:
		verdict = kit.When("Ready", false, "Failed", problem.Error())
	case !kit.RolledOut(deployment):
		verdict = kit.When("Ready", false, "Progressing", count)
	}
	next.Status.Conditions.Set(c, verdict.Of(db))
	return c.Patch(db, next, "status")
}
