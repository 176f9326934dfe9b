package builtin

import (
	"cmp"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/scheduler"
)

func daemonSetController() *loop.Controller {
	selector := func(set *appsv1.DaemonSet) *metav1.LabelSelector { return set.Spec.Selector }
	allSets := func(cluster object.Reader, _ *object.Object) []loop.Key {
		return loop.KeysOf[appsv1.DaemonSet](cluster, "", nil)
	}
	return &loop.Controller{
		Name:      "daemonset",
		Component: "daemonset-controller",
		Reconcile: reconcileDaemonSet,
		For:       object.ResourceOf[appsv1.DaemonSet](),
		Owns:      []schema.GroupResource{object.ResourceOf[corev1.Pod]()},
		Watches: []loop.Watch{
			loop.Watching[corev1.Node](allSets),
			watchOrphans[appsv1.DaemonSet, corev1.Pod](selector),
		},
	}
}

// daemonPass is one pass over a DaemonSet. It holds a copy of the set, and fills in the status of that copy.
type daemonPass struct {
	set       *appsv1.DaemonSet
	hash      string
	available availability
	// nodes holds the nodes that should have a pod.
	nodes []daemonNode
	// The pass deletes the unwanted pods, and creates a pod on each node that missing names.
	unwanted []*corev1.Pod
	missing  []string
}

// daemonNode is a node with the active pods that a DaemonSet has there, oldest first.
type daemonNode struct {
	name string
	pods []*corev1.Pod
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

	p := &daemonPass{set: set.DeepCopy(), hash: hash, available: availability{c.Now(), set.Spec.MinReadySeconds}}
	p.set.Status = appsv1.DaemonSetStatus{ObservedGeneration: set.Generation}
	p.survey(object.List[corev1.Node](c, ""), pods)
	p.rollingUpdate()

	decision := podDecision(p.set.Status.DesiredNumberScheduled, p.set.Status.CurrentNumberScheduled)
	if unwanted := filter(p.unwanted, isNotDeleted); len(unwanted) > 0 {
		var names []string
		names, err = deletePods(c, set, unwanted)
		decision = withAction(decision, "remove", "delete", names)
	}
	var created []string
	for _, node := range p.missing[:min(len(p.missing), burstReplicas)] {
		names, createErr := createPods(c, set, daemonTemplate(set, hash, node), 1)
		created = append(created, names...)
		err = errors.Join(err, createErr)
		decision = withAction(decision, "add", "create", created)
	}
	result := loop.Result{Decision: decision, RequeueAfter: p.available.next(pods)}
	return result, errors.Join(err, c.UpdateStatus(set, p.set))
}

func isNotDeleted(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil }

// survey compares each node with the pods that it has. It follows podsShouldBeOnNode.
func (p *daemonPass) survey(nodes []*corev1.Node, pods []*corev1.Pod) {
	byAge := func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }
	byNode := map[string][]*corev1.Pod{}
	for _, pod := range slices.SortedStableFunc(slices.Values(pods), byAge) {
		byNode[targetNode(pod)] = append(byNode[targetNode(pod)], pod)
	}
	sample := &corev1.Pod{Spec: daemonTemplate(p.set, p.hash, "").Spec}
	affinity := nodeaffinity.GetRequiredNodeAffinity(sample)
	for _, node := range nodes {
		here := byNode[node.Name]
		delete(byNode, node.Name)
		matches, _ := affinity.Match(node)
		matches = matches && cmp.Or(sample.Spec.NodeName, node.Name) == node.Name
		if matches && scheduler.ToleratesNode(sample, node) {
			p.addNode(node.Name, here)
			continue
		}
		if slices.ContainsFunc(here, isNotDeleted) {
			p.set.Status.NumberMisscheduled++
		}
		// A taint with the effect NoSchedule keeps new pods off the node, but does not remove pods.
		if !matches || scheduler.Untolerated(sample, node, corev1.TaintEffectNoExecute) > 0 {
			p.unwanted = append(p.unwanted, here...)
		}
	}
	// A pod that waits for a deleted node will never be scheduled. The pod garbage collector removes the bound pods.
	for _, pod := range pods {
		if pod.Spec.NodeName == "" && byNode[targetNode(pod)] != nil {
			p.unwanted = append(p.unwanted, pod)
		}
	}
}

// addNode counts a node that should have a pod.
func (p *daemonPass) addNode(name string, pods []*corev1.Pod) {
	node := daemonNode{name: name, pods: filter(pods, podstate.Active)}
	p.nodes = append(p.nodes, node)
	p.unwanted = append(p.unwanted, filter(pods, podstate.Finished)...)
	if len(pods) == 0 {
		p.missing = append(p.missing, name)
	}

	status := &p.set.Status
	status.DesiredNumberScheduled++
	if len(node.pods) > 0 {
		oldest := node.pods[:1]
		status.CurrentNumberScheduled++
		status.NumberReady += countFunc(oldest, podstate.Ready)
		status.NumberAvailable += countFunc(oldest, p.available.has)
		status.UpdatedNumberScheduled += 1 - countFunc(oldest, p.isOutdated)
	}
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberAvailable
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
	if template.Spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	if node != "" {
		term := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}
		affinity := cmp.Or(template.Spec.Affinity, &corev1.Affinity{})
		affinity.NodeAffinity = cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
		affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{term},
		}
		template.Spec.Affinity = affinity
	}
	return template
}

// targetNode returns the node that a pod is on. For a pod that is not scheduled yet, it reads the node affinity.
func targetNode(pod *corev1.Pod) string {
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
