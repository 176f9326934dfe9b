package argocd

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// OperatorCRDs and Operator are the manifests of Argo CD's package on OperatorHub.
// That package is not Argo CD itself, but an operator that installs it.
var (
	OperatorCRDs = kit.CRDs(files)
	Operator     = kit.Manifest(files, "argocd-operator.yaml", nil)
)

// instance is an ArgoCD object. It describes one installation, which may deploy only to its own namespace.
type instance struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Phase string `json:"phase,omitempty"`
	} `json:"status,omitzero"`
}

func (*instance) CustomKind() schema.GroupVersionKind { return kind("v1beta1", "ArgoCD") }

func operator() *loop.Program {
	instances := kit.Operating("argocd-operator", reconcileInstance,
		&appsv1.Deployment{}, &appsv1.StatefulSet{}, &corev1.Service{})
	return kit.Managed("b674928d.argoproj.io", &loop.Program{
		Name: "argocd-operator", Image: observe.Image{Repository: "quay.io/argoprojlabs/argocd-operator"},
		Controllers: []*loop.Controller{instances},
	})
}

// reconcileInstance keeps the workloads of one installation, and reports whether its Deployments are available.
func reconcileInstance(c *loop.Context, argo *instance) (loop.Result, error) {
	if argo.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	part := func(name string) metav1.ObjectMeta {
		return kit.Child(argo, argo.Name+"-"+name, labels.Set{"app.kubernetes.io/name": argo.Name + "-" + name})
	}
	account := part("argocd-application-controller")
	all := []string{"*"}
	running := func(program string) corev1.PodSpec {
		pod := kit.Running(account.Name, program, image+":v3.5.1")
		pod.Containers[0].Args = []string{
			"/usr/local/bin/" + program,
			"--repo-server=" + argo.Name + "-repo-server:8081",
		}
		return pod
	}
	decision, err := kit.CreateOrUpdateAll(c,
		&corev1.ServiceAccount{ObjectMeta: account},
		&rbacv1.Role{ObjectMeta: account, Rules: []rbacv1.PolicyRule{{APIGroups: all, Resources: all, Verbs: all}}},
		kit.Binding(account, "Role", account.Name, account.Name),
		kit.Deployment(part("redis"), 1, kit.Running("", "redis", "redis:8.2.3-alpine")),
		kit.Deployment(part("repo-server"), 1, running("argocd-repo-server")),
		kit.Deployment(part("server"), 1, running("argocd-server")),
		kit.StatefulSet(part("application-controller"), "", 1, running("argocd-application-controller")),
		kit.Service(part("redis"), part("redis").Labels, kit.Port("tcp-redis", 6379)),
		kit.Service(part("repo-server"), part("repo-server").Labels, kit.Port("server", 8081)),
		kit.Service(part("server"), part("server").Labels, kit.Port("http", 80), kit.Port("https", 443)),
	)
	next := new(*argo)
	next.Status.Phase = "Available"
	for _, name := range []string{"redis", "repo-server", "server"} {
		if !kit.RolledOut(object.Get[appsv1.Deployment](c, argo.Namespace, part(name).Name)) {
			next.Status.Phase = "Pending"
		}
	}
	return loop.Result{Decision: decision}, cmp.Or(err, c.Patch(argo, next, "status"))
}
