package kinds

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/fields"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubectl/pkg/util/qos"

	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/validate"
)

var pods = kind[corev1.Pod]{
	shortNames: []string{"po"}, categories: []string{"all"}, countsGenerations: true, returnsDeleted: true,
	defaults: func(pod *corev1.Pod) {
		defaultPodSpec(&pod.Spec)
		orDefault(&pod.Spec.EnableServiceLinks, new(true))
		eachContainer(&pod.Spec, func(c *corev1.Container) {
			c.Resources.Requests = withDefaults(c.Resources.Requests, c.Resources.Limits)
			for i := 0; pod.Spec.HostNetwork && i < len(c.Ports); i++ {
				orDefault(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
			}
		})
		if *pod.Spec.TerminationGracePeriodSeconds < 0 {
			pod.Spec.TerminationGracePeriodSeconds = new(int64(1))
		}
	},
	prepare: func(ctx context.Context, pod, old *corev1.Pod) {
		if old != nil {
			return
		}
		defaultPodRequests(pod)
		pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qos.ComputePodQOS(pod)}
		if len(pod.Spec.SchedulingGates) > 0 {
			podstate.SetCondition(pod, corev1.PodCondition{
				Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonSchedulingGated,
				Message: "Scheduling is blocked due to non-empty scheduling gates",
			}, now(ctx))
		}
	},
	validate: validate.Pod,
	gracePeriod: func(pod *corev1.Pod, asked *int64) int64 {
		if pod.Spec.NodeName == "" || podstate.Finished(pod) {
			return 0 // No container is running, so there is nothing to wait for.
		}
		return *cmp.Or(asked, pod.Spec.TerminationGracePeriodSeconds)
	},
	selectable: func(pod *corev1.Pod) fields.Set {
		return fields.Set{
			"spec.nodeName":            pod.Spec.NodeName,
			"spec.restartPolicy":       string(pod.Spec.RestartPolicy),
			"spec.schedulerName":       pod.Spec.SchedulerName,
			"spec.serviceAccountName":  pod.Spec.ServiceAccountName,
			"status.phase":             string(pod.Status.Phase),
			"status.podIP":             pod.Status.PodIP,
			"spec.hostNetwork":         fmt.Sprint(pod.Spec.HostNetwork),
			"status.nominatedNodeName": pod.Status.NominatedNodeName,
		}
	},
	columns: []column[corev1.Pod]{
		col("Ready", readyContainers),
		col("Status", func(pod *corev1.Pod) any { return podstate.StatusText(pod) }),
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
		podPart(b, "ephemeralcontainers", takeEphemeralContainers, validate.PodEphemeralContainers)
		podPart(b, "resize", takeResources, validate.PodResize)
	},
}

// defaultPodRequests completes the requests of a pod that sets resources for itself. A missing request is
// the total of its containers' requests, or else its own limit. It follows defaultPodLevelRequests.
func defaultPodRequests(pod *corev1.Pod) {
	own := pod.Spec.Resources
	if own == nil || len(own.Limits)+len(own.Requests) == 0 {
		return
	}
	total := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
	maps.DeleteFunc(total, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceCPU && name != corev1.ResourceMemory
	})
	own.Requests = withDefaults(withDefaults(own.Requests, total), own.Limits)
}

// withDefaults returns list, with the default for each resource that list does not name.
func withDefaults(list, defaults corev1.ResourceList) corev1.ResourceList {
	if len(defaults) == 0 {
		return list
	}
	merged := defaults.DeepCopy()
	maps.Copy(merged, list)
	return merged
}

// readyContainers also counts sidecars, which are init containers that keep running.
func readyContainers(pod *corev1.Pod) any {
	ready, total := 0, len(pod.Spec.Containers)
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Ready && status.State.Running != nil {
			ready++
		}
	}
	for _, c := range pod.Spec.InitContainers {
		if podstate.IsSidecar(c) {
			total++
		}
	}
	return fmt.Sprintf("%d/%d", ready, total)
}

func restarts(pod *corev1.Pod, now time.Time) any {
	var count int32
	var last time.Time
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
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
