// Package prometheus simulates the Prometheus Operator. For a Prometheus it creates a StatefulSet.
// For a ServiceMonitor it creates no object, and only adds some lines to a Prometheus's configuration.
package prometheus

import (
	"cmp"
	"embed"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

const (
	serverImage = "quay.io/prometheus/prometheus"
	service     = "prometheus-operated"
)

// Package is the catalog's entry.
var Package = func() kit.Package {
	servers := kit.Operating("prometheus-operator", reconcile,
		&appsv1.StatefulSet{}, &corev1.Secret{}, &corev1.ConfigMap{}, &corev1.Service{})
	servers.Component = "prometheus-controller"
	servers.Watches = []loop.Watch{
		kit.EnqueueAll[monitor, prometheus](),
		kit.EnqueueAll[corev1.Namespace, prometheus](),
	}
	p := kit.NewPackage("prometheus", files,
		kit.Managed("", &loop.Program{
			Name:  "prometheus-operator",
			Agent: "PrometheusOperator",
			Image: observe.Image{Repository: "quay.io/prometheus-operator/prometheus-operator"},
			Logs:  loop.Logfmt, Controllers: []*loop.Controller{servers},
		}),
		server("prometheus", serverImage),
		server("prometheus-hub", "prom/prometheus"),
		server("prometheus-hub-full", "docker.io/prom/prometheus"),
	)
	bundle := kit.Join(p.CRDs, p.Operator)
	for _, release := range []string{"download/v0.93.0", "latest/download"} {
		const releases = "https://github.com/prometheus-operator/prometheus-operator/releases/"
		p.Addresses[releases+release+"/bundle.yaml"] = bundle
	}
	return p
}()

// server returns Prometheus itself, for one of the repositories that publish it.
func server(name, repository string) *loop.Program {
	return &loop.Program{Name: name, Image: observe.Image{Repository: repository}, Logs: loop.Logfmt, Exec: wget}
}

var group = schema.GroupVersion{Group: "monitoring.coreos.com", Version: "v1"}

type prometheus struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Version           string                      `json:"version"`
		Image             string                      `json:"image"`
		Replicas          *int32                      `json:"replicas"`
		Retention         string                      `json:"retention"`
		Storage           *storage                    `json:"storage"`
		NodeSelector      map[string]string           `json:"nodeSelector"`
		Tolerations       []corev1.Toleration         `json:"tolerations"`
		Affinity          *corev1.Affinity            `json:"affinity"`
		SecurityContext   *corev1.PodSecurityContext  `json:"securityContext"`
		Paused            bool                        `json:"paused"`
		Account           string                      `json:"serviceAccountName"`
		ScrapeInterval    string                      `json:"scrapeInterval"`
		Resources         corev1.ResourceRequirements `json:"resources"`
		Monitors          *metav1.LabelSelector       `json:"serviceMonitorSelector"`
		MonitorNamespaces *metav1.LabelSelector       `json:"serviceMonitorNamespaceSelector"`
	} `json:"spec"`
	Status *status `json:"status"`
}

type status struct {
	Paused      bool           `json:"paused"`
	Replicas    int32          `json:"replicas"`
	Available   int32          `json:"availableReplicas"`
	Unavailable int32          `json:"unavailableReplicas"`
	Updated     int32          `json:"updatedReplicas"`
	Conditions  kit.Conditions `json:"conditions"`
}

func (*prometheus) CustomKind() schema.GroupVersionKind { return group.WithKind("Prometheus") }

// reconcile writes a Prometheus's configuration from the ServiceMonitors that it selects, and keeps its objects.
func reconcile(c *loop.Context, p *prometheus) (loop.Result, error) {
	if p.DeletionTimestamp != nil {
		return loop.Result{}, nil
	}
	if p.Spec.Paused {
		return kit.NothingToDo("nothing", "paused"), report(c, p, nil)
	}
	monitors := selectMonitors(c, p)
	set := statefulSetFor(p)
	decision, err := kit.CreateOrUpdateAll(c, append(children(c, p, monitors), kit.Once{Object: set})...)
	if err == nil {
		var update observe.Decision
		if update, err = updateStatefulSet(c, set); update.Acted() {
			decision = update
		}
	}
	if err == nil && !decision.Acted() {
		decision.Want = "a Prometheus"
		decision.See = words.Count(len(monitors), "monitor")
	}
	return loop.Result{Decision: decision}, cmp.Or(err, report(c, p, err))
}

func labelsOf(p *prometheus) labels.Set {
	return labels.Set{
		"prometheus":                   p.Name,
		"operator.prometheus.io/name":  p.Name,
		"app.kubernetes.io/instance":   p.Name,
		"app.kubernetes.io/name":       "prometheus",
		"app.kubernetes.io/managed-by": "prometheus-operator",
	}
}

// children returns the objects that a Prometheus needs beside its StatefulSet.
func children(c *loop.Context, p *prometheus, monitors []*monitor) []metav1.Object {
	name := "prometheus-" + p.Name
	ours := labelsOf(p)
	// All Prometheuses in a namespace share one Service. Each of them is an owner, and none is the controller.
	servers := labels.Set{"app.kubernetes.io/name": "prometheus"}
	shared := kit.Headless(metav1.ObjectMeta{Namespace: p.Namespace, Name: service}, servers, kit.Port("web", 9090))
	for _, owner := range object.List[prometheus](c, p.Namespace) {
		shared.OwnerReferences = append(shared.OwnerReferences, kit.SharedBy(owner))
	}
	return []metav1.Object{
		&corev1.Secret{
			ObjectMeta: kit.Child(p, name, ours),
			Data:       map[string][]byte{configFile: configure(p, monitors)},
		},
		kit.Secret(kit.Child(p, name+"-web-config", ours), map[string]string{"web-config.yaml": ""}),
		kit.Secret(kit.Child(p, name+"-tls-assets-0", ours), nil),
		kit.Secret(kit.Child(p, name+"-thanos-prometheus-http-client-file", ours),
			map[string]string{"prometheus.http-client-file.yaml": ""}),
		&corev1.ConfigMap{ObjectMeta: kit.Child(p, name+"-rulefiles-0", ours)}, shared,
	}
}

func report(c *loop.Context, p *prometheus, problem error) error {
	next := new(*p)
	next.Status = &status{Paused: p.Spec.Paused, Conditions: cmp.Or(p.Status, &status{}).Conditions}
	available := kit.When("Available", false, "StatefulSetNotFound", "")
	if set := object.Get[appsv1.StatefulSet](c, p.Namespace, "prometheus-"+p.Name); set != nil {
		have := set.Status
		next.Status.Replicas = have.Replicas
		next.Status.Available = have.ReadyReplicas
		next.Status.Updated = have.UpdatedReplicas
		next.Status.Unavailable = have.Replicas - have.ReadyReplicas
		available = kit.When("Available", true, "", "")
		switch {
		case have.ReadyReplicas >= *set.Spec.Replicas:
			// Every pod is ready.
		case have.ReadyReplicas == 0:
			available = kit.When("Available", false, "NoPodReady", "")
		default:
			available.Status = "Degraded"
			available.Reason = "SomePodsNotReady"
		}
	}
	reconciled := kit.When("Reconciled", true, "", "")
	if problem != nil {
		reconciled = kit.When("Reconciled", false, "ReconciliationFailed", fmt.Sprint(problem))
	}
	next.Status.Conditions.SetObserved(c, p, available)
	next.Status.Conditions.SetObserved(c, p, reconciled)
	return c.Patch(p, next, "status")
}
