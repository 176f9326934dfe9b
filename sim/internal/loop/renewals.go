package loop

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/store"
)

// renewal says that the holder of a Lease renews it regularly. An idle cluster has nothing due, so the renewals are
// not written when they happen. The latest one is written when a request asks for Leases, or when the renewals end.
type renewal struct {
	Every time.Duration `json:"Every"`
	// By is the worker that renews the Lease, and Manager is its name in managedFields.
	By      workerID `json:"By"`
	Manager string   `json:"Manager"`
}

// renewals holds the Leases that are being renewed. It is replaced, and never changed in place, so forks share it.
type renewals map[Key]renewal

func stopRenewing(l *Loop, lease Key) {
	if _, renewed := l.renewals[lease]; renewed {
		catchUp(l, lease, 1)
		l.handleChange(store.Change{New: storedLease(l, lease)})
	}
}

// without returns the renewals of all Leases but one.
func (all renewals) without(lease Key) renewals {
	if _, renewed := all[lease]; !renewed {
		return all
	}
	rest := maps.Clone(all)
	delete(rest, lease)
	return rest
}

func (all renewals) leases() []Key { return slices.SortedFunc(maps.Keys(all), compareKeys) }

func compareKeys(a, b Key) int { return item{Key: a}.compare(item{Key: b}) }

func leaseResource() schema.GroupResource { return object.ResourceOf[coordinationv1.Lease]() }

func storedLease(l *Loop, key Key) *object.Object {
	return l.Get(leaseResource(), key.Namespace, key.Name)
}

func asksForLeases(r *http.Request) bool {
	rest, inGroup := strings.CutPrefix(r.URL.Path, "/apis/"+coordinationv1.GroupName)
	return inGroup && strings.Contains(rest, "/leases")
}

// maxWatchedRenewals is how many renewals of one Lease a watch is sent when the clock jumps forward.
const maxWatchedRenewals = 30

// writeRenewals brings every Lease that is being renewed up to date. It writes at most limit renewals of each.
func writeRenewals(l *Loop, limit int) {
	for _, lease := range l.renewals.leases() {
		catchUp(l, lease, limit)
	}
}

// catchUp writes the latest of the renewals that a Lease has missed, up to a limit.
func catchUp(l *Loop, key Key, limit int) {
	lease, every := object.As[coordinationv1.Lease](storedLease(l, key)), l.renewals[key].Every
	if lease == nil || lease.Spec.RenewTime == nil || every <= 0 {
		return
	}
	missed := int(l.Now().Sub(lease.Spec.RenewTime.Time) / every)
	for i := max(1, missed+1-limit); i <= missed; i++ {
		writeRenewal(l, key, lease.Spec.RenewTime.Add(time.Duration(i)*every))
	}
}

// writeRenewal stores one renewal of a Lease. Watches see the write, but it wakes no controller.
func writeRenewal(l *Loop, key Key, at time.Time) {
	stored := storedLease(l, key)
	lease := object.As[coordinationv1.Lease](stored).DeepCopy()
	lease.Spec.RenewTime = new(metav1.NewMicroTime(at))
	lease.ResourceVersion = strconv.FormatInt(l.Revision+1, 10)
	for i, entry := range lease.ManagedFields {
		if entry.Manager == l.renewals[key].Manager {
			lease.ManagedFields[i].Time = new(registry.Timestamp(at))
		}
	}
	next := stored.WithOrigin(stored.Origin)
	next.Revision = l.Revision + 1
	next.JSON, _ = json.Marshal(lease) // It was decoded from JSON.

	l.OnChange = nil
	l.Put(next)
	l.OnChange = l.handleChange
}
