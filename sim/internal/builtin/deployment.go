package builtin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/rand"
	deploymentutil "k8s.io/kubectl/pkg/util/deployment"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

func deploymentController() *loop.Controller {
	selector := func(d *appsv1.Deployment) *metav1.LabelSelector { return d.Spec.Selector }
	return &loop.Controller{
		Name:      "deployment",
		Reconcile: reconcileDeployment,
		For:       object.ResourceOf[appsv1.Deployment](),
		Owns:      []schema.GroupResource{object.ResourceOf[appsv1.ReplicaSet]()},
		Watches: []loop.Watch{
			watchOrphans[appsv1.Deployment, appsv1.ReplicaSet](selector),
			loop.Watching[corev1.Pod](recreatingDeployment),
		},
	}
}

// recreatingDeployment returns the key of a pod's Deployment, if its strategy is Recreate.
// That strategy waits until the old pods are gone, and a ReplicaSet's status does not show when they are.
func recreatingDeployment(cluster object.Reader, pod *object.Object) []loop.Key {
	ref := pod.Controller()
	if ref == nil {
		return nil
	}
	rs := cluster.Get(object.ResourceOf[appsv1.ReplicaSet](), pod.Namespace, ref.Name)
	if rs == nil || rs.Controller() == nil {
		return nil
	}
	d := object.Get[appsv1.Deployment](cluster, pod.Namespace, rs.Controller().Name)
	if d == nil || d.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		return nil
	}
	return []loop.Key{{Namespace: d.Namespace, Name: d.Name}}
}

// rollout is one pass over a Deployment and its ReplicaSets.
type rollout struct {
	c *loop.Context
	d *appsv1.Deployment
	// current has the Deployment's template, and is nil until it is created. old holds the others, oldest first.
	current *appsv1.ReplicaSet
	old     []*appsv1.ReplicaSet
	// created is true if this pass has created current.
	created bool
	// surge and unavailable are how far above and below spec.replicas a rolling update may go.
	surge, unavailable int32
	decision           observe.Decision
}

// reconcileDeployment moves pods from old ReplicaSets to the one with the current template.
// It never writes to a pod itself. It follows syncDeployment.
func reconcileDeployment(c *loop.Context, key loop.Key) (loop.Result, error) {
	d := object.Get[appsv1.Deployment](c, key.Namespace, key.Name)
	if d == nil {
		return done, nil
	}
	sets, err := adopt[appsv1.ReplicaSet](c, d, d.Spec.Selector)
	if err != nil {
		return done, err
	}
	r, err := newRollout(c, d, sets)
	if err != nil {
		return done, err
	}

	switch {
	case d.DeletionTimestamp != nil:
	case d.Spec.Paused || r.rescaled():
		err = r.resize()
	case d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		err = r.recreate()
	default:
		err = r.roll()
	}
	if err == nil {
		err = r.trimHistory()
	}
	if err != nil {
		return loop.Result{Decision: r.decision}, err
	}
	deadline, err := r.report()
	return loop.Result{Decision: r.decision, RequeueAfter: deadline}, err
}

func newRollout(c *loop.Context, d *appsv1.Deployment, sets []*appsv1.ReplicaSet) (r *rollout, err error) {
	r = &rollout{c: c, d: d}
	slices.SortStableFunc(sets, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(revisionOf(a), revisionOf(b)) })
	for _, rs := range sets {
		template := rs.Spec.Template.DeepCopy()
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		if r.current == nil && equality.Semantic.DeepEqual(template, &d.Spec.Template) {
			r.current = rs
		} else {
			r.old = append(r.old, rs)
		}
	}
	r.decision = observe.Decision{Want: words.Count(*d.Spec.Replicas, "pod"), See: "0 current", Do: "nothing"}
	if r.current != nil {
		r.decision.See = fmt.Sprintf("%d current", wanted(r.current))
	}
	if limits := d.Spec.Strategy.RollingUpdate; limits != nil {
		want := *d.Spec.Replicas
		r.surge, r.unavailable, err = deploymentutil.ResolveFenceposts(limits.MaxSurge, limits.MaxUnavailable, want)
		r.unavailable = min(r.unavailable, want)
	}
	return r, err
}

// roll scales the current ReplicaSet up as far as maxSurge allows. If that changes nothing, it scales the old
// ReplicaSets down as far as maxUnavailable allows. It follows rolloutRolling.
func (r *rollout) roll() error {
	want := *r.d.Spec.Replicas
	var size int32
	if r.current != nil {
		size = wanted(r.current)
	}
	room := max(0, r.maxPods()-size-total(r.old, wanted))
	if err := r.ensureCurrent(min(want, size+room)); err != nil || r.decision.Acted() {
		return err
	}

	// Old pods that are not available are removed first. The others are removed only while enough stay available.
	minAvailable := want - r.unavailable
	removable := total(r.old, wanted) + available(r.current) - minAvailable
	removableHealthy := total(r.old, available) + available(r.current) - minAvailable
	for i, rs := range r.old {
		unhealthy := max(0, min(removable, wanted(rs)-available(rs)))
		healthy := max(0, min(removable-unhealthy, removableHealthy, wanted(rs)-unhealthy))
		removable -= unhealthy + healthy
		removableHealthy -= healthy
		if err := r.scale(&r.old[i], wanted(rs)-unhealthy-healthy); err != nil {
			return err
		}
	}
	return nil
}

