package kinds

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"oplab/sim/internal/apiserver/validate"
)

var nodes = kind[corev1.Node]{
	clusterScoped: true, shortNames: []string{"no"}, keepsStatus: true, validate: validate.Node,
	validateStatus: validate.NodeStatus,
	defaults: func(n *corev1.Node) {
		if cidr := n.Spec.PodCIDR; cidr != "" && !slices.Contains(n.Spec.PodCIDRs, cidr) {
			n.Spec.PodCIDRs = []string{cidr}
		}
		if n.Status.Allocatable == nil {
			n.Status.Allocatable = n.Status.Capacity.DeepCopy()
		}
	},
	selectable: func(n *corev1.Node) fields.Set {
		return fields.Set{"spec.unschedulable": strconv.FormatBool(n.Spec.Unschedulable)}
	},
	columns: []column[corev1.Node]{
		col("Status", nodeStatus),
		col("Roles", nodeRoles),
		age[corev1.Node](),
		col("Version", func(n *corev1.Node) any { return n.Status.NodeInfo.KubeletVersion }),
		wide("Internal-IP", nodeAddress(corev1.NodeInternalIP)),
		wide("External-IP", nodeAddress(corev1.NodeExternalIP)),
		wide("OS-Image", func(n *corev1.Node) any { return cmp.Or(n.Status.NodeInfo.OSImage, "<unknown>") }),
		wide("Kernel-Version", nodeKernel),
		wide("Container-Runtime", func(n *corev1.Node) any {
			return cmp.Or(n.Status.NodeInfo.ContainerRuntimeVersion, "<unknown>")
		}),
	},
}

func nodeKernel(node *corev1.Node) any {
	info := node.Status.NodeInfo
	kernel := cmp.Or(info.KernelVersion, "<unknown>")
	if info.Architecture == "" {
		return kernel
	}
	return kernel + " (" + info.Architecture + ")"
}

func nodeAddress(kind corev1.NodeAddressType) func(*corev1.Node) any {
	return func(node *corev1.Node) any {
		for _, address := range node.Status.Addresses {
			if address.Type == kind {
				return address.Address
			}
		}
		return "<none>"
	}
}

func nodeStatus(node *corev1.Node) any {
	status := "Unknown"
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady {
			status = "NotReady"
			if c.Status == corev1.ConditionTrue {
				status = "Ready"
			}
		}
	}
	if node.Spec.Unschedulable {
		status += ",SchedulingDisabled"
	}
	return status
}

func nodeRoles(node *corev1.Node) any {
	var found []string
	for label := range node.Labels {
		if role, ok := strings.CutPrefix(label, "node-role.kubernetes.io/"); ok {
			found = append(found, role)
		}
	}
	slices.Sort(found)
	return joined(found, "<none>", func(role string) string { return role })
}
