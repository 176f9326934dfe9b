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
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

func statefulSetController() *loop.Controller {
	return &loop.Controller{
		Name: "statefulset", Reconcile: reconcileStatefulSet,
		For: object.ResourceOf[appsv1.StatefulSet](), Owns: []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
	}
}

// statefulPass is one look at a StatefulSet, whose status it fills in.
type statefulPass struct {
	c   *loop.Context
	set *appsv1.StatefulSet
	// pods are in order of their numbers.
	pods     []*corev1.Pod
	decision observe.Decision
}

// reconcileStatefulSet keeps numbered pods, each with claims of its own. It follows updateStatefulSet.
func reconcileStatefulSet(c *loop.Context, key loop.Key) (loop.Result, error) {
	set := object.Get[appsv1.StatefulSet](c, key.Namespace, key.Name)
	if set == nil || set.DeletionTimestamp != nil {
		return done, nil
	}
	pods, err := claim[corev1.Pod](c, set, set.Spec.Selector)
	if err != nil {
		return done, err
	}
	hash, err := recordRevision(c, set, &set.Spec.Template, "controller.kubernetes.io/hash", *set.Spec.RevisionHistoryLimit)
	if err != nil {
		return done, err
	}
	p := &statefulPass{c: c, set: set.DeepCopy()}
	p.pods = slices.SortedFunc(slices.Values(pods), func(a, b *corev1.Pod) int { return cmp.Compare(p.ordinal(a), p.ordinal(b)) })
	p.decision = observe.Decision{Want: words.Count(*set.Spec.Replicas, "pod"), See: words.Count(len(keep(pods, podstate.Active)), "pod"), Do: "nothing"}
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
	at := func(revision string) int32 {
		return int32(len(keep(p.pods, func(pod *corev1.Pod) bool {
			return pod.DeletionTimestamp == nil && pod.Labels[appsv1.StatefulSetRevisionLabel] == revision
		})))
	}
	status.ReadyReplicas, status.UpdatedReplicas = int32(len(keep(p.pods, podstate.Ready))), at(revision)
	if want := *p.set.Spec.Replicas; status.UpdatedReplicas == want && status.ReadyReplicas == want && status.Replicas == want {
		status.CurrentRevision = revision
	}
	status.AvailableReplicas, status.CurrentReplicas = status.ReadyReplicas, at(status.CurrentRevision)
}

// converge fills gaps from the lowest number up, then removes and updates pods from the highest down.
// In order, it touches one pod at a time and waits for it.
func (p *statefulPass) converge() error {
	spec := p.set.Spec
	ordered, first := spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement, 0
	if spec.Ordinals != nil {
		first = int(spec.Ordinals.Start)
	}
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
		if settled = false; err != nil || ordered {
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
		if p.ordinal(pod) >= first+p.partition() && pod.Labels[appsv1.StatefulSetRevisionLabel] != p.set.Status.UpdateRevision {
			return p.delete(pod)
		}
	}
	return nil
}

func (p *statefulPass) partition() int {
	if rolling := p.set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return int(*rolling.Partition)
	}
	return 0
}

func (p *statefulPass) create(ordinal int) error {
	set, name := p.set, fmt.Sprintf("%s-%d", p.set.Name, ordinal)
	template, revision := set.Spec.Template.DeepCopy(), set.Status.UpdateRevision
	if earlier := templateOf(p.c, set.Namespace, set.Status.CurrentRevision); earlier != nil && ordinal < p.partition() {
		template, revision = earlier, set.Status.CurrentRevision
	}
	template.Labels = labels.Merge(template.Labels, labels.Set{
		appsv1.StatefulSetRevisionLabel: revision, appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: strconv.Itoa(ordinal),
	})
	pod := podFrom(set, template)
	pod.Name, pod.Spec.Hostname, pod.Spec.Subdomain = name, name, set.Spec.ServiceName

	for _, wanted := range set.Spec.VolumeClaimTemplates {
		claim := &corev1.PersistentVolumeClaim{Spec: wanted.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: set.Namespace, Name: wanted.Name + "-" + name, Labels: labels.Merge(wanted.Labels, set.Spec.Selector.MatchLabels),
		}}
		if set.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
			claim.OwnerReferences = loop.ControlledBy(set)
		}
		others := keep(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != wanted.Name })
		pod.Spec.Volumes = slices.Insert(others, 0, corev1.Volume{Name: wanted.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
		}})
		if object.Get[corev1.PersistentVolumeClaim](p.c, set.Namespace, claim.Name) == nil {
			if err := p.c.Create(claim); err != nil {
				return err
			}
			p.c.Event(set, "SuccessfulCreate", "create Claim %s Pod %s in StatefulSet %s success", claim.Name, name, set.Name)
		}
	}
	if err := p.c.Create(pod); err != nil {
		p.c.Warn(set, "FailedCreate", "create Pod %s in StatefulSet %s failed error: %v", name, set.Name, err)
		return err
	}
	p.c.Event(set, "SuccessfulCreate", "create Pod %s in StatefulSet %s successful", name, set.Name)
	p.decision = acted(p.decision, "add", "create", []string{name})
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
	p.decision = acted(p.decision, "remove", "delete", []string{pod.Name})

	scaledAway := p.ordinal(pod) >= int(*p.set.Spec.Replicas) && p.set.Spec.Ordinals == nil
	if !scaledAway || p.set.Spec.PersistentVolumeClaimRetentionPolicy.WhenScaled != appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		return nil
	}
	// The claims pass to the pod, so that the garbage collector takes them when it has gone.
	for _, wanted := range p.set.Spec.VolumeClaimTemplates {
		if claim := object.Get[corev1.PersistentVolumeClaim](p.c, pod.Namespace, wanted.Name+"-"+pod.Name); claim != nil {
			claim = claim.DeepCopy()
			claim.OwnerReferences = loop.ControlledBy(pod)
			if err := p.c.Update(claim); err != nil {
				return err
			}
		}
	}
	return nil
}
