package etcd

import (
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

// data is what the members of one etcd cluster store. It is in the outside world, because Kubernetes does not know it.
// Its JSON is part of a saved cluster, so its keys must not change.
type data struct {
	// Cluster is the UID of the EtcdCluster that this data belongs to.
	Cluster types.UID `json:"Cluster"`
	Members []string  `json:"Members"`
	// Changed is when the members last changed.
	Changed time.Time `json:"Changed"`
	snapshot
}

// snapshot is what a backup keeps.
type snapshot struct {
	Revision int64             `json:"Revision"`
	Keys     map[string]string `json:"Keys"`
}

func dataKey(namespace, name string) string { return "etcd/" + namespace + "/" + name }

// load decodes a value of the outside world. It returns the zero value if the key has none.
func load[T any](c *loop.Context, key string) (value T) {
	_ = json.Unmarshal([]byte(c.Outside()[key]), &value)
	return value
}

func save(c *loop.Context, key string, value any) error {
	text, _ := json.Marshal(value) // It holds only plain values.
	return c.SetOutside(key, string(text))
}

// living returns the members whose pods run.
func (d data) living(cluster object.Reader, namespace string) []string {
	return slices.DeleteFunc(slices.Clone(d.Members), func(name string) bool {
		pod := object.Get[corev1.Pod](cluster, namespace, name)
		return pod == nil || !podstate.Active(pod) || pod.Status.Phase != corev1.PodRunning
	})
}

// hasQuorum reports whether more than half of the members run.
// Without a quorum, etcd accepts no request, not even a change of members.
func (d data) hasQuorum(cluster object.Reader, namespace string) bool {
	return len(d.living(cluster, namespace)) > len(d.Members)/2
}

// withCleanup makes a controller delete an etcd's data when its EtcdCluster, and with it the pods, no longer exist.
func withCleanup(controller *loop.Controller) *loop.Controller {
	reconcile := controller.Reconcile
	controller.Reconcile = func(c *loop.Context, key loop.Key) (loop.Result, error) {
		if c.Get(controller.For, key.Namespace, key.Name) == nil {
			return loop.Result{}, c.SetOutside(dataKey(key.Namespace, key.Name), "")
		}
		return reconcile(c, key)
	}
	return controller
}
