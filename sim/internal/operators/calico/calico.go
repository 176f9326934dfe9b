// Package calico simulates the Tigera operator, which installs Calico. It shows that an operator can manage
// even the cluster's own network. In the lab, the pods that it creates route no traffic.
package calico

import (
	"cmp"
	"embed"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

// calicoNamespace holds all the workloads that the operator creates.
const calicoNamespace = "calico-system"

// Package is the catalog's entry.
var Package = func() kit.Package {
	p := kit.NewPackage("calico", files, kit.Managed("operator-lock", &loop.Program{
		Name: "tigera-operator", Agent: "operator", Image: observe.Image{Repository: "quay.io/tigera/operator"},
		Controllers: []*loop.Controller{
			kit.Operating("tigera-operator", reconcile,
				&appsv1.Deployment{}, &appsv1.DaemonSet{}, &corev1.Namespace{}, &ipPool{}, &tigeraStatus{}),
			addOn[apiServer]("apiserver", "calico-apiserver"),
			addOn[goldmane]("goldmane", "goldmane"),
			addOn[whisker]("whisker", "whisker"),
		},
	}))
	const folder = "https://raw.githubusercontent.com/projectcalico/calico/v3.32.1/manifests/"
	p.Addresses[folder+"v1_crd_projectcalico_org.yaml"] = p.CRDs
	p.Addresses[folder+"tigera-operator.yaml"] = p.Operator
	p.Addresses[folder+"custom-resources.yaml"] = p.Sample
	return p
}()

type installation struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ControlPlaneReplicas int32 `json:"controlPlaneReplicas"`
		Network              struct {
			Pools []struct {
				Name          string `json:"name"`
				CIDR          string `json:"cidr"`
				BlockSize     int    `json:"blockSize"`
				Encapsulation string `json:"encapsulation"`
				NATOutgoing   string `json:"natOutgoing"`
				NodeSelector  string `json:"nodeSelector"`
			} `json:"ipPools"`
		} `json:"calicoNetwork"`
	} `json:"spec"`
}

type ipPool struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              map[string]any `json:"spec"`
}

func kind(name string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "operator.tigera.io", Version: "v1", Kind: name}
}

func (*installation) CustomKind() schema.GroupVersionKind { return kind("Installation") }
func (*ipPool) CustomKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "crd.projectcalico.org", Version: "v1", Kind: "IPPool"}
}

// reconcile keeps Calico's workloads and IP pools. Only the Installation named default has an effect.
func reconcile(c *loop.Context, in *installation) (loop.Result, error) {
	if in.Name != "default" || in.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	wanted := []metav1.Object{
		&corev1.Namespace{ObjectMeta: kit.Child(in, calicoNamespace, nil)},
		daemonSet(in, "calico-node", "node"),
		daemonSet(in, "csi-node-driver", "csi"),
		deployment(in, "calico-typha", cmp.Or(in.Spec.ControlPlaneReplicas, 2)),
		deployment(in, "calico-kube-controllers", 1),
	}
	for i, pool := range in.Spec.Network.Pools {
		mode := func(tunnel string) string {
			rest, uses := strings.CutPrefix(cmp.Or(pool.Encapsulation, "IPIP"), tunnel)
			if !uses {
				return "Never"
			}
			return cmp.Or(rest, "Always")
		}
		name := cmp.Or(pool.Name, strings.TrimSuffix(fmt.Sprint("default-ipv4-ippool-", i), "-0"))
		wanted = append(wanted, &ipPool{kit.Child(in, name, nil), map[string]any{
			"cidr":         pool.CIDR,
			"blockSize":    cmp.Or(pool.BlockSize, 26),
			"vxlanMode":    mode("VXLAN"),
			"ipipMode":     mode("IPIP"),
			"natOutgoing":  pool.NATOutgoing != "Disabled",
			"nodeSelector": cmp.Or(pool.NodeSelector, "all()"),
		}})
	}
	return keepAndReport(c, in, "calico", wanted...)
}

func workloadMeta(owner metav1.Object, name string) metav1.ObjectMeta {
	meta := kit.Child(owner, name, labels.Set{"k8s-app": name})
	meta.Namespace = calicoNamespace
	return meta
}

func imageOf(name string) string {
	return "quay.io/calico/" + strings.TrimPrefix(name, "calico-") + ":v3.32.1"
}

func deployment(owner metav1.Object, name string, replicas int32) *appsv1.Deployment {
	return kit.Deployment(workloadMeta(owner, name), replicas, kit.Running("", name, imageOf(name)))
}

// daemonSet returns a DaemonSet that tolerates every taint, so it runs on every node.
func daemonSet(owner metav1.Object, name, image string) *appsv1.DaemonSet {
	set := &appsv1.DaemonSet{ObjectMeta: workloadMeta(owner, name)}
	pod := kit.Running("", name, imageOf(image))
	pod.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	set.Spec.Selector, set.Spec.Template = kit.Template(set.ObjectMeta, pod)
	return set
}

// Each of these kinds asks for one more Deployment. The lab reads none of their settings.
type (
	apiServer struct {
		metav1.ObjectMeta `json:"metadata"`
	}
	goldmane apiServer
	whisker  apiServer
)

func (*apiServer) CustomKind() schema.GroupVersionKind { return kind("APIServer") }
func (*goldmane) CustomKind() schema.GroupVersionKind  { return kind("Goldmane") }
func (*whisker) CustomKind() schema.GroupVersionKind   { return kind("Whisker") }

// addOn returns a controller that keeps one Deployment for the object of type T that is named default.
func addOn[T any](component, name string) *loop.Controller {
	controller := kit.Operating("tigera-"+component, func(c *loop.Context, obj *T) (loop.Result, error) {
		owner := any(obj).(metav1.Object)
		namespace := c.Get(object.ResourceOf[corev1.Namespace](), "", calicoNamespace)
		if namespace == nil || namespace.Deleting || owner.GetName() != "default" {
			return kit.Wait("an Installation", "none"), nil
		}
		return keepAndReport(c, owner, component, deployment(owner, name, 1))
	}, &appsv1.Deployment{}, &tigeraStatus{})
	controller.Watches = []loop.Watch{kit.EnqueueAll[corev1.Namespace, T]()}
	return controller
}
