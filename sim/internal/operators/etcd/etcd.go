// Package etcd simulates CoreOS's etcd operator: one pod with three programs, for three kinds.
//
// An EtcdCluster's members are bare pods with no volume, so the data lasts only while most of
// them do. cluster.go replaces one at a time, and backup.go has the way back from worse.
package etcd

import (
	"embed"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

//go:embed manifests
var files embed.FS

// Package is the catalog's entry. OLM installs it, and so does its operator.yaml, in the current namespace.
var Package = kit.NewPackage("etcd", files,
	program("etcd-operator", forgetting(kit.Operating("etcd-operator", reconcileCluster, &corev1.Pod{}, &corev1.Service{}))),
	program("etcd-backup-operator", kit.Operating("etcd-backup-operator", reconcileBackup)),
	program("etcd-restore-operator", kit.Operating("etcd-restore-operator", reconcileRestore)),
	&loop.Program{Name: "etcd", Image: observe.Image{Repository: defaultRepository}, Exec: etcdctl},
)

// ClusterWide is the argument that lets the programs work beyond their own namespace.
const ClusterWide = "-cluster-wide"

func program(name string, controller *loop.Controller) *loop.Program {
	return kit.Managed("", &loop.Program{
		Name: name, Image: observe.Image{Repository: "quay.io/coreos/etcd-operator", Subcommand: name}, Logs: loop.Logfmt,
		Local:       func(spec corev1.Container) bool { return !slices.Contains(spec.Command, ClusterWide) },
		Controllers: []*loop.Controller{controller},
		Start: func(c *loop.Context) error {
			c.Log("info", name+" Version: "+c.Version())
			return nil
		},
	})
}

var group = schema.GroupVersion{Group: "etcd.database.coreos.com", Version: "v1beta2"}

const (
	defaultRepository = "quay.io/coreos/etcd"
	defaultVersion    = "3.2.13"
	clientPort        = 2379
	labelCluster      = "etcd_cluster"
	annotationVersion = "etcd.version"
)

type cluster struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Size       int    `json:"size"`
		Version    string `json:"version,omitempty"`
		Repository string `json:"repository,omitempty"`
		Paused     bool   `json:"paused,omitempty"`
		Pod        struct {
			Labels  map[string]string `json:"labels,omitempty"`
			EtcdEnv []corev1.EnvVar   `json:"etcdEnv,omitempty"`
		} `json:"pod,omitzero"`
	} `json:"spec"`
	Status struct {
		Phase   string `json:"phase,omitempty"`
		Size    int    `json:"size,omitempty"`
		Members struct {
			Ready   []string `json:"ready,omitempty"`
			Unready []string `json:"unready,omitempty"`
		} `json:"members,omitzero"`
		CurrentVersion string         `json:"currentVersion,omitempty"`
		TargetVersion  string         `json:"targetVersion,omitempty"`
		ServiceName    string         `json:"serviceName,omitempty"`
		ClientPort     int            `json:"clientPort,omitempty"`
		ControlPaused  bool           `json:"controlPaused,omitempty"`
		Conditions     kit.Conditions `json:"conditions,omitempty"`
	} `json:"status,omitzero"`
}

func (*cluster) CustomKind() schema.GroupVersionKind { return group.WithKind("EtcdCluster") }
