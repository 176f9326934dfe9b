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
	return filter(r.all(), func(rs *appsv1.ReplicaSet) bool { return wanted(rs) > 0 })
}

// rescaled reports whether spec.replicas has changed since a ReplicaSet that has pods was last scaled.
func (r *rollout) rescaled() bool {
	return slices.ContainsFunc(r.active(), func(rs *appsv1.ReplicaSet) bool {
		desired, noted := rs.Annotations[deploymentutil.DesiredReplicasAnnotation]
		return noted && desired != fmt.Sprint(*r.d.Spec.Replicas)
	})
}

// resize changes the number of pods without continuing a rollout. During a rollout, each ReplicaSet keeps its
// proportion of the pods, so that scaling up creates no more pods from a bad template than necessary.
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
	allowed := r.maxPods()
	change := allowed - total(active, wanted)
	if change > 0 {
		// Among ReplicaSets of equal size, the newest grows first and the oldest shrinks first.
		slices.Reverse(active)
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
		sizes[i] = wanted(rs) + share
		change -= share
	}
	sizes[0] = max(0, sizes[0]+change)
	for i := range active {
		if err := r.scale(&active[i], sizes[i]); err != nil {
			return err
		}
	}
	return nil
}

// maxPods returns the most pods that a rolling update may have at once.
func (r *rollout) maxPods() int32 {
	if *r.d.Spec.Replicas == 0 {
		return 0
	}
	return int32(min(int64(*r.d.Spec.Replicas)+int64(r.surge), math.MaxInt32))
}

// annotateSize records on a ReplicaSet how many pods the Deployment wanted when the ReplicaSet was scaled.
func (r *rollout) annotateSize(rs *appsv1.ReplicaSet) {
	meta := &rs.ObjectMeta
	metav1.SetMetaDataAnnotation(meta, deploymentutil.DesiredReplicasAnnotation, fmt.Sprint(*r.d.Spec.Replicas))
	metav1.SetMetaDataAnnotation(meta, deploymentutil.MaxReplicasAnnotation, fmt.Sprint(r.maxPods()))
}

// scale sets the replicas of a ReplicaSet, and replaces *rs with the updated object.
func (r *rollout) scale(rs **appsv1.ReplicaSet, size int32) error {
	from := wanted(*rs)
	next := (*rs).DeepCopy()
	next.Spec.Replicas = &size
	r.annotateSize(next)
	if from == size && (size == 0 || maps.Equal(next.Annotations, (*rs).Annotations)) {
		return nil
	}
	if err := r.c.Update(next); err != nil {
		return err
	}
	*rs = next
	if from != size {
		r.recordScaling(next, from, "scale")
	}
	return nil
}
