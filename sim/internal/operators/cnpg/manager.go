package cnpg

import (
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// promotionTime is the time from taking the Lease from another primary to accepting writes.
const promotionTime = time.Second

// instanceManager is what runs in each database pod, beside PostgreSQL.
func instanceManager() *loop.Program {
	return &loop.Program{
		Name:  "cnpg-instance",
		Agent: "manager",
		Local: kit.Always,
		Image: inAnyImage("run"),
		Start: func(c *loop.Context) error {
			c.Log("info", "Starting CloudNativePG Instance Manager",
				"logging_pod", c.Pod().Name, "version", operatorVersion)
			return findTool(c, "postgres")
		},
		Controllers: []*loop.Controller{{
			Name: "cnpg-instance", Reconcile: promoteIfChosen, For: object.ResourceOf[cluster](),
		}},
	}
}

// promoteIfChosen makes this instance the primary when the operator has picked it.
func promoteIfChosen(c *loop.Context, key loop.Key) (loop.Result, error) {
	me := c.Pod()
	if key.Name != me.Name[:max(0, strings.LastIndex(me.Name, "-"))] {
		return loop.Result{}, nil // Its Role lets it see only its own Cluster.
	}
	db := object.Get[cluster](c, key.Namespace, key.Name)
	if db == nil || db.Status.TargetPrimary != me.Name || db.Status.CurrentPrimary == me.Name {
		return loop.Result{}, nil
	}

	lease := object.Get[coordinationv1.Lease](c, db.Namespace, db.Name)
	holdsLease := lease != nil && lease.Spec.AcquireTime != nil && ptr.Deref(lease.Spec.HolderIdentity, "") == me.Name
	if !holdsLease {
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

// takeLease writes this pod's name into a Lease of its namespace.
func takeLease(c *loop.Context, name string) error {
	lease := object.Get[coordinationv1.Lease](c, c.Pod().Namespace, name)
	if lease == nil {
		return fmt.Errorf("lease %s does not exist", name)
	}
	lease = lease.DeepCopy()
	lease.Spec.HolderIdentity = new(c.Pod().Name)
	lease.Spec.AcquireTime = new(metav1.NewMicroTime(c.Now()))
	return c.Update(lease)
}
