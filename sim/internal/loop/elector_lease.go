package loop

import (
	"cmp"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
)

// acquireOrRenew follows client-go's tryAcquireOrRenew. It logs each error but [errHeld].
func (e *elector) acquireOrRenew() error {
	now := metav1.NewMicroTime(e.c.Now())
	stored := storedLease(e.c.loop, e.me.Lease)
	lease := object.As[coordinationv1.Lease](stored).DeepCopy()
	mine := lease != nil && holderOf(lease) == e.me.Identity
	// A leader first tries to update its Lease without reading it.
	if !e.me.leads() || !mine || e.authorize("update") != nil {
		if err := e.authorize("get"); err != nil {
			return e.logError("Error retrieving lease lock", err)
		}
	}
	record := coordinationv1.LeaseSpec{
		HolderIdentity:       new(e.me.Identity),
		LeaseDurationSeconds: new(int32(e.election.LeaseDuration / time.Second)),
		AcquireTime:          &now,
		RenewTime:            &now,
		LeaseTransitions:     new(int32(0)),
	}
	if lease == nil {
		named := metav1.ObjectMeta{Namespace: e.me.Lease.Namespace, Name: e.me.Lease.Name}
		err := e.c.Create(&coordinationv1.Lease{ObjectMeta: named, Spec: record})
		return e.logError("Error initially creating lease lock", err)
	}

	_, renewed := e.c.loop.renewals[e.me.Lease]
	if renewed || e.me.Observed != stored.Revision {
		e.me.Observed = stored.Revision
		e.me.ObservedAt = now.Time
	}
	*record.LeaseTransitions = ptr.Deref(lease.Spec.LeaseTransitions, 0)
	switch {
	case mine:
		record.AcquireTime = cmp.Or(lease.Spec.AcquireTime, &now)
	case holderOf(lease) != "" && e.expiry().After(now.Time):
		return errHeld
	default:
		*record.LeaseTransitions++
	}
	lease.Spec = record
	return e.logError("Failed to update lease", e.c.Update(lease))
}

// expiry returns when the stored Lease expires. A candidate does not trust another's clock, so it counts from when it
// saw the Lease change, and not from the renewTime.
func (e *elector) expiry() time.Time {
	lease := object.As[coordinationv1.Lease](storedLease(e.c.loop, e.me.Lease))
	return e.me.ObservedAt.Add(time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second)
}

// release follows client-go's tryRelease, if the election asks for that.
func (e *elector) release() {
	if !e.election.ReleaseOnCancel || e.logError("error retrieving resource lock", e.authorize("get")) != nil {
		return
	}
	lease := object.As[coordinationv1.Lease](storedLease(e.c.loop, e.me.Lease)).DeepCopy()
	if lease == nil || holderOf(lease) != e.me.Identity {
		return
	}
	now := metav1.NewMicroTime(e.c.Now())
	lease.Spec.HolderIdentity = new("")
	lease.Spec.LeaseDurationSeconds = new(int32(1))
	lease.Spec.AcquireTime = &now
	lease.Spec.RenewTime = &now
	_ = e.logError("Failed to release lease", e.c.Update(lease)) // The Lease will expire instead.
}

// authorize returns the error that a request for the Lease would get before it reached the store, or nil.
func (e *elector) authorize(verb string) error {
	if e.c.hasLostAccount() {
		return apierrors.NewUnauthorized("Unauthorized")
	}
	return e.c.Can(verb, leaseResource(), e.me.Lease.Namespace, e.me.Lease.Name)
}

// logError logs err unless it is nil, and returns it.
func (e *elector) logError(message string, err error) error {
	if err != nil {
		e.c.Log("error", message, e.election.ErrorKey, err.Error(), "lock", e.lock())
	}
	return err
}

func (e *elector) recordEvent(what string) {
	if lease := object.As[coordinationv1.Lease](storedLease(e.c.loop, e.me.Lease)); lease != nil {
		recorder := e.c.From(cmp.Or(e.election.Component, e.me.Identity))
		recorder.Event(lease, "LeaderElection", "%s %s", e.me.Identity, what)
	}
}

func (e *elector) lock() string { return e.me.Lease.Namespace + "/" + e.me.Lease.Name }

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }
