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

// pick returns the watcher that matters: one that runs, or else one that is installed, or nil.
func (in inspector) pick(watchers []observe.Watcher) *observe.Watcher {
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

// workloadOf returns what runs an image, or a Deployment that did until its image was changed, or nil.
func (in inspector) workloadOf(image observe.Image) *object.Object {
	return in.workload(func(template corev1.PodTemplateSpec) bool {
		return slices.ContainsFunc(template.Spec.Containers, image.RunsIn)
	}, "")
}

func (in inspector) workload(matches func(corev1.PodTemplateSpec) bool, namespace string) *object.Object {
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

func (in inspector) checkController(o *object.Object, w *observe.Watcher) Check {
	kind, _ := in.kindOf(o.Resource)
	switch {
	case w == nil && in.Watched[o.Resource]:
		return Check{State: Skipped, Title: "It has no controller of its own.", Detail: "Others read it as they work on their own objects."}
	case w == nil && !kind.Custom:
		return Check{State: Skipped, Title: "No controller acts on it.", Detail: "A " + o.Kind + " is only data."}
	case w == nil && in.cameWithAnOperator(o):
		return Check{State: Skipped, Title: "It has no controller of its own here.", Detail: "It is one of an operator's settings or records."}
	case w == nil && in.lastWrite(o.Ref(), func(r *observe.Request) bool { return r.Subresource == "status" && isClients(r) }) != nil:
		return Check{State: Skipped, Title: "Its controller is outside the lab.", Detail: "A connected program has written its status."}
	case w == nil:
		return Check{State: Failed, Title: "No controller is watching.", Detail: "No pod runs a controller for " + o.Kind + ". A CRD alone does nothing.", Command: "kubectl get deployments -A"}
	case w.Image.Repository == "" && w.Running:
		return Check{State: Passed, Title: "Its controller is running.", Detail: "It is built in.", Link: Link{w.Name, ControllerTarget(w.Name)}}
	case w.Image.Repository == "":
		return Check{State: Failed, Title: "No controller is watching.", Detail: "The built-in controller " + w.Name + " is switched off.", Stopped: w.Name}
	}
	check, workload := Check{State: Passed, Title: "Its controller is running.", Command: "kubectl get pods -A"}, in.workloadOf(w.Image)
	if workload != nil {
		check.Command, check.Link = kubectl("get", workload.Ref()), linkTo(workload.Ref())
	}
	switch {
	case w.Running:
		check.Detail = "It is " + w.Name + "."
	case w.Elsewhere != "":
		check.State, check.Title = Failed, "No controller watches this namespace."
		check.Detail = fmt.Sprintf("%s works only in the namespace %s, and this is in %s.", w.Name, w.Elsewhere, o.Namespace)
	case w.Denied != nil:
		check.Title, check.Detail = "Its controller has a pod.", "It cannot start to watch."
	case workload == nil:
		check.State, check.Title = Failed, "No controller is watching."
		check.Detail = "The pod of " + w.Name + " is not running it: " + sentence(cmp.Or(w.Crash, "it is starting, or stopping"))
	default:
		check = in.whyDown(workload, w.Crash)
		check.Title, check.Stopped = "No controller is watching.", w.Controller
	}
	return check
}

func isClients(r *observe.Request) bool {
	return r.Origin.Controller == "" && r.Origin.Command.By == object.Client
}

// cameWithAnOperator is true of an object that a controller made, that is in the API group of a running one, or that was installed with one.
func (in inspector) cameWithAnOperator(o *object.Object) bool {
	if o.Origin != nil && o.Origin.Controller != "" {
		return true
	}
	return slices.ContainsFunc(in.Operators, func(op observe.Operator) bool {
		if op.Leader == "" || strings.HasPrefix(op.Image.Repository, labImages) {
			return false
		}
		workload := in.workloadOf(op.Image)
		together := workload != nil && deedOf(o) != nil && deedOf(workload) != nil && *deedOf(workload) == *deedOf(o)
		return together || op.Kind.Group == o.Resource.Group
	})
}

// labImages starts those of the lab's own operators. They share an API group, and each has one kind.
const labImages = "oplab.example/"

// whyDown says why a workload has no pod that serves. The result has no title.
func (in inspector) whyDown(workload *object.Object, crash string) Check {
	ref, set := workload.Ref(), object.As[appsv1.ReplicaSet](workload)
	check := Check{State: Failed, Command: kubectl("get", ref), Link: linkTo(ref)}
	pods := object.Where[corev1.Pod](in, ref.Namespace, func(o *object.Object) bool { return !o.Deleting && object.Selects(set.Spec.Selector, o.Labels) })
	if len(pods) == 0 {
		check.Detail = fmt.Sprintf("The %s has no pod. %s", ref, complaintOf(workload))
		if *set.Spec.Replicas == 0 {
			check.Detail = fmt.Sprintf("The %s is scaled to 0, so it has no pod.", ref)
		}
		return check
	}
	pod := slices.MaxFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	check = in.podTrouble(pod, crash)
	check.Detail = fmt.Sprintf("The pod of %s %s", ref, check.Detail)
	return check
}

// podTrouble gives a detail that follows the pod's name in a sentence.
func (in inspector) podTrouble(pod *corev1.Pod, crash string) Check {
	stored := in.Get(object.ResourceOf[corev1.Pod](), pod.Namespace, pod.Name)
	check, word := Check{State: Failed, Command: kubectl("describe", stored.Ref()), Link: linkTo(stored.Ref())}, podstate.Word(pod)
	warning := ""
	if events := in.eventsOf(stored); slices.ContainsFunc(events, func(e Event) bool { return e.Warning }) {
		warning = events[slices.IndexFunc(events, func(e Event) bool { return e.Warning })].Message
	}
	switch {
	case strings.Contains(word, "Image"):
		check.Detail = fmt.Sprintf("cannot start: its image %s cannot be pulled.", unpulled(pod))
	case crash != "" || strings.HasSuffix(word, "CrashLoopBackOff") || strings.HasSuffix(word, "Error") && !strings.Contains(word, "Config"):
		check.Detail, check.Command = "has crashed: "+cmp.Or(crash, "its log says why")+".", "kubectl logs "+quote(pod.Name)+inNamespace(pod.Namespace)
	case warning != "" && !podstate.Ready(pod):
		check.Detail = "is " + word + ": " + warning
	default:
		check.State, check.Detail = Waiting, "is still starting."
	}
	return check
}

func unpulled(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil && strings.Contains(waiting.Reason, "Image") {
			return status.Image
		}
	}
	return pod.Spec.Containers[0].Image
}

func (in inspector) whyNoAnswer(call observe.WebhookCall) Check {
	check := Check{Detail: call.Name + " gave no answer: " + call.Unreachable + ".", Command: "kubectl get mutatingwebhookconfigurations,validatingwebhookconfigurations"}
	service := object.As[corev1.Service](call.Service.In(in))
	switch {
	case call.Service.Name == "":
	case service == nil:
		check.Detail, check.Command = fmt.Sprintf("The %s, which serves %s, does not exist.", call.Service, call.Name), kubectl("get", call.Service)
	case strings.Contains(call.Unreachable, "connection refused"):
		check.Detail, check.Link = fmt.Sprintf("The %s leads to no pod that answers.", call.Service), linkTo(call.Service)
		check.Command = "kubectl get endpointslices" + inNamespace(service.Namespace)
		behind := in.workload(func(template corev1.PodTemplateSpec) bool {
			return len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(template.Labels))
		}, service.Namespace)
		if behind != nil && object.As[appsv1.ReplicaSet](behind).Status.ReadyReplicas == 0 {
			return in.whyDown(behind, "")
		}
	}
	return check
}
