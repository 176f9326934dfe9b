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

// bucket names a file in S3, and the Secret that holds the credentials for it.
type bucket struct {
	Path      string `json:"path"`
	AWSSecret string `json:"awsSecret"`
}

// open returns the file's key in the outside world. In the lab every bucket exists, and accepts any credentials.
func (b *bucket) open(c *loop.Context, namespace, storageType string) (string, error) {
	switch {
	case storageType != "S3":
		return "", fmt.Errorf("the storage type %q is not simulated; use S3", storageType)
	case b == nil || b.Path == "" || b.AWSSecret == "":
		return "", errors.New("invalid s3 source field (spec.s3), must specify all required subfields")
	case object.Get[corev1.Secret](c, namespace, b.AWSSecret) == nil:
		return "", fmt.Errorf("new S3 client failed: failed to setup aws config: (setup AWS config failed: get k8s "+
			"secret failed: secrets %q not found)", b.AWSSecret)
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

// reconcileBackup takes the snapshot itself, without a Job.
// A backup with no interval is tried only once, even if it fails.
func reconcileBackup(c *loop.Context, b *backup) (loop.Result, error) {
	every := time.Duration(b.Spec.Policy.Seconds) * time.Second
	periodic := every > 0
	deleting := b.DeletionTimestamp != nil
	changed, err := kit.SetFinalizer(c, b, "backup-operator-periodic", periodic && !deleting)
	if changed || deleting {
		return loop.Result{}, err
	}
	if !periodic && b.Status.Succeeded != nil {
		return finished("a backup", *b.Status.Succeeded), nil
	}
	if periodic {
		age := c.Now().Sub(b.CreationTimestamp.Time)
		due := age != 0 && age%every == 0 && !b.Status.LastSuccessDate.Time.Equal(c.Now())
		if !due {
			result := kit.Wait("the next backup", "not due")
			result.RequeueAfter = every - age%every
			return result, nil
		}
	}

	next, did := new(*b), "saved a snapshot"
	failure := takeSnapshot(c, next)
	next.Status.Succeeded = new(failure == nil)
	next.Status.Reason = ""
	if failure != nil {
		next.Status.Reason = failure.Error()
		did = "tried, and failed"
		c.Log("error", "failed to save backup", "error", failure.Error())
	}
	result, err := kit.Act("a backup", "none", "back up", "patch status", did, c.Patch(b, next, "status"))
	result.RequeueAfter = every
	return result, err
}

// finished returns the result for a backup or a restore that has ended.
func finished(want string, succeeded bool) loop.Result {
	if succeeded {
		return kit.NothingToDo(want, "one")
	}
	return kit.NothingToDo(want, "a failure")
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
		const format = "failed to save snapshot (create etcd client failed: " +
			"failed to get etcd client with maximum kv store revision: " +
			"could not create an etcd client for the max revision purpose from given endpoints (%v))"
		return fmt.Errorf(format, b.Spec.Endpoints)
	}
	if policy := b.Spec.Policy; policy.Seconds > 0 {
		if kept := c.Outside().Keys(key + "_v"); policy.MaxBackups > 0 && len(kept) >= policy.MaxBackups {
			err = c.SetOutside(kept[0], "")
		}
		key += fmt.Sprintf("_v%d_%s", source.Revision, c.Now().Format("2006-01-02-15:04:05"))
	}
	if err = cmp.Or(err, save(c, key, source)); err == nil {
		b.Status.EtcdVersion = version
		b.Status.EtcdRevision = source.Revision
		b.Status.LastSuccessDate = c.Timestamp()
	}
	return err
}

// dial returns the data and the version of the etcd at the first address that answers.
// If no address answers, the version is empty.
func dial(c *loop.Context, namespace string, endpoints []string) (snapshot, string) {
	for _, endpoint := range endpoints {
		host, reachable := strings.CutSuffix(strings.TrimPrefix(endpoint, "http://"), fmt.Sprint(":", clientPort))
		name := append(strings.Split(host, "."), namespace) // A host with no dot is in the caller's namespace.
		service := object.Get[corev1.Service](c.Network(), name[1], name[0])
		if !reachable || service == nil {
			continue
		}
		d := load[data](c, dataKey(service.Namespace, service.Spec.Selector[labelCluster]))
		if d.hasQuorum(c.Network(), service.Namespace) {
			member := d.living(c.Network(), service.Namespace)[0]
			pod := object.Get[corev1.Pod](c.Network(), service.Namespace, member)
			return d.snapshot, pod.Annotations[annotationVersion]
		}
	}
	return snapshot{}, ""
}
