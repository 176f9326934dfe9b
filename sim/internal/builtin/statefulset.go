package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func statefulSetController() *loop.Controller {
	selector := func(set *appsv1.StatefulSet) *metav1.LabelSelector { return set.Spec.Selector }
	return &loop.Controller{
		Name:      "statefulset",
		Reconcile: reconcileStatefulSet,
		For:       object.ResourceOf[appsv1.StatefulSet](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
		Watches:   []loop.Watch{watchOrphans[appsv1.StatefulSet, corev1.Pod](selector)},
	}
}

// statefulPass is one pass over a StatefulSet. It holds a copy of the set, and fills in the status of that copy.
type statefulPass struct {
	c   *loop.Context
	set *appsv1.StatefulSet
	// pods is sorted by ordinal.
	pods      []*corev1.Pod
	available availability
	decision  observe.Decision
}

// reconcileStatefulSet keeps numbered pods running, each with its own claims. It follows updateStatefulSet.
func reconcileStatefulSet(c *loop.Context, key loop.Key) (loop.Result, error) {
	set := object.Get[appsv1.StatefulSet](c, key.Namespace, key.Name)
	if set == nil || set.DeletionTimestamp != nil {
		return done, nil
	}
	pods, err := adopt[corev1.Pod](c, set, set.Spec.Selector)
	if err != nil {
		return done, err
	}
	const hashLabel = "controller.kubernetes.io/hash"
	hash, err := recordRevision(c, set, &set.Spec.Template, hashLabel, *set.Spec.RevisionHistoryLimit)
	if err != nil {
		return done, err
	}
	p := &statefulPass{c: c, set: set.DeepCopy(), available: availability{c.Now(), set.Spec.MinReadySeconds}}
	byOrdinal := func(a, b *corev1.Pod) int { return cmp.Compare(p.ordinal(a), p.ordinal(b)) }
	p.pods = slices.SortedFunc(slices.Values(pods), byOrdinal)
	p.decision = podDecision(*set.Spec.Replicas, countFunc(pods, podstate.Active))
	p.count(set.Name + "-" + hash)
	err = p.converge()
	result := loop.Result{Decision: p.decision, RequeueAfter: p.available.next(pods)}
	return result, errors.Join(err, c.UpdateStatus(set, p.set))
}

func (p *statefulPass) ordinal(pod *corev1.Pod) int {
	n, err := strconv.Atoi(strings.TrimPrefix(pod.Name, p.set.Name+"-"))
	if err != nil {
		return -1
	}
	return n
}

func (p *statefulPass) count(revision string) {
	status := &p.set.Status
	*status = appsv1.StatefulSetStatus{
		ObservedGeneration: p.set.Generation, Replicas: int32(len(p.pods)), CollisionCount: new(int32(0)),
		CurrentRevision: cmp.Or(status.CurrentRevision, revision), UpdateRevision: revision,
	}
	podsAt := func(revision string) int32 {
		return countFunc(p.pods, func(pod *corev1.Pod) bool {
			return pod.DeletionTimestamp == nil && pod.Labels[appsv1.StatefulSetRevisionLabel] == revision
		})
	}
	status.ReadyReplicas = countFunc(p.pods, podstate.Ready)
	status.AvailableReplicas = countFunc(p.pods, p.available.has)
	status.UpdatedReplicas = podsAt(revision)
	want := *p.set.Spec.Replicas
	if status.UpdatedReplicas == want && status.ReadyReplicas == want && status.Replicas == want {
		status.CurrentRevision = revision
	}
	status.CurrentReplicas = podsAt(status.CurrentRevision)
}

// converge creates missing pods from the lowest ordinal up. Then it removes and updates pods from the highest down.
// With the policy OrderedReady, it changes one pod at a time and waits for that pod.
func (p *statefulPass) converge() error {
	spec := p.set.Spec
	ordered := spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement
	first := p.firstOrdinal()
	end := first + int(*spec.Replicas)
	byOrdinal := map[int]*corev1.Pod{}
	for _, pod := range p.pods {
		byOrdinal[p.ordinal(pod)] = pod
		if err := p.applyRetentionPolicy(pod); err != nil {
			return err
		}
	}

	unavailable := 0
	for n, made := first, 0; n < end && made < burstReplicas; n++ {
		var err error
		switch pod := byOrdinal[n]; {
		case pod == nil:
			made++
			err = p.create(n)
		case podstate.Finished(pod):
			err = p.delete(pod)
		case p.available.has(pod):
			continue
		case pod.Status.Phase == corev1.PodPending:
			err = p.createClaims(pod)
		}
		unavailable++
		if err != nil || ordered {
			return err
		}
	}
	for _, pod := range slices.Backward(filter(p.pods, p.isCondemned)) {
		if err := p.delete(pod); err != nil || ordered {
			return err
		}
	}
	if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	return p.rollingUpdate(p.maxUnavailable() - unavailable)
}

// rollingUpdate deletes the outdated pods that are not available, and at most a number of the other outdated pods.
// It follows updateStatefulSetAfterInvariantEstablished.
func (p *statefulPass) rollingUpdate(allowed int) error {
	for _, pod := range slices.Backward(p.pods) {
		isUpdated := pod.Labels[appsv1.StatefulSetRevisionLabel] == p.set.Status.UpdateRevision
		if isUpdated || p.ordinal(pod) < p.firstUpdatedOrdinal() || p.isCondemned(pod) || podstate.Finished(pod) {
			continue
		}
		if p.available.has(pod) {
			if allowed <= 0 {
				continue
			}
			allowed--
		}
		if err := p.delete(pod); err != nil {
			return err
		}
	}
	return nil
}

func (p *statefulPass) maxUnavailable() int {
	rolling := p.set.Spec.UpdateStrategy.RollingUpdate
	if rolling == nil {
		return 1
	}
	// A missing value counts as zero.
	n, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(*p.set.Spec.Replicas), false)
	return max(1, n)
}

