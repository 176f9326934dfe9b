package inspect

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/text/words"
)

// checkLastPass reports any problem in the controller's last reconcile of an object.
func (in checker) checkLastPass(o *object.Object, w *observe.Watcher) Check {
	if w == nil || !w.Running {
		return Check{}
	}
	check := Check{State: Failed, Link: Link{w.Controller, ControllerTarget(w.Controller)}}
	if workload := in.workloadOf(w.Image); w.Image.Repository != "" && workload != nil {
		check.Command = fmt.Sprintf("kubectl logs %s/%s%s",
			strings.ToLower(workload.Kind), quote(workload.Name), inNamespace(workload.Namespace))
	}
	var missed []object.Ref
	for _, pass := range in.cluster.ControllerState(w.Controller).Passes {
		if pass.Key.Names(o.Ref()) {
			missed = pass.Missed
		}
	}
	_, hasStatus := o.Fields()["status"]
	switch {
	case len(missed) > 0 && !o.Deleting && (w.Failure != "" || !hasStatus || problemOf(o) != ""):
		check.Title = "Something that it needs is missing."
		check.Detail = fmt.Sprintf("The controller looked for %s.%s", missed[0], in.whereElse(missed[0]))
		check.Command = "kubectl get " + quote(missed[0].Resource.String()) + " -A"
	case w.Failure != "":
		check.Title = "The controller's last pass failed."
		check.Detail = sentence(w.Failure) + in.explainNotFound(w.Failure, o)
	}
	return check
}

// checkStatus reports what an object's own status says. While another check is waiting, "not ready" is not a failure.
func (in checker) checkStatus(o *object.Object, underWay bool) Check {
	if o.Resource == object.ResourceOf[corev1.Pod]() {
		pod := object.As[corev1.Pod](o)
		switch {
		case o.Deleting || pod.Status.Phase == corev1.PodSucceeded:
			return Check{}
		case podstate.Ready(pod):
			return Check{State: Passed, Title: "It is running, and ready.", Command: kubectl("get", o.Ref())}
		}
		check := in.checkPod(pod, "")
		check.Title = "It is not ready."
		check.Detail = "It " + check.Detail
		check.Link = Link{}
		return check
	}
	check := Check{State: Failed, Title: "It reports that it is not ready.", Command: kubectl("describe", o.Ref())}
	problem := problemOf(o)
	switch {
	case problem == "" && (o.Condition("Ready") || o.Condition("Available")):
		check.State = Passed
		check.Title = "It reports that it is ready."
	case problem == "":
		return Check{}
	case underWay:
		check.State = Waiting
	}
	check.Detail = problem + in.explainNotFound(problem, o)
	return check
}

// failureConditions are the types of condition that report a problem when they are true.
var failureConditions = []string{"ReplicaFailure", "Failed", "ResolutionFailed", "Degraded"}

// problemOf returns the message of a condition that reports a problem, or "".
func problemOf(o *object.Object) string {
	conditions := conditionsOf(o)
	for _, bad := range []func(metav1.Condition) bool{
		func(c metav1.Condition) bool {
			return c.Status == metav1.ConditionTrue && slices.Contains(failureConditions, c.Type)
		},
		func(c metav1.Condition) bool {
			return c.Status == metav1.ConditionFalse && (c.Type == "Ready" || c.Type == "Available")
		},
	} {
		if i := slices.IndexFunc(conditions, bad); i >= 0 {
			c := conditions[i]
			return sentence(cmp.Or(c.Message, c.Reason, c.Type+" is "+string(c.Status)))
		}
	}
	return ""
}

func conditionsOf(o *object.Object) []metav1.Condition {
	return object.As[struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}](o).Status.Conditions
}

func numberAt(o *object.Object, path ...string) int64 {
	number, _, _ := unstructured.NestedInt64(o.Fields(), path...)
	return number
}

func sentence(text string) string {
	return strings.TrimSuffix(words.Cut(text, maxMessage), ".") + "."
}

var notFound = regexp.MustCompile(`([\w.-]+) "([^"]+)" not found`)

// explainNotFound looks in other namespaces for the object that a "not found" message names.
func (in checker) explainNotFound(message string, about *object.Object) string {
	for _, m := range notFound.FindAllStringSubmatch(message, -1) {
		if kind, served := in.Kind(m[1]); served {
			return in.whereElse(in.resolve(object.Ref{Resource: kind.Resource, Namespace: about.Namespace, Name: m[2]}))
		}
	}
	return ""
}

func (in checker) whereElse(ref object.Ref) string {
	if ref.In(in) != nil {
		return ""
	}
	for _, o := range in.List(ref.Resource, "") {
		if o.Name == ref.Name {
			return fmt.Sprintf(" The %s is in the namespace %s, not in %s.", ref, o.Namespace, ref.Namespace)
		}
	}
	return fmt.Sprintf(" There is no %s in any namespace.", ref)
}
