package builtin

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

func daemonSetController() *loop.Controller {
	return &loop.Controller{
		Name:      "daemonset",
		Component: "daemonset-controller",
		Reconcile: reconcileDaemonSet,
		For:       object.ResourceOf[appsv1.DaemonSet](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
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
	pods, err := adopt[corev1.Pod](c, set, set.Spec.Selector)
	if err != nil {
		return done, err
	}
	const hashLabel = appsv1.DefaultDaemonSetUniqueLabelKey
	hash, err := recordRevision(c, set, &set.Spec.Template, hashLabel, *set.Spec.RevisionHistoryLimit)
	if err != nil {
		return done, err
	}

	next := set.DeepCopy()
	next.Status = appsv1.DaemonSetStatus{ObservedGeneration: set.Generation}
	status := &next.Status
	sample := &corev1.Pod{Spec: daemonTemplate(set, hash, "").Spec}
	var nodesWithoutPod []string
	var unwanted, outdated []*corev1.Pod
	for _, node := range object.List[corev1.Node](c, "") {
		here := filter(pods, func(pod *corev1.Pod) bool { return daemonNode(pod) == node.Name })
		matches, _ := nodeaffinity.GetRequiredNodeAffinity(sample).Match(node)
		switch wanted := matches && toleratesAll(sample, node.Spec.Taints...); {
		case !matches:
			unwanted = append(unwanted, here...)
		case !wanted && len(here) > 0:
			status.NumberMisscheduled++ // A new taint keeps new pods off the node, but does not remove pods.
		case wanted && len(here) == 0:
			status.DesiredNumberScheduled++
			nodesWithoutPod = append(nodesWithoutPod, node.Name)
		case wanted:
			status.DesiredNumberScheduled++
			status.CurrentNumberScheduled++
			unwanted = append(unwanted, here[1:]...)
			if podstate.Serving(here[0]) {
				status.NumberReady++
			}
			if here[0].Labels[hashLabel] == hash {
				status.UpdatedNumberScheduled++
			} else {
				outdated = append(outdated, here[0])
			}
		}
	}
	status.NumberAvailable = status.NumberReady
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberReady
	unwanted = filter(append(unwanted, dueForUpdate(next, outdated)...), podstate.Active)

	decision := podDecision(status.DesiredNumberScheduled, status.CurrentNumberScheduled)
	if len(unwanted) > 0 {
		var names []string
		names, err = deletePods(c, set, unwanted)
		decision = withAction(decision, "remove", "delete", names)
	}
	var created []string
	for _, node := range nodesWithoutPod {
		names, createErr := createPods(c, set, daemonTemplate(set, hash, node), 1)
		created = append(created, names...)
		err = errors.Join(err, createErr)
		decision = withAction(decision, "add", "create", created)
	}
	return loop.Result{Decision: decision}, errors.Join(err, c.UpdateStatus(set, next))
}

// dueForUpdate returns the outdated pods that may be deleted now.
// Those are all pods that are not ready, and as many ready pods as maxUnavailable allows.
func dueForUpdate(set *appsv1.DaemonSet, outdated []*corev1.Pod) []*corev1.Pod {
	rolling := set.Spec.UpdateStrategy.RollingUpdate
	if set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return nil
	}
	desired := int(set.Status.DesiredNumberScheduled)
	allowed, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, desired, true)
	allowed = max(1, allowed) - int(set.Status.NumberUnavailable)
	return filter(outdated, func(pod *corev1.Pod) bool {
		if podstate.Serving(pod) {
			allowed--
			return allowed >= 0
		}
		return true
	})
}

// daemonTemplate returns a pod template that tolerates the taints of an unhealthy or cordoned node.
// If node is not empty, the template's node affinity allows only that node.
func daemonTemplate(set *appsv1.DaemonSet, hash, node string) *corev1.PodTemplateSpec {
	template := set.Spec.Template.DeepCopy()
	metav1.SetMetaDataLabel(&template.ObjectMeta, appsv1.DefaultDaemonSetUniqueLabelKey, hash)
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			toleration := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			template.Spec.Tolerations = append(template.Spec.Tolerations, toleration)
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure,
		corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if node != "" {
		term := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}
		required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
		template.Spec.Affinity = &corev1.Affinity{
			NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required},
		}
	}
	return template
}

// daemonNode returns the node that a pod is on. For a pod that is not scheduled yet, it reads the node affinity.
func daemonNode(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil {
		return pod.Spec.NodeName
	}
	if required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		for _, term := range required.NodeSelectorTerms {
			if len(term.MatchFields) == 1 && len(term.MatchFields[0].Values) == 1 {
				return term.MatchFields[0].Values[0]
			}
		}
	}
	return ""
}
