package etcd

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

type restore struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Cluster struct {
			Name string `json:"name"`
		} `json:"etcdCluster"`
		StorageType string  `json:"backupStorageType"`
		S3          *bucket `json:"s3"`
	} `json:"spec"`
	Status struct {
		Succeeded *bool  `json:"succeeded,omitempty"`
		Reason    string `json:"reason,omitempty"`
	} `json:"status,omitzero"`
}

func (*restore) CustomKind() schema.GroupVersionKind { return group.WithKind("EtcdRestore") }

// reconcileRestore acts only once. To restore again, delete the EtcdRestore and create it again.
func reconcileRestore(c *loop.Context, r *restore) (loop.Result, error) {
	if r.Status.Succeeded != nil {
		return finished("a restore", *r.Status.Succeeded), nil
	}
	next := new(*r)
	did := "started " + r.Name + " afresh from the snapshot"
	failure := replaceCluster(c, r)
	next.Status.Succeeded = new(failure == nil)
	if failure != nil {
		next.Status.Reason = failure.Error()
		did = "tried, and failed"
		c.Log("error", "failed to restore", "error", failure.Error())
	}
	return kit.Act("a restore", "none", "restore", "create "+r.Name, did, c.Patch(r, next, "status"))
}

// replaceCluster replaces the EtcdCluster with a new one, whose only member holds the snapshot.
// The new EtcdCluster is paused until that member exists, or reconcileCluster would start an empty member first.
// After that, reconcileCluster adds the other members.
func replaceCluster(c *loop.Context, r *restore) error {
	if r.Name != r.Spec.Cluster.Name {
		return fmt.Errorf("failed to handle restore CR: EtcdRestore CR name(%s) must be the same as "+
			"EtcdCluster name(%s)", r.Name, r.Spec.Cluster.Name)
	}
	old := object.Get[cluster](c, r.Namespace, r.Name)
	if old == nil {
		return fmt.Errorf("failed to get reference EtcdCluster(%s/%s): etcdclusters.%s %[2]q not found",
			r.Namespace, r.Name, group.Group)
	}
	key, err := r.Spec.S3.open(c, r.Namespace, r.Spec.StorageType)
	if err != nil {
		return err
	}
	if c.Outside()[key] == "" {
		return fmt.Errorf("failed to read backup file(%s): NoSuchKey: The specified key does not exist", r.Spec.S3.Path)
	}

	fresh := &cluster{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   old.Namespace,
			Name:        old.Name,
			Labels:      old.Labels,
			Annotations: old.Annotations,
		},
		Spec: old.Spec,
	}
	fresh.Spec.Paused = true
	if err := c.Delete(old); err != nil {
		return err
	}
	if err := c.Create(fresh); err != nil {
		return err
	}
	seed := &pass{c: c, etcd: fresh, data: data{Cluster: fresh.UID, snapshot: load[snapshot](c, key)}}
	if err := seed.start(fresh.Name+"-"+c.Chance().Suffix(10), "fetch-backup", "restore-datadir"); err != nil {
		return err
	}
	return c.Merge(fresh, map[string]any{"spec": map[string]any{"paused": nil}})
}
