package loop

import (
	"cmp"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

// Election says how the copies of a program choose their leader. It takes the place of client-go's
// LeaderElectionConfig. A zero field means controller-runtime's default.
type Election struct {
	// Lease is the lock. Its namespace defaults to that of the pod.
	Lease Key
	// A candidate takes a Lease that has not changed for LeaseDuration. A leader gives up when it has failed to renew
	// its Lease for RenewDeadline. Each of them tries once in every RetryPeriod.
	LeaseDuration, RenewDeadline, RetryPeriod time.Duration
	// ReleaseOnCancel makes a leader give its Lease up when it stops, so that the next leader does not have to wait.
	ReleaseOnCancel bool
	// Identity names the candidate in the Lease. The default is the pod's name and a UUID, which is new in each run.
	Identity string
	// Component is the source of the Events. The default is the identity.
	Component string
	// ErrorKey is the name that the program's logging library gives to the error of an entry.
	ErrorKey string
	// LostMessage is what the program logs with the error "leader election lost", before it exits.
	LostMessage string
}

func (e Election) withDefaults(pod Key) Election {
	e.Lease.Namespace = cmp.Or(e.Lease.Namespace, pod.Namespace)
	e.LeaseDuration = cmp.Or(e.LeaseDuration, 15*time.Second)
	e.RenewDeadline = cmp.Or(e.RenewDeadline, 10*time.Second)
	e.RetryPeriod = cmp.Or(e.RetryPeriod, 2*time.Second)
	e.ErrorKey = cmp.Or(e.ErrorKey, "error")
	e.LostMessage = cmp.Or(e.LostMessage, "problem running manager")
	return e
}

// candidate is what one run of a container knows about its election.
type candidate struct {
	// Started is when the run began. It tells the candidate from that of an earlier run.
	Started time.Time `json:"Started"`
	// Lease and Identity are empty if the container's arguments turn the election off.
	Lease    Key    `json:"Lease,omitzero"`
	Identity string `json:"Identity,omitzero"`
	// Leading is when the candidate became the leader, or zero.
	Leading time.Time `json:"Leading,omitzero"`
	// Observed is the revision of the Lease that the candidate read last, and ObservedAt is when it first read that.
	Observed   int64     `json:"Observed,omitzero"`
	ObservedAt time.Time `json:"ObservedAt,omitzero"`
	// LastTry is when the candidate last tried to take or renew the Lease.
	LastTry time.Time `json:"LastTry,omitzero"`
	// NextTry is zero while another try could change nothing.
	NextTry time.Time `json:"NextTry,omitzero"`
	// Failing is when the present series of failed tries began, or zero. Failure is the error of the last try.
	Failing time.Time `json:"Failing,omitzero"`
	Failure string    `json:"Failure,omitzero"`
}

func (c candidate) leads() bool { return !c.Leading.IsZero() }

// candidates holds the candidate of each elector. It is replaced, and never changed in place, so forks share it.
type candidates map[workerID]candidate

// in returns the candidate of a container's current run. It is zero before the first pass of the run's elector.
func (all candidates) in(container Container) candidate {
	if c := all[electorID(container)]; c.Started.Equal(container.Current.Started) {
		return c
	}
	return candidate{}
}

func (all candidates) with(id workerID, c candidate) candidates {
	next := candidates{}
	maps.Copy(next, all)
	next[id] = c
	return next
}

func (all candidates) without(id workerID) candidates {
	rest := maps.Clone(all)
	delete(rest, id)
	return rest
}

func electorID(container Container) workerID {
	return workerID{Controller: container.Name + "/election", Pod: container.PodUID}
}

// electorController returns the controller that runs a container's part in an election. It has one key.
// A real candidate polls. This one is woken by each write that could change the result of its next try.
func electorController(container Container, lease Key) *Controller {
	wake := func(_ object.Reader, changed *object.Object) []Key {
		switch changed.Resource {
		case leaseResource():
			if KeyOf(changed) != lease {
				return nil
			}
		case object.ResourceOf[corev1.ServiceAccount]():
			if changed.Name != container.ServiceAccount {
				return nil
			}
		}
		return []Key{{}}
	}
	controller := &Controller{Reconcile: runElector, elects: true}
	for _, resource := range []schema.GroupResource{
		leaseResource(),
		object.ResourceOf[corev1.ServiceAccount](),
		object.ResourceOf[rbacv1.Role](),
		object.ResourceOf[rbacv1.RoleBinding](),
		object.ResourceOf[rbacv1.ClusterRole](),
		object.ResourceOf[rbacv1.ClusterRoleBinding](),
	} {
		controller.Watches = append(controller.Watches, Watch{Resource: resource, Keys: wake})
	}
	return controller
}
