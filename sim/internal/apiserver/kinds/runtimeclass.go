package kinds

import (
	nodev1 "k8s.io/api/node/v1"

	"oplab/sim/internal/apiserver/validate"
)

var runtimeClasses = kind[nodev1.RuntimeClass]{
	clusterScoped: true, createsOnUpdate: true, needsVersion: true, validate: validate.RuntimeClass,
	columns: []column[nodev1.RuntimeClass]{
		col("Handler", func(c *nodev1.RuntimeClass) any { return c.Handler }),
		age[nodev1.RuntimeClass](),
	},
}
