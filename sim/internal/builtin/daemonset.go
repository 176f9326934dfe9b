package builtin

import (
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

func daemonSetController() *loop.Controller {
	return &loop.Controller{
		Name: "daemonset", Component: "daemonset-controller", Reconcile: reconcileDaemonSet,
		For: object.ResourceOf[appsv1.DaemonSet](), Owns: []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
		Watches: []loop.Watch{loop.Watching[corev1.Node](func(cluster object.Reader, _ *object.Object) []loop.Key {
			return loop.KeysOf[appsv1.DaemonSet](cluster, "", nil)
		})},
	}
}

// reconcileDaemonSet keeps one pod on each node that its template fits. It follows syncDaemonSet.
func reconcileDaemonSet(c *loop.Context, key loop.Key) (loop.Result, error) {
	set := object.Get[appsv1.DaemonSet](c, key.Namespace, key.Name)
	if set == nil || set.DeletionTimestamp != nil {
		return done, nil
	}
	pods, err := claim[corev1.Pod](c, set, set.Spec.Selector)
	if err != nil {
		return done, err
	}
	hash, err := recordRevision(c, set, &set.Spec.Template, appsv1.DefaultDaemonSetUniqueLabelKey, *set.Spec.RevisionHistoryLimit)
	if err != nil {
		return done, err
	}

	next := set.DeepCopy()
	next.Status = appsv1.DaemonSetStatus{ObservedGeneration: set.Generation}
	status, sample := &next.Status, &corev1.Pod{Spec: daemonTemplate(set, hash, "").Spec}
	var bare []string
	var unwanted, outdated []*corev1.Pod
	for _, node := range object.List[corev1.Node](c, "") {
		here := keep(pods, func(pod *corev1.Pod) bool { return daemonNode(pod) == node.Name })
		matches, _ := nodeaffinity.GetRequiredNodeAffinity(sample).Match(node)
		switch wanted := matches && !slices.ContainsFunc(node.Spec.Taints, repels(sample)); {
		case !matches:
			unwanted = append(unwanted, here...)
		case !wanted && len(here) > 0:
			status.NumberMisscheduled++ // A new taint keeps pods away, but does not remove them.
		case wanted && len(here) == 0:
			status.DesiredNumberScheduled++
			bare = append(bare, node.Name)
		case wanted:
			status.DesiredNumberScheduled++
			status.CurrentNumberScheduled++
			unwanted = append(unwanted, here[1:]...)
			if podstate.Serving(here[0]) {
				status.NumberReady++
			}
			if here[0].Labels[appsv1.DefaultDaemonSetUniqueLabelKey] == hash {
				status.UpdatedNumberScheduled++
			} else {
				outdated = append(outdated, here[0])
			}
		}
	}
	status.NumberAvailable, status.NumberUnavailable = status.NumberReady, status.DesiredNumberScheduled-status.NumberReady
	unwanted = keep(append(unwanted, dueForUpdate(next, outdated)...), podstate.Active)

	decision := observe.Decision{Want: words.Count(status.DesiredNumberScheduled, "pod"), See: words.Count(status.CurrentNumberScheduled, "pod"), Do: "nothing"}
	if len(unwanted) > 0 {
		var names []string
		names, err = deletePods(c, set, unwanted)
		decision = acted(decision, "remove", "delete", names)
	}
	var made []string
	for _, node := range bare {
		names, failure := createPods(c, set, daemonTemplate(set, hash, node), 1)
		made, err = append(made, names...), errors.Join(err, failure)
		decision = acted(decision, "add", "create", made)
	}
	return loop.Result{Decision: decision}, errors.Join(err, c.UpdateStatus(set, next))
}

// dueForUpdate returns the outdated pods that may go now: the broken ones, and as many others as maxUnavailable allows.
func dueForUpdate(set *appsv1.DaemonSet, outdated []*corev1.Pod) []*corev1.Pod {
	rolling := set.Spec.UpdateStrategy.RollingUpdate
	if set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return nil
	}
	allowed, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(set.Status.DesiredNumberScheduled), true)
	allowed = max(1, allowed) - int(set.Status.NumberUnavailable)
	return keep(outdated, func(pod *corev1.Pod) bool {
		if podstate.Serving(pod) {
			allowed--
			return allowed >= 0
		}
		return true
	})
}

// daemonTemplate tolerates a node's troubles and its cordon. Given a node, it is pinned there.
func daemonTemplate(set *appsv1.DaemonSet, hash, node string) *corev1.PodTemplateSpec {
	template := set.Spec.Template.DeepCopy()
	metav1.SetMetaDataLabel(&template.ObjectMeta, appsv1.DefaultDaemonSetUniqueLabelKey, hash)
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			template.Spec.Tolerations = append(template.Spec.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if node != "" {
		template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
			}}},
		}}
	}
	return template
}

// daemonNode returns the node that a pod is on, or is pinned to.
func daemonNode(pod *corev1.Pod) string {
	if a := pod.Spec.Affinity; pod.Spec.NodeName == "" && a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			if len(term.MatchFields) == 1 && len(term.MatchFields[0].Values) == 1 {
				return term.MatchFields[0].Values[0]
			}
		}
	}
	return pod.Spec.NodeName
}
