package cnpg

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const backupTime = 3 * time.Second

// backup is one copy of a Cluster's data, taken once.
type backup struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              backupSpec `json:"spec"`
	Status            struct {
		Phase           string      `json:"phase,omitempty"`
		Error           string      `json:"error,omitempty"`
		Method          string      `json:"method,omitempty"`
		BackupID        string      `json:"backupId,omitempty"`
		DestinationPath string      `json:"destinationPath,omitempty"`
		ServerName      string      `json:"serverName,omitempty"`
		StartedAt       metav1.Time `json:"startedAt,omitzero"`
		StoppedAt       metav1.Time `json:"stoppedAt,omitzero"`
		Instance        struct {
			PodName string `json:"podName"`
		} `json:"instanceID,omitzero"`
	} `json:"status,omitzero"`
}

type backupSpec struct {
	Cluster reference `json:"cluster"`
	Method  string    `json:"method,omitempty"`
	Target  string    `json:"target,omitempty"`
	Online  *bool     `json:"online,omitempty"`
	Plugin  any       `json:"pluginConfiguration,omitempty"`
}

func (*backup) CustomKind() schema.GroupVersionKind { return group.WithKind("Backup") }

// folder returns the path of a server's backups in the outside world.
func folder(destination, server string) string {
	return strings.TrimSuffix(destination, "/") + "/" + server + "/base/"
}

// reconcileBackup copies a Cluster's data to its bucket. A Backup that has ended is never tried again.
func reconcileBackup(c *loop.Context, b *backup) (loop.Result, error) {
	next := new(*b)
	status := &next.Status
	if status.Phase == "completed" || status.Phase == "failed" {
		return kit.NothingToDo("a backup", status.Phase), nil
	}
	db := object.Get[cluster](c, b.Namespace, b.Spec.Cluster.Name)
	if db == nil {
		// The Cluster may be created later, so the Backup does not fail.
		status.Phase = "pending"
		if b.Status.Phase != "pending" {
			c.Warn(b, "FindingCluster", "Unknown cluster %s, will retry in 30 seconds", b.Spec.Cluster.Name)
		}
		return kit.Wait("a backup", "no Cluster"), c.Patch(b, next, "status")
	}
	store, err := storeFor(db, b.Spec.Method)
	if err != nil {
		return endBackup(c, b, next, db, err)
	}

	if status.StartedAt.IsZero() {
		status.Instance.PodName = chooseInstance(c, db, cmp.Or(b.Spec.Target, db.Spec.Backup.Target))
		if status.Instance.PodName == "" {
			status.Phase = "pending"
			return kit.Wait("a backup", "no instance"), c.Patch(b, next, "status")
		}
		status.Phase = "started"
		status.Method = b.Spec.Method
		status.StartedAt = c.Timestamp()
		c.Event(b, "Starting", "Starting backup for cluster %s", db.Name)
		err := c.Patch(b, next, "status")
		return kit.Act("a backup", "none", "start", "patch status", "began a backup on "+status.Instance.PodName, err)
	}
	if err := checkKeys(c, db.Namespace, store); err != nil {
		return endBackup(c, b, next, db, err)
	}
	status.Phase = "running"
	status.DestinationPath = store.DestinationPath
	status.ServerName = cmp.Or(store.ServerName, db.Name)
	if wait := status.StartedAt.Add(backupTime).Sub(c.Now()); wait > 0 {
		result := kit.Wait("a backup", "running")
		result.RequeueAfter = wait
		return result, c.Patch(b, next, "status")
	}
	status.BackupID = status.StartedAt.UTC().Format("20060102T150405")
	err = c.SetOutside(folder(status.DestinationPath, status.ServerName)+status.BackupID, db.Status.Data.Image)
	return endBackup(c, b, next, db, err)
}

func storeFor(db *cluster, method string) (*objectStore, error) {
	lacks := func(what string) error { return errors.New("cannot proceed with the backup as the " + what) }
	switch {
	case method == "plugin":
		return nil, lacks("cluster has no plugin configured")
	case method == "volumeSnapshot":
		return nil, lacks("Kubernetes cluster has no VolumeSnapshot support")
	case db.Spec.Backup == nil:
		return nil, lacks("cluster has no backup section")
	case db.Spec.Backup.Store == nil:
		return nil, errors.New("no barmanObjectStore section defined on the target cluster")
	}
	return db.Spec.Backup.Store, nil
}

// chooseInstance returns the instance to take the backup on, or "" if none is ready.
// It chooses the primary only if the Backup asks for it or if no replica is ready.
func chooseInstance(c *loop.Context, db *cluster, target string) (name string) {
	for _, i := range listInstances(c, db) {
		switch isPrimary := i.name == db.Status.CurrentPrimary; {
		case i.ready() && isPrimary:
			name = i.name
		case i.ready() && target != "primary":
			return i.name
		}
	}
	return name
}

// checkKeys checks that the bucket's Secrets and their entries exist. The lab's buckets accept any credentials.
func checkKeys(c *loop.Context, namespace string, store *objectStore) error {
	if store.S3Credentials == nil {
		return nil
	}
	for _, ref := range []reference{store.S3Credentials.AccessKeyID, store.S3Credentials.SecretAccessKey} {
		if ref.Name == "" {
			continue
		}
		secret := object.Get[corev1.Secret](c, namespace, ref.Name)
		if secret == nil {
			const format = "cannot recover backup credentials: while getting secret %s: secrets %[1]q not found"
			return fmt.Errorf(format, ref.Name)
		}
		if secret.Data[ref.Key] == nil {
			return fmt.Errorf("cannot recover backup credentials: missing key %s, inside secret %s", ref.Key, ref.Name)
		}
	}
	return nil
}

// endBackup reports the outcome on the Backup and on its Cluster.
func endBackup(c *loop.Context, b, next *backup, db *cluster, failure error) (loop.Result, error) {
	outcome := metav1.Condition{
		Type:               "LastBackupSucceeded",
		Status:             metav1.ConditionTrue,
		Reason:             "LastBackupSucceeded",
		Message:            "Backup was successful",
		LastTransitionTime: c.Timestamp(),
	}
	decision := observe.Decision{
		Want:  "a backup",
		See:   "all copied",
		Do:    "finish",
		Write: "patch status",
		Did:   "marked it completed",
	}
	next.Status.Phase = "completed"
	next.Status.StoppedAt = c.Timestamp()
	if failure != nil {
		outcome.Status = metav1.ConditionFalse
		outcome.Reason = "LastBackupFailed"
		outcome.Message = failure.Error()
		decision.See = "no bucket"
		decision.Do = "give up"
		decision.Did = "marked it failed"
		next.Status.Phase = "failed"
		next.Status.Error = failure.Error()
		next.Status.BackupID = ""
		c.Warn(b, "Failed", "%v", failure)
	} else {
		c.Event(b, "Completed", "Backup completed")
	}
	updated := db.draft()
	meta.SetStatusCondition(&updated.Status.Conditions, outcome)
	return loop.Result{Decision: decision}, cmp.Or(c.Patch(b, next, "status"), c.Patch(db, updated, "status"))
}
