package etcd

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/operators/kit"
)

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
