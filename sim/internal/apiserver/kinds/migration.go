package kinds

import (
	migrationv1 "k8s.io/api/storagemigration/v1"

	"oplab/sim/internal/apiserver/validate"
)

var storageMigrations = kind[migrationv1.StorageVersionMigration]{
	clusterScoped: true, needsVersion: true, validate: validate.StorageMigration,
	columns: []column[migrationv1.StorageVersionMigration]{
		col("Resource", func(m *migrationv1.StorageVersionMigration) any { return m.Spec.Resource.String() }),
		col("Status", func(m *migrationv1.StorageVersionMigration) any {
			return lastTrue(m.Status.Conditions, "Unknown", "Running", "Failed", "Succeeded")
		}),
	},
}
