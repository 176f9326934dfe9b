package kinds

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubectl/pkg/util/qos"

	"oplab/internal/podstate"
	"oplab/sim/internal/apiserver/registry"
)

var pods = kind[corev1.Pod]{
	shortNames: []string{"po"}, categories: []string{"all"}, countsGenerations: true, returnsDeleted: true,
	defaults: func(pod *corev1.Pod) {
		defaultPodSpec(&pod.Spec)
		orDefault(&pod.Spec.EnableServiceLinks, new(true))
		eachContainer(&pod.Spec, requestLimits)
	},
	prepare: func(_ context.Context, pod, old *corev1.Pod) {
		if old == nil {
			pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qos.ComputePodQOS(pod)}
		}
	},
	validate:       func(pod *corev1.Pod) field.ErrorList { return validatePodSpec(&pod.Spec, specPath) },
	validateUpdate: validatePodUpdate,
	gracePeriod: func(pod *corev1.Pod, asked *int64) int64 {
		if pod.Spec.NodeName == "" || podstate.Finished(pod) {
			return 0 // No kubelet has anything to stop.
		}
		return *cmp.Or(asked, pod.Spec.TerminationGracePeriodSeconds)
	},
	selectable: func(pod *corev1.Pod) fields.Set {
		return fields.Set{
			"spec.nodeName": pod.Spec.NodeName, "spec.restartPolicy": string(pod.Spec.RestartPolicy),
			"spec.schedulerName": pod.Spec.SchedulerName, "spec.serviceAccountName": pod.Spec.ServiceAccountName,
			"status.phase": string(pod.Status.Phase), "status.podIP": pod.Status.PodIP,
		}
	},
	columns: []column[corev1.Pod]{
		col("Ready", readyContainers),
		col("Status", func(pod *corev1.Pod) any { return podstate.Word(pod) }),
		{name: "Restarts", cell: restarts},
		age[corev1.Pod](),
		wide("IP", func(pod *corev1.Pod) any { return cmp.Or(pod.Status.PodIP, "<none>") }),
		wide("Node", func(pod *corev1.Pod) any { return cmp.Or(pod.Spec.NodeName, "<none>") }),
		wide("Nominated Node", func(pod *corev1.Pod) any { return cmp.Or(pod.Status.NominatedNodeName, "<none>") }),
		wide("Readiness Gates", func(pod *corev1.Pod) any {
			if len(pod.Spec.ReadinessGates) == 0 {
				return "<none>"
			}
			met := 0
			for _, gate := range pod.Spec.ReadinessGates {
				if c := podstate.Condition(pod, gate.ConditionType); c != nil && c.Status == corev1.ConditionTrue {
					met++
				}
			}
			return fmt.Sprintf("%d/%d", met, len(pod.Spec.ReadinessGates))
		}),
	},
	extend: func(b *builder) {
		b.subresource("binding", corev1.SchemeGroupVersion.WithKind("Binding"), binding{b.rest}, "create")
		b.subresource("eviction", policyv1.SchemeGroupVersion.WithKind("Eviction"), eviction{b.rest}, "create")
		b.subresource("log", b.resource.GroupVersionKind(), podLog{}, "get")
	},
}

// requestLimits makes a container ask for as much as it is limited to, where it does not say.
func requestLimits(c *corev1.Container) {
	for name, limit := range c.Resources.Limits {
		if _, asked := c.Resources.Requests[name]; !asked {
			if c.Resources.Requests == nil {
				c.Resources.Requests = corev1.ResourceList{}
			}
			c.Resources.Requests[name] = limit.DeepCopy()
		}
	}
}

func validatePodUpdate(pod, old *corev1.Pod) field.ErrorList {
	fixedPart := func(spec *corev1.PodSpec) *corev1.PodSpec {
		spec = spec.DeepCopy()
		eachContainer(spec, func(c *corev1.Container) { c.Image = "" })
		spec.ActiveDeadlineSeconds, spec.Tolerations, spec.TerminationGracePeriodSeconds = nil, nil, nil
		return spec
	}
	if equality.Semantic.DeepEqual(fixedPart(&pod.Spec), fixedPart(&old.Spec)) {
		return nil
	}
	return field.ErrorList{field.Forbidden(specPath, "pod updates may not change fields other than "+
		"`spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,"+
		"`spec.tolerations` (only additions to existing tolerations),"+
		"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)")}
}

func readyContainers(pod *corev1.Pod) any {
	ready := 0
	for _, status := range pod.Status.ContainerStatuses {
		if status.Ready {
			ready++
		}
	}
	return fmt.Sprintf("%d/%d", ready, len(pod.Spec.Containers))
}

func restarts(pod *corev1.Pod, now time.Time) any {
	var count int32
	var last time.Time
	for _, status := range pod.Status.ContainerStatuses {
		count += status.RestartCount
		if ended := status.LastTerminationState.Terminated; ended != nil && ended.FinishedAt.After(last) {
			last = ended.FinishedAt.Time
		}
	}
	if count == 0 || last.IsZero() {
		return fmt.Sprint(count)
	}
	return fmt.Sprintf("%d (%s ago)", count, registry.Age(last, now))
}
