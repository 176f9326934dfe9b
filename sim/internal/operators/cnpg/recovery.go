package cnpg

import (
	"cmp"
	"errors"
	"fmt"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// recoveryFolder returns the backup that a new Cluster's data comes from, or "" if the Cluster starts empty.
// CloudNativePG has no kind for a restore. A recovery always creates a new Cluster.
func recoveryFolder(c *loop.Context, db *cluster) (string, error) {
	recovery := db.Spec.Bootstrap.Recovery
	if recovery == nil {
		return "", nil
	}
	if external := db.external(recovery.Source); external != nil && external.Store != nil {
		return folder(external.Store.DestinationPath, cmp.Or(external.Store.ServerName, external.Name)), nil
	}
	b := object.Get[backup](c, db.Namespace, recovery.Backup.Name)
	if b == nil || b.Status.Phase != "completed" {
		//nolint:staticcheck // It is an Event's text.
		return "", fmt.Errorf(`Backup object "%s/%s" is missing or not completed`, db.Namespace, recovery.Backup.Name)
	}
	return folder(b.Status.DestinationPath, b.Status.ServerName) + b.Status.BackupID, nil
}

// external returns the entry of externalClusters that has a name, or nil.
func (db *cluster) external(name string) *externalCluster {
	for i, external := range db.Spec.ExternalClusters {
		if external.Name == name {
			return &db.Spec.ExternalClusters[i]
		}
	}
	return nil
}

// sourceIsSimulated reports whether a new Cluster starts empty, or from a backup in a bucket.
func sourceIsSimulated(db *cluster) bool {
	recovery := db.Spec.Bootstrap.Recovery
	if recovery == nil {
		return db.Spec.Bootstrap.Clone == nil
	}
	external := db.external(recovery.Source)
	return recovery.Snapshots == nil && (external == nil || external.Store != nil)
}

// restorer is what runs in a recovery's Job. It takes the latest backup in a folder.
func restorer() *loop.Program {
	return &loop.Program{
		Name:  "cnpg-restore",
		Image: inAnyImage("full-recovery"),
		Start: func(c *loop.Context) error {
			found := c.Outside().Keys(c.Flag("from"))
			if len(found) == 0 {
				c.Log("error", "Error while restoring a backup", "error", "no target backup found")
				return errors.New("it found no backup in the bucket")
			}
			c.Log("info", "Restore completed", "backup", found[len(found)-1])
			return nil
		},
	}
}
