package validate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// containers checks a pod's containers and init containers. The argument volumes names the pod's valid volumes.
func containers(f Field, spec *corev1.PodSpec, volumes sets.Set[string]) {
	f.child("containers").need(len(spec.Containers) > 0)
	names := sets.New[string]()
	for list, members := range containerLists(spec) {
		for i := range members {
			at, c := f.child(list).index(i), &members[i]
			container(at, c, spec, volumes)
			unique(at.child("name"), names, c.Name)
			if list == "containers" || ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
				hooks(at, c, *spec.TerminationGracePeriodSeconds)
			} else {
				noHooks(at, c, "may not be set for init containers without restartPolicy=Always")
			}
			restartRules(at, c)
		}
		if list == "containers" {
			hostPorts(f.child(list), spec)
		}
	}
	ephemeralContainers(f.child("ephemeralContainers"), spec, volumes, names)
}

func resizePolicy(f Field, policies []corev1.ContainerResizePolicy, restart corev1.RestartPolicy) {
	seen := sets.New[corev1.ResourceName]()
	for i, policy := range policies {
		unique(f.index(i), seen, policy.ResourceName)
		if f.need(policy.ResourceName != "") {
			oneOf(f, policy.ResourceName, corev1.ResourceCPU, corev1.ResourceMemory)
		}
		if f.need(policy.RestartPolicy != "") {
			oneOf(f, policy.RestartPolicy, corev1.NotRequired, corev1.RestartContainer)
		}
		f.invalidIf(restart == corev1.RestartPolicyNever && policy.RestartPolicy != corev1.NotRequired,
			policy.RestartPolicy, "must be 'NotRequired' when pod `restartPolicy` is 'Never'")
	}
}

// restartRules follows validateContainerRestartPolicy.
func restartRules(f Field, c *corev1.Container) {
	f.child("restartPolicy").need(c.RestartPolicy != nil || len(c.RestartPolicyRules) == 0,
		"must specify restartPolicy when restart rules are used")
	nilOrOneOf(f.child("restartPolicy"), c.RestartPolicy, "Always", "Never", "OnFailure")
	for i, rule := range c.RestartPolicyRules {
		at := f.child("restartPolicyRules").index(i)
		oneOf(at.child("action"), rule.Action, "Restart", "RestartAllContainers")
		if at.child("exitCodes").need(rule.ExitCodes != nil, "must be specified") {
			oneOf(at.child("exitCodes", "operator"), rule.ExitCodes.Operator, "In", "NotIn")
		}
	}
}

func container(f Field, c *corev1.Container, pod *corev1.PodSpec, volumes sets.Set[string]) {
	f.child("name").required(dnsLabel, c.Name)
	f.child("image").need(c.Image != "")
	oneOf(f.child("terminationMessagePolicy"), c.TerminationMessagePolicy, corev1.TerminationMessageReadFile,
		corev1.TerminationMessageFallbackToLogsOnError)
	containerPorts(f.child("ports"), c.Ports)
	environment(f, c)
	mounts(f.child("volumeMounts"), c, volumes)
	oneOf(f.child("imagePullPolicy"), c.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	resources(f.child("resources"), c.Resources)
	resizePolicy(f.child("resizePolicy"), c.ResizePolicy, pod.RestartPolicy)
	if c.SecurityContext != nil {
		containerSecurity(f.child("securityContext"), c.SecurityContext)
	}
}

func containerPorts(f Field, ports []corev1.ContainerPort) {
	names := sets.New[string]()
	for i, port := range ports {
		at := f.index(i)
		name := at.child("name")
		if port.Name != "" && f.passes(func() { name.is(validation.IsValidPortName, port.Name) }) {
			unique(name, names, port.Name)
		}
		if at.child("containerPort").need(port.ContainerPort != 0) {
			at.child("containerPort").port(port.ContainerPort)
		}
		if port.HostPort != 0 {
			at.child("hostPort").port(port.HostPort)
		}
		at.child("protocol").protocol(port.Protocol)
	}
}

func hostPorts(f Field, spec *corev1.PodSpec) {
	taken := sets.New[string]()
	for i, c := range spec.Containers {
		for j, port := range c.Ports {
			if at := f.index(i).child("ports").index(j).child("hostPort"); port.HostPort != 0 {
				unique(at, taken, fmt.Sprintf("%s/%s/%d", port.Protocol, port.HostIP, port.HostPort))
				at.invalidIf(spec.HostNetwork && port.HostPort != port.ContainerPort, port.HostPort,
					"must match `containerPort` when `hostNetwork` is true")
			}
		}
	}
}

func mounts(f Field, c *corev1.Container, volumes sets.Set[string]) {
	paths := sets.New[string]()
	for i, mount := range c.VolumeMounts {
		name := f.index(i).child("name")
		path := f.index(i).child("mountPath")
		name.need(mount.Name != "")
		if !volumes.Has(mount.Name) {
			f.add(field.NotFound(name.path, mount.Name))
		}
		path.need(mount.MountPath != "")
		path.invalidIf(paths.Has(mount.MountPath), mount.MountPath, "must be unique")
		paths.Insert(mount.MountPath)
		f.child("subPath").descendingPath(mount.SubPath)
		f.index(i).child("subPathExpr").invalidIf(mount.SubPath != "" && mount.SubPathExpr != "", mount.SubPathExpr,
			"subPathExpr and subPath are mutually exclusive")
		f.child("subPathExpr").descendingPath(mount.SubPathExpr)
		recursive := ptr.Deref(mount.RecursiveReadOnly, corev1.RecursiveReadOnlyDisabled)
		f.child("recursiveReadOnly").forbiddenIf(recursive != corev1.RecursiveReadOnlyDisabled && !mount.ReadOnly,
			"may only be specified when readOnly is true")

		propagation := f.child("mountPropagation")
		nilOrOneOf(propagation, mount.MountPropagation, corev1.MountPropagationBidirectional,
			corev1.MountPropagationHostToContainer, corev1.MountPropagationNone)
		privileged := c.SecurityContext != nil && ptr.Deref(c.SecurityContext.Privileged, false)
		bidirectional := ptr.Deref(mount.MountPropagation, "") == corev1.MountPropagationBidirectional
		propagation.forbiddenIf(bidirectional && !privileged,
			"Bidirectional mount propagation is available only to privileged containers")
	}
}
