package cnpg

import (
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/sim/internal/loop"
)

// promotionTime passes between taking the Lease from another primary and accepting writes.
const promotionTime = time.Second

// InstanceManager is what runs in each database pod, beside PostgreSQL.
func InstanceManager() *loop.Program {
	return &loop.Program{
		Name: "cnpg-instance", Image: observe.Image{Repository: postgresRepository, Subcommand: "run"},
		Start: func(c *loop.Context) error {
			c.Log("info", "Starting CloudNativePG Instance Manager", "logging_pod", c.Pod().Name, "version", operatorVersion)
			return nil
		},
		Controllers: []*loop.Controller{{
			Name: "cnpg-instance", Agent: "manager", Reconcile: promoteIfChosen, For: object.ResourceOf[cluster](),
		}},
	}
}

// promoteIfChosen makes this instance the primary when the operator has picked it.
func promoteIfChosen(c *loop.Context, key loop.Key) (loop.Result, error) {
	me := c.Pod()
	if key.Namespace != me.Namespace || key.Name != me.Name[:max(0, strings.LastIndex(me.Name, "-"))] {
		return loop.Result{}, nil // Its Role lets it see only its own Cluster.
	}
	db := object.Get[cluster](c, key.Namespace, key.Name)
	if db == nil || db.Status.TargetPrimary != me.Name || db.Status.CurrentPrimary == me.Name {
		return loop.Result{}, nil
	}

	lease := object.Get[coordinationv1.Lease](c, db.Namespace, db.Name)
	if lease == nil || lease.Spec.AcquireTime == nil || lease.Spec.HolderIdentity == nil || *lease.Spec.HolderIdentity != me.Name {
		if err := takeLease(c, db.Name); err != nil {
			return loop.Result{}, err
		}
		lease = object.Get[coordinationv1.Lease](c, db.Namespace, db.Name)
	}
	if wait := lease.Spec.AcquireTime.Add(promotionTime).Sub(c.Now()); wait > 0 && db.Status.CurrentPrimary != "" {
		return loop.Result{RequeueAfter: wait}, nil
	}

	c.Log("info", "Setting myself as the current primary", "logging_pod", me.Name)
	next := db.draft()
	next.Status.CurrentPrimary = me.Name
	next.Status.TimelineID++
	return loop.Result{}, c.Patch(db, next, "status")
}
