package etcd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// bucket is a file in S3, and the Secret with the keys to it.
type bucket struct {
	Path      string `json:"path"`
	AWSSecret string `json:"awsSecret"`
}

// open returns the file's key in the outside world. The lab has any bucket, and accepts any keys that are in a Secret.
func (b *bucket) open(c *loop.Context, namespace, storageType string) (string, error) {
	switch {
	case storageType != "S3":
		return "", fmt.Errorf("the storage type %q is not simulated; use S3", storageType)
	case b == nil || b.Path == "" || b.AWSSecret == "":
		return "", errors.New("invalid s3 source field (spec.s3), must specify all required subfields")
	case object.Get[corev1.Secret](c, namespace, b.AWSSecret) == nil:
		return "", fmt.Errorf("new S3 client failed: failed to setup aws config: (setup AWS config failed: get k8s secret failed: secrets %q not found)", b.AWSSecret)
	}
	return "s3://" + b.Path, nil
}

type backup struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Endpoints   []string `json:"etcdEndpoints"`
		StorageType string   `json:"storageType"`
		S3          *bucket  `json:"s3"`
		Policy      struct {
			Seconds    int32 `json:"backupIntervalInSecond"`
			MaxBackups int   `json:"maxBackups"`
		} `json:"backupPolicy"`
	} `json:"spec"`
	Status struct {
		Succeeded       *bool       `json:"succeeded,omitempty"`
		Reason          string      `json:"Reason,omitempty"`
		EtcdVersion     string      `json:"etcdVersion,omitempty"`
		EtcdRevision    int64       `json:"etcdRevision,omitempty"`
		LastSuccessDate metav1.Time `json:"lastSuccessDate,omitzero"`
	} `json:"status,omitzero"`
}

func (*backup) CustomKind() schema.GroupVersionKind { return group.WithKind("EtcdBackup") }

// reconcileBackup takes the snapshot itself, with no Job. A one-off backup that has a result is never tried again.
func reconcileBackup(c *loop.Context, b *backup) (loop.Result, error) {
	every := time.Duration(b.Spec.Policy.Seconds) * time.Second
	if changed, err := kit.SetFinalizer(c, b, "backup-operator-periodic", every > 0 && b.DeletionTimestamp == nil); changed || b.DeletionTimestamp != nil {
		return loop.Result{}, err
	}
	if every <= 0 && b.Status.Succeeded != nil {
		return kit.Rest("a backup", map[bool]string{true: "one", false: "a failure"}[*b.Status.Succeeded]), nil
	}
	if age := c.Now().Sub(b.CreationTimestamp.Time); every > 0 && (age == 0 || age%every != 0 || b.Status.LastSuccessDate.Time.Equal(c.Now())) {
		return loop.Result{RequeueAfter: every - age%every, Decision: kit.Wait("the next backup", "not due").Decision}, nil
	}

	next, did := new(*b), "saved a snapshot"
	failure := takeSnapshot(c, next)
	if next.Status.Succeeded, next.Status.Reason = new(failure == nil), ""; failure != nil {
		next.Status.Reason, did = failure.Error(), "tried, and failed"
		c.Log("error", "failed to save backup", "error", failure.Error())
	}
	result, err := kit.Act("a backup", "none", "back up", "patch status", did, c.Patch(b, next, "status"))
	result.RequeueAfter = every
	return result, err
}

func takeSnapshot(c *loop.Context, b *backup) error {
	if len(b.Spec.Endpoints) == 0 {
		return errors.New("spec.etcdEndpoints should not be empty")
	}
	key, err := b.Spec.S3.open(c, b.Namespace, b.Spec.StorageType)
	if err != nil {
		return err
	}
	source, version := dial(c, b.Namespace, b.Spec.Endpoints)
	if version == "" {
		return fmt.Errorf("failed to save snapshot (create etcd client failed: failed to get etcd client with maximum kv store revision: "+
			"could not create an etcd client for the max revision purpose from given endpoints (%v))", b.Spec.Endpoints)
	}
	if policy := b.Spec.Policy; policy.Seconds > 0 {
		if kept := c.Outside().Keys(key + "_v"); policy.MaxBackups > 0 && len(kept) >= policy.MaxBackups {
			err = c.SetOutside(kept[0], "")
		}
		key += fmt.Sprintf("_v%d_%s", source.Revision, c.Now().Format("2006-01-02-15:04:05"))
	}
	if err = cmp.Or(err, save(c, key, source)); err == nil {
		b.Status.EtcdVersion, b.Status.EtcdRevision, b.Status.LastSuccessDate = version, source.Revision, c.Timestamp()
	}
	return err
}

// dial returns the keys and the version of the etcd behind the first address that answers, or no version.
func dial(c *loop.Context, home string, endpoints []string) (snapshot, string) {
	for _, endpoint := range endpoints {
		host, reachable := strings.CutSuffix(strings.TrimPrefix(endpoint, "http://"), fmt.Sprint(":", clientPort))
		name := append(strings.Split(host, "."), home)
		service := object.Get[corev1.Service](c.Network(), name[1], name[0])
		if !reachable || service == nil {
			continue
		}
		if d := load[data](c, dataKey(service.Namespace, service.Spec.Selector[labelCluster])); d.hasQuorum(c.Network(), service.Namespace) {
			return d.snapshot, object.Get[corev1.Pod](c.Network(), service.Namespace, d.living(c.Network(), service.Namespace)[0]).Annotations[annotationVersion]
		}
	}
	return snapshot{}, ""
}
