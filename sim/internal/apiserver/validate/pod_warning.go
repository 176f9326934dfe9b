package validate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// deprecatedNodeLabels holds the advice for each label that nodes once had.
var deprecatedNodeLabels = map[string]string{
	"beta.kubernetes.io/arch":           `deprecated since v1.14; use "kubernetes.io/arch" instead`,
	"beta.kubernetes.io/os":             `deprecated since v1.14; use "kubernetes.io/os" instead`,
	"node-role.kubernetes.io/master":    `use "node-role.kubernetes.io/control-plane" instead`,
	corev1.LabelInstanceType:            `deprecated since v1.17; use "node.kubernetes.io/instance-type" instead`,
	corev1.LabelFailureDomainBetaZone:   `deprecated since v1.17; use "topology.kubernetes.io/zone" instead`,
	corev1.LabelFailureDomainBetaRegion: `deprecated since v1.17; use "topology.kubernetes.io/region" instead`,
}

func adviseNodeSelector(f Field, selector map[string]string) {
	for _, key := range sortedKeys(selector) {
		if advice, deprecated := deprecatedNodeLabels[key]; deprecated {
			f.key(key).warn("%s", advice)
		}
	}
}

func adviseNodeLabel(f Field, key string) {
	if advice, deprecated := deprecatedNodeLabels[key]; deprecated {
		f.warn("%s is %s", key, advice)
	}
}

// advisePorts warns about a port or a port name that a pod lists twice. It follows warningsForPodSpecAndMeta,
// but compares each port only with the first one that has its number.
func advisePorts(f Field, spec *corev1.PodSpec) {
	type listed struct {
		at Field
		corev1.ContainerPort
	}
	var ports []listed
	collect := func(list string, containers []corev1.Container) {
		for i, c := range containers {
			for j, port := range c.Ports {
				ports = append(ports, listed{f.child(list).index(i).child("ports").index(j), port})
			}
		}
	}
	collect("initContainers", spec.InitContainers)
	collect("containers", spec.Containers)

	byNumber := map[string]listed{}
	for _, port := range ports {
		number := fmt.Sprint(port.ContainerPort.ContainerPort, port.Protocol)
		switch first, repeated := byNumber[number]; {
		case !repeated:
			byNumber[number] = port
		case port.HostIP == first.HostIP && port.HostPort == first.HostPort:
			port.at.warn("duplicate port definition with %s", first.at.path)
		case port.HostPort == 0 || first.HostPort == 0:
			port.at.warn("overlapping port definition with %s", first.at.path)
		}
	}
	byName := map[string]listed{}
	for _, port := range ports {
		if first, repeated := byName[port.Name]; !repeated {
			byName[port.Name] = port
		} else if port.Name != "" {
			port.at.warn("duplicate port name %q with %s, services and probes that select ports by name will use %[2]s",
				port.Name, first.at.path)
		}
	}
}

func pullSecrets(f Field, secrets []corev1.LocalObjectReference) {
	seen := sets.New[string]()
	for i, secret := range secrets {
		if name := f.index(i).child("name"); secret.Name == "" {
			name.warn(`invalid empty name ""`)
		} else if seen.Has(secret.Name) {
			name.warn("duplicate name %q", secret.Name)
		}
		seen.Insert(secret.Name)
	}
}
