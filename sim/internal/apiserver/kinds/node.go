package kinds

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
)

var nodes = kind[corev1.Node]{
	clusterScoped: true, shortNames: []string{"no"}, keepsStatus: true,
	selectable: func(n *corev1.Node) fields.Set {
		return fields.Set{"spec.unschedulable": strconv.FormatBool(n.Spec.Unschedulable)}
	},
	columns: []column[corev1.Node]{
		col("Status", nodeStatus),
		col("Roles", nodeRoles),
		age[corev1.Node](),
		col("Version", func(n *corev1.Node) any { return n.Status.NodeInfo.KubeletVersion }),
	},
}

func nodeStatus(node *corev1.Node) any {
	status := "Unknown"
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady {
			if status = "NotReady"; c.Status == corev1.ConditionTrue {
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
