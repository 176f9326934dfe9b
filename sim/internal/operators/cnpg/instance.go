package cnpg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
)

// instance is one PostgreSQL server. It exists as long as its claim does, while its pod may be replaced many times.
type instance struct {
	name   string
	serial int
	claim  *corev1.PersistentVolumeClaim
	job    *batchv1.Job
	pod    *corev1.Pod
}

func newInstance(db *cluster, serial int) *instance {
	return &instance{name: fmt.Sprintf("%s-%d", db.Name, serial), serial: serial}
}

// listInstances finds a Cluster's instances, in order, from the objects that it owns.
func listInstances(r object.Reader, db *cluster) []*instance {
	found := map[int]*instance{}
	named := func(name string) *instance {
		serial, _ := strconv.Atoi(strings.TrimPrefix(name, db.Name+"-"))
		if found[serial] == nil {
			found[serial] = newInstance(db, serial)
		}
		return found[serial]
	}
	for _, claim := range object.Owned[corev1.PersistentVolumeClaim](r, db.UID) {
		named(claim.Name).claim = claim
	}
	for _, job := range object.Owned[batchv1.Job](r, db.UID) {
		named(job.Labels[labelInstance]).job = job
	}
	for _, pod := range object.Owned[corev1.Pod](r, db.UID) {
		named(pod.Name).pod = pod
	}
	delete(found, 0) // These objects name no instance.
	return slices.SortedFunc(maps.Values(found), func(a, b *instance) int { return cmp.Compare(a.serial, b.serial) })
}

func (i *instance) exists() bool { return i.claim != nil && i.claim.DeletionTimestamp == nil }
func (i *instance) filled() bool {
	return i.pod != nil || i.claim.Annotations[annotationPVC] == "ready"
}
func (i *instance) active() bool  { return i.pod != nil && podstate.Active(i.pod) }
func (i *instance) running() bool { return i.active() && i.pod.Status.Phase == corev1.PodRunning }
func (i *instance) ready() bool   { return i.pod != nil && podstate.Serving(i.pod) }

// deleting reports whether the instance's claim is being deleted.
func (i *instance) deleting() bool { return i.claim != nil && !i.exists() }

// unschedulable reports whether the scheduler has found no node for the instance's pod.
func (i *instance) unschedulable() bool {
	if !i.active() {
		return false
	}
	scheduled := podstate.Condition(i.pod, corev1.PodScheduled)
	return scheduled != nil && scheduled.Reason == corev1.PodReasonUnschedulable
}
