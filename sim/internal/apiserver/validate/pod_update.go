package validate

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubectl/pkg/util/qos"
)

// podUpdate checks an update of a pod. The argument spec is a copy, in which podUpdate undoes each allowed change.
// After that, any difference from the old spec is an error.
func podUpdate(f Field, spec, old *corev1.PodSpec) {
	for list, containers := range containerLists(spec) {
		was := old.Containers
		if list == "initContainers" {
			was = old.InitContainers
		}
		if len(containers) != len(was) {
			f.child(list).forbiddenIf(true, "pod updates may not add or remove containers")
			return
		}
		for i := range containers {
			containers[i].Image = was[i].Image
		}
	}
	switch deadline, was := spec.ActiveDeadlineSeconds, old.ActiveDeadlineSeconds; {
	case was == nil:
	case deadline == nil:
		f.child("activeDeadlineSeconds").invalid(deadline, "must not update from a positive integer to nil value")
	case *deadline > *was:
		f.child("activeDeadlineSeconds").invalid(*deadline, "must be less than or equal to previous value")
	}
	f.child("tolerations").forbiddenIf(!withoutSeconds(spec.Tolerations).IsSuperset(withoutSeconds(old.Tolerations)),
		"existing toleration can not be modified except its tolerationSeconds")
	gates := sets.New(old.SchedulingGates...)
	for i, gate := range spec.SchedulingGates {
		f.child("schedulingGates").index(i).child("name").forbiddenIf(!gates.Has(gate),
			fmt.Sprintf("only deletion is allowed, but found new scheduling gate '%s'", gate.Name))
	}
	if len(gates) > 0 { // While a pod has scheduling gates, its node selector may get more labels.
		narrowed := !slices.ContainsFunc(sortedKeys(old.NodeSelector), func(key string) bool {
			return spec.NodeSelector[key] != old.NodeSelector[key]
		})
		f.child("nodeSelector").invalidIf(!narrowed, spec.NodeSelector,
			"only additions to spec.nodeSelector are allowed (no mutations or deletions)")
		spec.NodeSelector = old.NodeSelector
	}
	spec.ActiveDeadlineSeconds = old.ActiveDeadlineSeconds
	spec.Tolerations = old.Tolerations
	spec.SchedulingGates = old.SchedulingGates
	f.forbiddenIf(differ(spec, old), "pod updates may not change fields other than "+
		"`spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,"+
		"`spec.tolerations` (only additions to existing tolerations),"+
		"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"+
		changes(old, spec))
}

// withoutSeconds returns the tolerations without their tolerationSeconds.
func withoutSeconds(list []corev1.Toleration) sets.Set[corev1.Toleration] {
	set := sets.New[corev1.Toleration]()
	for _, toleration := range list {
		toleration.TolerationSeconds = nil
		set.Insert(toleration)
	}
	return set
}

// PodResize follows ValidatePodResize.
func PodResize(f Field, pod, old *corev1.Pod) {
	if _, static := old.Annotations[corev1.MirrorPodAnnotationKey]; static {
		f.child("").forbiddenIf(true, "static pods cannot be resized")
		return
	}
	at := f.child("spec")
	podSpec(at, &pod.Spec)
	f.report.Warnings = nil
	at.invalidIf(qos.GetPodQOS(old) != qos.ComputePodQOS(pod), pod.Status.QOSClass,
		"Pod QOS Class may not change as a result of resizing")
	resizedContainers(at, "initContainers", pod.Spec.InitContainers, old.Spec.InitContainers)
	resizedContainers(at, "containers", pod.Spec.Containers, old.Spec.Containers)
}

func resizedContainers(spec Field, list string, containers, old []corev1.Container) {
	if len(containers) != len(old) {
		spec.child(list).forbiddenIf(true, list+" may not be added or removed on resize")
		return
	}
	for i, c := range containers {
		at, asked, was := spec.child(list).index(i), c.Resources, old[i].Resources
		if c.Name != old[i].Name {
			at.child("name").forbiddenIf(true, list+" may not be renamed or reordered on resize")
			continue
		}
		at.child("resources", "requests").forbiddenIf(lost(asked.Requests, was.Requests),
			"resource requests cannot be removed")
		at.child("resources", "limits").forbiddenIf(lost(asked.Limits, was.Limits), "resource limits cannot be removed")
		spec.forbiddenIf(differ(withoutResizable(c), withoutResizable(old[i])),
			"only cpu and memory resources are mutable")
	}
}

func lost(list, old corev1.ResourceList) bool { return !sets.KeySet(list).IsSuperset(sets.KeySet(old)) }

func withoutResizable(c corev1.Container) corev1.Container {
	for _, list := range []*corev1.ResourceList{&c.Resources.Requests, &c.Resources.Limits} {
		*list = maps.Clone(*list)
		delete(*list, corev1.ResourceCPU)
		delete(*list, corev1.ResourceMemory)
	}
	return c
}

// PodEphemeralContainers follows ValidatePodEphemeralContainersUpdate.
func PodEphemeralContainers(f Field, pod, old *corev1.Pod) {
	if _, static := old.Annotations[corev1.MirrorPodAnnotationKey]; static {
		f.child("").forbiddenIf(true, "static pods do not support ephemeral containers")
		return
	}
	podSpec(f.child("spec"), &pod.Spec)
	f.report.Warnings = nil
	sent := map[string]corev1.EphemeralContainer{}
	for _, c := range pod.Spec.EphemeralContainers {
		sent[c.Name] = c
	}
	at := f.child("spec", "ephemeralContainers")
	for _, was := range old.Spec.EphemeralContainers {
		if c, kept := sent[was.Name]; !kept {
			at.forbiddenIf(true, fmt.Sprintf("existing ephemeral containers %q may not be removed\n", was.Name))
		} else if differ(c, was) {
			at.forbiddenIf(true, fmt.Sprintf("existing ephemeral containers %q may not be changed", was.Name)+
				changes(was, c))
		}
	}
}

// ephemeralContainers follows validateEphemeralContainers. The argument targets names the pod's other containers.
func ephemeralContainers(f Field, spec *corev1.PodSpec, volumes, targets sets.Set[string]) {
	const refusal = "cannot be set for an Ephemeral Container"
	names := targets.Clone()
	for i, ephemeral := range spec.EphemeralContainers {
		at, c := f.index(i), corev1.Container(ephemeral.EphemeralContainerCommon)
		container(at, &c, spec, volumes)
		unique(at.child("name"), names, c.Name)
		if target := ephemeral.TargetContainerName; target != "" && !targets.Has(target) {
			f.add(field.NotFound(at.child("targetContainerName").path, target))
		}
		at.child("ports").forbiddenIf(len(c.Ports) > 0, refusal)
		at.child("resources").forbiddenIf(differ(c.Resources, corev1.ResourceRequirements{}), refusal)
		at.child("resizePolicy").forbiddenIf(len(c.ResizePolicy) > 0, refusal)
		at.child("restartPolicy").forbiddenIf(c.RestartPolicy != nil, refusal)
		noHooks(at, &c, refusal)
		for j, mount := range c.VolumeMounts {
			at.child("volumeMounts").index(j).child("subPath").forbiddenIf(mount.SubPath != "", refusal)
			at.child("volumeMounts").index(j).child("subPathExpr").forbiddenIf(mount.SubPathExpr != "", refusal)
		}
	}
}
