package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
)

// mainWatcher returns the most relevant watcher, or nil. It prefers a watcher that has failed or is paused, then a
// watcher that runs, and then a watcher that is installed.
func (in checker) mainWatcher(watchers []observe.Watcher) *observe.Watcher {
	for _, matters := range []func(observe.Watcher) bool{
		func(w observe.Watcher) bool { return w.Failure != "" || w.Image.Repository == "" && !w.Running },
		func(w observe.Watcher) bool { return w.Running },
		func(w observe.Watcher) bool { return w.Account != "" || in.workloadOf(w.Image) != nil },
	} {
		if i := slices.IndexFunc(watchers, matters); i >= 0 {
			return &watchers[i]
		}
	}
	return nil
}

// workloadOf returns the workload that runs an image, or a Deployment that ran it until its image was changed. If
// there is neither, it returns a workload that has the image's name with a typing mistake, or nil.
func (in checker) workloadOf(image observe.Image) *object.Object {
	exact := in.workload(func(template corev1.PodTemplateSpec) bool {
		return slices.ContainsFunc(template.Spec.Containers, image.RunsIn)
	}, "")
	if exact != nil {
		return exact
	}
	return in.workload(func(template corev1.PodTemplateSpec) bool {
		isMisspelt := func(c corev1.Container) bool { return isTypoOf(repositoryOf(c.Image), image.Repository) }
		return slices.ContainsFunc(template.Spec.Containers, isMisspelt)
	}, "")
}

func (in checker) workload(matches func(corev1.PodTemplateSpec) bool, namespace string) *object.Object {
	// These kinds have a spec of the same shape.
	for _, resource := range []string{"deployments", "statefulsets", "replicasets"} {
		for _, o := range in.List(appsv1.Resource(resource), namespace) {
			if !matches(object.As[appsv1.ReplicaSet](o).Spec.Template) {
				continue
			}
			if owners := in.ownersOf(o); len(owners) > 0 && owners[0].Resource == appsv1.Resource("deployments") {
				return cmp.Or(owners[0].In(in), o)
			}
			return o
		}
	}
	return nil
}

func (in checker) checkController(o *object.Object, w *observe.Watcher) Check {
	kind, _ := in.kindOf(o.Resource)
	switch {
	case w == nil && in.Watched[o.Resource]:
		return Check{
			State:  Skipped,
			Title:  "It has no controller of its own.",
			Detail: "Others read it as they work on their own objects.",
		}
	case w == nil && !kind.Custom:
		return Check{State: Skipped, Title: "No controller acts on it.", Detail: "A " + o.Kind + " is only data."}
	case w == nil && in.cameWithAnOperator(o):
		return Check{
			State:  Skipped,
			Title:  "It has no controller of its own here.",
			Detail: "It is one of an operator's settings or records.",
		}
	case w == nil && in.lastWrite(o.Ref(), isStatusWriteByClient) != nil:
		return Check{
			State:  Skipped,
			Title:  "Its controller is outside the lab.",
			Detail: "A connected program has written its status.",
		}
	case w == nil:
		return Check{
			State:   Failed,
			Title:   "No controller is watching.",
			Detail:  "No pod runs a controller for " + o.Kind + ". A CRD alone does nothing.",
			Command: "kubectl get deployments -A",
		}
	case w.Image.Repository == "" && w.Running:
		return Check{
			State:  Passed,
			Title:  "Its controller is running.",
			Detail: "It is built in.",
			Link:   Link{w.Name, ControllerTarget(w.Name)},
		}
	case w.Image.Repository == "":
		return Check{
			State:   Failed,
			Title:   "No controller is watching.",
			Detail:  "The built-in controller " + w.Name + " is switched off.",
			Stopped: w.Name,
		}
	}
	check := Check{State: Passed, Title: "Its controller is running.", Command: "kubectl get pods -A"}
	workload := in.workloadOf(w.Image)
	if workload != nil {
		check.Command = kubectl("get", workload.Ref())
		check.Link = linkTo(workload.Ref())
	}
	switch {
	case w.Running:
		check.Detail = "It is " + w.Name + "."
	case w.Elsewhere != "":
		check.State = Failed
		check.Title = "No controller watches this namespace."
		check.Detail = fmt.Sprintf("%s works only in the namespace %s, and this is in %s.",
			w.Name, w.Elsewhere, o.Namespace)
	case w.Denied != nil:
		check.Title = "Its controller has a pod."
		check.Detail = "It cannot start to watch."
	case w.Standby != nil:
		check = in.checkStandby(w)
	case workload == nil:
		check.State = Failed
		check.Title = "No controller is watching."
		reason := cmp.Or(w.Crash, "it is starting, or stopping")
		check.Detail = "The pod of " + w.Name + " is not running it: " + sentence(reason)
	default:
		check = in.whyNotWorking(workload, w)
		check.Title = "No controller is watching."
		check.Stopped = w.Controller
	}
	return check
}

