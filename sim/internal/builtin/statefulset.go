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

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

const deleteClaims = appsv1.DeletePersistentVolumeClaimRetentionPolicyType

func statefulSetController() *loop.Controller {
	return &loop.Controller{
		Name:      "statefulset",
		Reconcile: reconcileStatefulSet,
		For:       object.ResourceOf[appsv1.StatefulSet](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
	}
}

// statefulPass is one pass over a StatefulSet. It holds a copy of the set, and fills in the status of that copy.
type statefulPass struct {
	c   *loop.Context
	set *appsv1.StatefulSet
	// pods is sorted by ordinal.
	pods     []*corev1.Pod
	decision observe.Decision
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
	p := &statefulPass{c: c, set: set.DeepCopy()}
	byOrdinal := func(a, b *corev1.Pod) int { return cmp.Compare(p.ordinal(a), p.ordinal(b)) }
	p.pods = slices.SortedFunc(slices.Values(pods), byOrdinal)
	p.decision = podDecision(*set.Spec.Replicas, countFunc(pods, podstate.Active))
	p.count(set.Name + "-" + hash)
	err = p.converge()
	return loop.Result{Decision: p.decision}, errors.Join(err, c.UpdateStatus(set, p.set))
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
	status.AvailableReplicas = status.ReadyReplicas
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
	}

	settled := true
	for n, made := first, 0; n < end && made < burstReplicas; n++ {
		var err error
		switch pod := byOrdinal[n]; {
		case pod == nil:
			made++
			err = p.create(n)
		case podstate.Finished(pod) && pod.DeletionTimestamp == nil:
			err = p.delete(pod)
		case podstate.Serving(pod):
			continue
		}
		settled = false
		if err != nil || ordered {
			return err
		}
	}
	for _, pod := range slices.Backward(p.pods) {
		if n := p.ordinal(pod); n >= 0 && (n < first || n >= end) {
			if err := p.delete(pod); err != nil || ordered {
				return err
			}
		}
	}
	if !settled || spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	for _, pod := range slices.Backward(p.pods) {
		outdated := pod.Labels[appsv1.StatefulSetRevisionLabel] != p.set.Status.UpdateRevision
		if outdated && p.ordinal(pod) >= p.firstUpdatedOrdinal() {
			return p.delete(pod)
		}
	}
	return nil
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
	for _, claimTemplate := range set.Spec.VolumeClaimTemplates {
		if err := p.addClaim(pod, claimTemplate); err != nil {
			return err
		}
	}
	if err := p.c.Create(pod); err != nil {
		p.c.Warn(set, "FailedCreate", "create Pod %s in StatefulSet %s failed error: %v", name, set.Name, err)
		return err
	}
	p.c.Event(set, "SuccessfulCreate", "create Pod %s in StatefulSet %s successful", name, set.Name)
	p.decision = withAction(p.decision, "add", "create", []string{name})
	return nil
}

// addClaim gives a new pod a volume for one of the set's claim templates, and creates the claim if it is missing.
func (p *statefulPass) addClaim(pod *corev1.Pod, template corev1.PersistentVolumeClaim) error {
	set := p.set
	claim := &corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: set.Namespace,
		Name:      template.Name + "-" + pod.Name,
		Labels:    labels.Merge(template.Labels, set.Spec.Selector.MatchLabels),
	}}
	if set.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted == deleteClaims {
		claim.OwnerReferences = loop.ControlledBy(set)
	}
	others := filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != template.Name })
	pod.Spec.Volumes = slices.Insert(others, 0, corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
	}})
	if object.Get[corev1.PersistentVolumeClaim](p.c, set.Namespace, claim.Name) != nil {
		return nil
	}
	if err := p.c.Create(claim); err != nil {
		return err
	}
	p.c.Event(set, "SuccessfulCreate",
		"create Claim %s Pod %s in StatefulSet %s success", claim.Name, pod.Name, set.Name)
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

	scaledAway := p.ordinal(pod) >= int(*p.set.Spec.Replicas) && p.set.Spec.Ordinals == nil
	if !scaledAway || p.set.Spec.PersistentVolumeClaimRetentionPolicy.WhenScaled != deleteClaims {
		return nil
	}
	// The pod becomes the owner of its claims, so the garbage collector deletes them after the pod is gone.
	for _, template := range p.set.Spec.VolumeClaimTemplates {
		claim := object.Get[corev1.PersistentVolumeClaim](p.c, pod.Namespace, template.Name+"-"+pod.Name)
		if claim != nil {
			claim = claim.DeepCopy()
			claim.OwnerReferences = loop.ControlledBy(pod)
			if err := p.c.Update(claim); err != nil {
				return err
			}
		}
	}
	return nil
}