// isCondemned reports whether a pod's ordinal is outside the range that the set wants.
func (p *statefulPass) isCondemned(pod *corev1.Pod) bool {
	n, first := p.ordinal(pod), p.firstOrdinal()
	return n >= 0 && (n < first || n >= first+int(*p.set.Spec.Replicas))
}

func (p *statefulPass) firstOrdinal() int {
	if ordinals := p.set.Spec.Ordinals; ordinals != nil {
		return int(ordinals.Start)
	}
	return 0
}

// firstUpdatedOrdinal returns the lowest ordinal that a rolling update changes.
// The partition counts from the first ordinal.
func (p *statefulPass) firstUpdatedOrdinal() int {
	if rolling := p.set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return p.firstOrdinal() + int(*rolling.Partition)
	}
	return p.firstOrdinal()
}

func (p *statefulPass) create(ordinal int) error {
	set := p.set
	name := fmt.Sprintf("%s-%d", set.Name, ordinal)
	template, revision := set.Spec.Template.DeepCopy(), set.Status.UpdateRevision
	// A pod below the partition keeps the template that it had before the update.
	earlier := templateOf(p.c, set.Namespace, set.Status.CurrentRevision)
	if earlier != nil && ordinal < p.firstUpdatedOrdinal() {
		template, revision = earlier, set.Status.CurrentRevision
	}
	template.Labels = labels.Merge(template.Labels, labels.Set{
		appsv1.StatefulSetRevisionLabel: revision,
		appsv1.StatefulSetPodNameLabel:  name,
		appsv1.PodIndexLabel:            strconv.Itoa(ordinal),
	})
	pod := podFrom(set, template)
	pod.Name = name
	pod.Spec.Hostname = name
	pod.Spec.Subdomain = set.Spec.ServiceName
	p.addClaimVolumes(pod)
	if err := p.createClaims(pod); err != nil {
		return err
	}
	if err := p.c.Create(pod); err != nil {
		p.c.Warn(set, "FailedCreate", "create Pod %s in StatefulSet %s failed error: %v", name, set.Name, err)
		return err
	}
	p.c.Event(set, "SuccessfulCreate", "create Pod %s in StatefulSet %s successful", name, set.Name)
	p.decision = withAction(p.decision, "add", "create", []string{name})
	return nil
}

func (p *statefulPass) delete(pod *corev1.Pod) error {
	if pod.DeletionTimestamp != nil {
		return nil
	}
	if err := p.c.Delete(pod); err != nil {
		return err
	}
	p.c.Event(p.set, "SuccessfulDelete", "delete Pod %s in StatefulSet %s successful", pod.Name, p.set.Name)
	p.decision = withAction(p.decision, "remove", "delete", []string{pod.Name})
	return nil
}