func isStatusWriteByClient(r *observe.Request) bool {
	return r.Subresource == "status" && r.Origin.Controller == "" && r.Origin.Command.By == object.Client
}

// cameWithAnOperator reports whether a controller created an object, or the object is in the API group of a running
// operator, or it was installed together with such an operator.
func (in checker) cameWithAnOperator(o *object.Object) bool {
	if o.Origin != nil && o.Origin.Controller != "" {
		return true
	}
	return slices.ContainsFunc(in.Operators, func(op observe.Operator) bool {
		if op.Leader == "" || strings.HasPrefix(op.Image.Repository, labImagePrefix) {
			return false
		}
		if op.Kind.Group == o.Resource.Group {
			return true
		}
		workload := in.workloadOf(op.Image)
		return workload != nil && commandOf(o) != nil && commandOf(workload) != nil &&
			*commandOf(workload) == *commandOf(o)
	})
}

// labImagePrefix starts the images of the lab's own operators. These operators share an API group, and each has one
// kind.
const labImagePrefix = "oplab.example/"

// whyDown says why a workload has no ready pod. The result has no title.
func (in checker) whyDown(workload *object.Object, crash string) Check {
	ref := workload.Ref()
	set := object.As[appsv1.ReplicaSet](workload)
	check := Check{State: Failed, Command: kubectl("get", ref), Link: linkTo(ref)}
	pod := in.newestPodOf(workload)
	if pod == nil {
		check.Detail = fmt.Sprintf("The %s has no pod. %s", ref, problemOf(workload))
		if *set.Spec.Replicas == 0 {
			check.Detail = fmt.Sprintf("The %s is scaled to 0, so it has no pod.", ref)
		}
		return check
	}
	check = in.checkPod(pod, crash)
	check.Detail = fmt.Sprintf("The pod of %s %s", ref, check.Detail)
	return check
}

// checkPod says why a pod is not ready. The Detail of the result follows the pod's name in a sentence.
func (in checker) checkPod(pod *corev1.Pod, crash string) Check {
	stored := in.Get(object.ResourceOf[corev1.Pod](), pod.Namespace, pod.Name)
	check := Check{State: Failed, Command: kubectl("describe", stored.Ref()), Link: linkTo(stored.Ref())}
	word := podstate.StatusText(pod)
	warning := ""
	events := in.eventsOf(stored)
	if i := slices.IndexFunc(events, func(e Event) bool { return e.Warning }); i >= 0 {
		warning = events[i].Message
	}
	hasExited := strings.HasSuffix(word, "Error") && !strings.Contains(word, "Config")
	switch {
	case strings.Contains(word, "Image"):
		check.Detail = fmt.Sprintf("cannot start: its image %s cannot be pulled.", failedImage(pod))
	case crash != "" || strings.HasSuffix(word, "CrashLoopBackOff") || hasExited:
		check.Detail = "has crashed: " + cmp.Or(crash, "its log says why") + "."
		check.Command = "kubectl logs " + quote(pod.Name) + inNamespace(pod.Namespace)
	case warning != "" && !podstate.Ready(pod):
		check.Detail = "is " + word + ": " + warning
	case !podstate.Ready(pod) && in.Now.Sub(stored.Created) > startsWithin:
		check.Detail = fmt.Sprintf("is %s, and has not become ready.%s", word, unmetCondition(stored))
	default:
		check.State = Waiting
		check.Detail = "is still starting."
	}
	return check
}

func failedImage(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil && strings.Contains(waiting.Reason, "Image") {
			return status.Image
		}
	}
	return pod.Spec.Containers[0].Image
}

func (in checker) whyNoAnswer(call observe.WebhookCall) Check {
	check := Check{Detail: call.Name + " gave no answer: " + call.Unreachable + ".", Command: listWebhooksCommand}
	service := object.As[corev1.Service](call.Service.In(in))
	switch {
	case call.Service.Name == "":
	case service == nil:
		check.Detail = fmt.Sprintf("The %s, which serves %s, does not exist.", call.Service, call.Name)
		check.Command = kubectl("get", call.Service)
	case strings.Contains(call.Unreachable, "connection refused"):
		check.Detail = fmt.Sprintf("The %s leads to no pod that answers.", call.Service)
		check.Link = linkTo(call.Service)
		check.Command = "kubectl get endpointslices" + inNamespace(service.Namespace)
		selector := labels.SelectorFromSet(service.Spec.Selector)
		behind := in.workload(func(template corev1.PodTemplateSpec) bool {
			return len(service.Spec.Selector) > 0 && selector.Matches(labels.Set(template.Labels))
		}, service.Namespace)
		if behind != nil && object.As[appsv1.ReplicaSet](behind).Status.ReadyReplicas == 0 {
			return in.whyDown(behind, "")
		}
	}
	return check
}
