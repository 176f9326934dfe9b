// Package grafana simulates the Grafana operator. For a Grafana it creates a Deployment and the objects that the
// Deployment needs. For a GrafanaDashboard it creates no object.
// It finds Grafanas by label, and sends them the dashboard.
package grafana

import (
	"cmp"
	"embed"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/charts"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests all:chart
var files embed.FS

var chart = charts.Chart{
	Name: "grafana-operator", Description: "The Grafana operator", Files: files, Generated: kit.CRDsFolder(files),
	Versions: []charts.Version{{Chart: "5.24.0", App: "v5.24.0"}},
}

// leaderLease ends with a hash of the settings that limit what the operator watches. By default there are none.
const leaderLease = "grafana-operator-e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// Package is the catalog's entry.
var Package = func() kit.Package {
	dashboards := kit.Operating("grafana-dashboards", reconcileDashboard)
	dashboards.Watches = []loop.Watch{kit.EnqueueAll[grafana, dashboard]()}
	p := kit.NewPackage("grafana", files, kit.Managed(leaderLease, &loop.Program{
		Name: "grafana-operator", Image: observe.Image{Repository: "ghcr.io/grafana/grafana-operator"},
		Controllers: []*loop.Controller{
			kit.Operating("grafana-operator", reconcile, &appsv1.Deployment{}, &corev1.Service{},
				&corev1.ConfigMap{}, &corev1.Secret{}, &corev1.ServiceAccount{}),
			dashboards,
		},
	}))
	rendered := chart.Rendered("grafana-operator-controller-manager", "grafana", nil)
	p.Operator = kit.Join(kit.Namespace("grafana"), rendered)
	const release = "https://github.com/grafana/grafana-operator/releases/latest/download/"
	p.Addresses[release+"kustomize-cluster_scoped.yaml"] = kit.Join(p.CRDs, p.Operator)
	const registry = "oci://ghcr.io/grafana/helm-charts/grafana-operator"
	p.Addresses[registry] = chart.Archive(chart.Versions[0])
	p.Addresses[registry+":5.24.0"] = chart.Archive(chart.Versions[0])
	return p
}()

var group = schema.GroupVersion{Group: "grafana.integreatly.org", Version: "v1beta1"}

type grafana struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Version string                       `json:"version"`
		Config  map[string]map[string]string `json:"config"`
	} `json:"spec"`
	Status struct {
		Version     string         `json:"version,omitempty"`
		Stage       string         `json:"stage,omitempty"`
		StageStatus string         `json:"stageStatus,omitempty"`
		LastMessage string         `json:"lastMessage,omitempty"`
		Dashboards  []string       `json:"dashboards,omitempty"`
		Conditions  kit.Conditions `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

func (*grafana) CustomKind() schema.GroupVersionKind { return group.WithKind("Grafana") }

// reconcile keeps a Grafana's objects, and reports whether its Deployment is available.
func reconcile(c *loop.Context, g *grafana) (loop.Result, error) {
	if g.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	version := cmp.Or(g.Spec.Version, "13.0.1")
	ours := labels.Set{"app": g.Name}
	child := func(suffix string) metav1.ObjectMeta { return kit.Child(g, g.Name+suffix, ours) }
	ini := iniFile(g.Spec.Config)
	security := g.Spec.Config["security"]
	pod := kit.Running(g.Name+"-sa", "grafana", "docker.io/grafana/grafana:"+version)
	// Grafana reads its file only when it starts, so a new file must change the pod.
	hash := fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(ini)))
	pod.Containers[0].Env = []corev1.EnvVar{{Name: "CONFIG_HASH", Value: hash}}
	decision, err := kit.CreateOrUpdateAll(c,
		kit.Once{Object: kit.Secret(child("-admin-credentials"), map[string]string{
			"GF_SECURITY_ADMIN_USER":     cmp.Or(security["admin_user"], "admin"),
			"GF_SECURITY_ADMIN_PASSWORD": cmp.Or(security["admin_password"], c.Chance().Suffix(16)),
		})},
		&corev1.ConfigMap{ObjectMeta: child("-ini"), Data: map[string]string{"grafana.ini": ini}},
		&corev1.ServiceAccount{ObjectMeta: child("-sa")},
		kit.Service(child("-service"), ours, kit.Port("grafana", 3000)),
		kit.Headless(child("-alerting"), ours, kit.Port("grafana-alert", 9094)),
		&corev1.ConfigMap{ObjectMeta: child("-plugins")},
		kit.Deployment(child("-deployment"), 1, pod),
	)

	next := new(*g)
	status := &next.Status
	status.Stage = "complete"
	status.StageStatus = "in progress"
	status.LastMessage = ""
	switch {
	case err != nil:
		status.Stage = "deployment"
		status.StageStatus = "failed"
		status.LastMessage = err.Error()
	case kit.RolledOut(object.Get[appsv1.Deployment](c, g.Namespace, g.Name+"-deployment")):
		status.StageStatus = "success"
		status.Version = version
	}
	isUp := status.StageStatus == "success"
	reason := "ReconcileFailed"
	if isUp {
		reason = "GrafanaReady"
	}
	status.Conditions.SetObserved(c, g, kit.When("GrafanaReady", isUp, reason, status.LastMessage))
	return loop.Result{Decision: decision}, cmp.Or(c.Patch(g, next, "status"), err)
}

func iniFile(sections map[string]map[string]string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		text += "[" + name + "]\n"
		for _, key := range slices.Sorted(maps.Keys(sections[name])) {
			text += key + " = " + sections[name][key] + "\n"
		}
	}
	return text
}
