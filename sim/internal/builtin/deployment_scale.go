package builtin

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	deploymentutil "k8s.io/kubectl/pkg/util/deployment"
)

func (r *rollout) active() []*appsv1.ReplicaSet {
	return keep(r.all(), func(rs *appsv1.ReplicaSet) bool { return wanted(rs) > 0 })
}

// rescaled reports whether spec.replicas has changed since a ReplicaSet with pods was last sized.
func (r *rollout) rescaled() bool {
	return slices.ContainsFunc(r.active(), func(rs *appsv1.ReplicaSet) bool {
		desired, noted := rs.Annotations[deploymentutil.DesiredReplicasAnnotation]
		return noted && desired != fmt.Sprint(*r.d.Spec.Replicas)
	})
}

// resize changes the number of pods without moving a rollout on. In the middle of one, each
// ReplicaSet keeps its share, so that scaling up does not make more of a bad template than it must.
func (r *rollout) resize() error {
	active, want := r.active(), *r.d.Spec.Replicas
	switch {
	case len(active) == 1:
		return r.scale(&active[0], want)
	case len(active) == 0 && r.current != nil:
		return r.scale(&r.current, want)
	case len(active) == 0:
		return nil
	}
	allowed := r.ceiling()
	change := allowed - total(active, wanted)
	if change > 0 {
		slices.Reverse(active) // Of equal ones, the newest grows first and the oldest shrinks first.
	}
	slices.SortStableFunc(active, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(wanted(b), wanted(a)) })
	sizes := make([]int32, len(active))
	for i, rs := range active {
		before, err := strconv.ParseFloat(rs.Annotations[deploymentutil.MaxReplicasAnnotation], 64)
		if err != nil || !(before >= float64(wanted(rs))) {
			before = float64(total(active, wanted))
		}
		share := int32(math.Round(float64(wanted(rs))*float64(allowed)/before)) - wanted(rs)
		share = min(max(share, min(change, 0)), max(change, 0))
		sizes[i], change = wanted(rs)+share, change-share
	}
	sizes[0] = max(0, sizes[0]+change)
	for i := range active {
		if err := r.scale(&active[i], sizes[i]); err != nil {
			return err
		}
	}
	return nil
}

// ceiling is the most pods that a rolling update may have at once.
func (r *rollout) ceiling() int32 {
	if *r.d.Spec.Replicas == 0 {
		return 0
	}
	return int32(min(int64(*r.d.Spec.Replicas)+int64(r.surge), math.MaxInt32))
}

// noteSize records on a ReplicaSet what the Deployment asked for when it was sized.
func (r *rollout) noteSize(rs *appsv1.ReplicaSet) {
	metav1.SetMetaDataAnnotation(&rs.ObjectMeta, deploymentutil.DesiredReplicasAnnotation, fmt.Sprint(*r.d.Spec.Replicas))
	metav1.SetMetaDataAnnotation(&rs.ObjectMeta, deploymentutil.MaxReplicasAnnotation, fmt.Sprint(r.ceiling()))
}

func (r *rollout) scale(rs **appsv1.ReplicaSet, size int32) error {
	next, from := (*rs).DeepCopy(), wanted(*rs)
	next.Spec.Replicas = &size
	if r.noteSize(next); from == size && (size == 0 || maps.Equal(next.Annotations, (*rs).Annotations)) {
		return nil
	}
	if err := r.c.Update(next); err != nil {
		return err
	}
	if *rs = next; from != size {
		r.announce(next, from, "scale")
	}
	return nil
}