// recreate starts no new pod until every old pod is gone. It follows rolloutRecreate.
func (r *rollout) recreate() error {
	waiting := false
	for i, rs := range r.old {
		waiting = waiting || wanted(rs) > 0 || len(object.Owned[corev1.Pod](r.c, rs.UID)) > 0
		if err := r.scale(&r.old[i], 0); err != nil {
			return err
		}
	}
	if waiting {
		return nil
	}
	return r.ensureCurrent(*r.d.Spec.Replicas)
}

// ensureCurrent gives the current ReplicaSet a size and the newest revision. It creates the ReplicaSet if needed.
func (r *rollout) ensureCurrent(size int32) error {
	revision := int64(1)
	if len(r.old) > 0 {
		revision = revisionOf(r.old[len(r.old)-1]) + 1
	}
	if r.current == nil {
		rs := r.newReplicaSet(size, revision)
		if err := r.c.Create(rs); err != nil {
			return err
		}
		r.current = rs
		r.created = true
		r.recordScaling(rs, 0, "create")
		return nil
	}
	next := r.current.DeepCopy()
	r.annotate(next, max(revision, revisionOf(next)))
	if !equality.Semantic.DeepEqual(next, r.current) {
		if err := r.c.Update(next); err != nil {
			return err
		}
		r.current = next
	}
	return r.scale(&r.current, size)
}

func (r *rollout) newReplicaSet(size int32, revision int64) *appsv1.ReplicaSet {
	template := r.d.Spec.Template.DeepCopy()
	hash := templateHash(template)
	metav1.SetMetaDataLabel(&template.ObjectMeta, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	rs := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       r.d.Namespace,
			Name:            r.d.Name + "-" + hash,
			Labels:          template.Labels,
			OwnerReferences: loop.ControlledBy(r.d),
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: &size, Template: *template,
			Selector: metav1.CloneSelectorAndAddLabel(r.d.Spec.Selector, appsv1.DefaultDeploymentUniqueLabelKey, hash),
		},
	}
	r.annotate(rs, revision)
	r.annotateSize(rs)
	return rs
}

// annotate copies to a ReplicaSet what it inherits from the Deployment.
func (r *rollout) annotate(rs *appsv1.ReplicaSet, revision int64) {
	if rs.Annotations == nil {
		rs.Annotations = map[string]string{}
	}
	if was := revisionOf(rs); was > 0 && was < revision { // This is a rollback to an earlier template.
		const key = deploymentutil.RevisionHistoryAnnotation
		rs.Annotations[key] = strings.TrimPrefix(fmt.Sprint(rs.Annotations[key], ",", was), ",")
	}
	maps.Copy(rs.Annotations, r.d.Annotations)
	delete(rs.Annotations, corev1.LastAppliedConfigAnnotation)
	rs.Annotations[deploymentutil.RevisionAnnotation] = strconv.FormatInt(revision, 10)
	rs.Spec.MinReadySeconds = r.d.Spec.MinReadySeconds
}

// recordScaling records an Event and a decision about a ReplicaSet that was created or scaled.
func (r *rollout) recordScaling(rs *appsv1.ReplicaSet, from int32, verb string) {
	to := wanted(rs)
	direction := "up"
	if to < from {
		direction = "down"
	}
	if to != from {
		r.c.Event(r.d, "ScalingReplicaSet", "Scaled %s replica set %s from %d to %d", direction, rs.Name, from, to)
	}
	r.decision.Do = "scale " + direction
	r.decision.Write = verb + " " + rs.Name
	r.decision.Did = fmt.Sprintf("asked ReplicaSet %s for %s", rs.Name, words.Count(to, "pod"))
}

// trimHistory deletes the oldest empty ReplicaSets that exceed revisionHistoryLimit.
func (r *rollout) trimHistory() error {
	limit := max(0, int(*r.d.Spec.RevisionHistoryLimit))
	for _, rs := range r.old[:max(0, len(r.old)-limit)] {
		if wanted(rs) == 0 && rs.Status.Replicas == 0 && rs.DeletionTimestamp == nil {
			if err := r.c.Delete(rs); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *rollout) all() []*appsv1.ReplicaSet {
	if r.current == nil {
		return r.old
	}
	return append(slices.Clone(r.old), r.current)
}

// templateHash returns a hash that looks like upstream's, but has a different value.
func templateHash(template *corev1.PodTemplateSpec) string {
	hash := fnv.New32a()
	_ = json.NewEncoder(hash).Encode(template) // The template was decoded from JSON, so it can be encoded.
	return rand.SafeEncodeString(fmt.Sprint(hash.Sum32()))
}

func revisionOf(rs *appsv1.ReplicaSet) int64 {
	revision, _ := deploymentutil.Revision(rs) // A missing or invalid revision counts as the oldest.
	return revision
}

func wanted(rs *appsv1.ReplicaSet) int32    { return *rs.Spec.Replicas }
func available(rs *appsv1.ReplicaSet) int32 { return min(rs.Status.AvailableReplicas, wanted(rs)) }

func total(sets []*appsv1.ReplicaSet, count func(*appsv1.ReplicaSet) int32) (sum int32) {
	for _, rs := range sets {
		sum += count(rs)
	}
	return sum
}
