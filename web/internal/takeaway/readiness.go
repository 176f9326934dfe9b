package takeaway

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
)

// willStart reports whether an installed Deployment will become ready on a new cluster, even if it is not ready yet on
// this cluster. Only Helm values can prevent that, because a person's other changes come in a later step.
func (e *export) willStart(in install, deployment *object.Object) bool {
	return !in.hasValues || !e.isFailing(deployment) || !isUnchanged(deployment, e.installed[deployment])
}

// isFailing reports whether a Deployment cannot start. It returns false for a Deployment that is ready or is still
// starting.
func (in *inventory) isFailing(o *object.Object) bool {
	deployment := object.As[appsv1.Deployment](o)
	if slices.ContainsFunc(deployment.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentProgressing && c.Status == corev1.ConditionFalse ||
			c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue
	}) {
		return true
	}
	selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
	if err != nil || o.Condition("Available") {
		return false
	}
	return slices.ContainsFunc(in.view.List(in.kinds[podKind].Resource, o.Namespace), func(pod *object.Object) bool {
		return selector.Matches(labels.Set(pod.Labels)) && isStuck(object.As[corev1.Pod](pod).Status)
	})
}

// isStuck reports whether a pod has no node, or has a container that cannot start or has crashed.
func isStuck(pod corev1.PodStatus) bool {
	for _, condition := range pod.Conditions {
		if condition.Reason == corev1.PodReasonUnschedulable {
			return true
		}
	}
	for _, container := range slices.Concat(pod.InitContainerStatuses, pod.ContainerStatuses) {
		waiting := container.State.Waiting
		isStarting := waiting == nil || waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing"
		if !isStarting || container.RestartCount > 0 && !container.Ready {
			return true
		}
	}
	return false
}

// timeoutFlag leaves a real cluster time to pull images.
const timeoutFlag = " --timeout=5m"

// waitFor adds the commands that wait until an object exists and can be used, unless an earlier step waits for it.
func (e *export) waitFor(title string, o *object.Object) {
	if e.awaited[o] {
		return
	}
	e.awaited[o] = true
	if e.willBeGenerated(o) {
		e.file.run(title, "kubectl wait --for=create "+e.target(o.Ref())+timeoutFlag)
	}
	switch {
	case hasKind(o, deploymentKind) && (e.installed[o] != nil || !e.isFailing(o)):
		e.file.run(title, "kubectl rollout status "+e.target(o.Ref())+timeoutFlag)
	case hasKind(o, definitionKind):
		e.file.runWithArgument(title, "kubectl wait --for=condition=Established"+timeoutFlag, e.target(o.Ref()))
		if e.willBeGenerated(o) {
			e.waitForOperatorOf(title, o)
		}
	}
}

// waitForOperatorOf waits for the Deployments that were generated together with a CRD, because they may serve its
// webhooks.
func (e *export) waitForOperatorOf(title string, definition *object.Object) {
	for _, o := range e.view.List(e.kinds[deploymentKind].Resource, "") {
		if e.willBeGenerated(o) && hasStableName(o) && e.firstCause(o) == e.firstCause(definition) {
			e.waitFor(title, o)
		}
	}
}
