// Package podenv works out what a pod gets from its cluster: its variables, the files of its volumes, and the
// answers of the network.
package podenv

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/sandbox"
)

// maxEnvBytes limits the sum of a container's variables. Those that come after it are empty.
const maxEnvBytes = 64 << 10

// Pod is one pod in its cluster. It implements [sandbox.World].
type Pod struct {
	*corev1.Pod
	Cluster object.Reader
	// StateOf returns the checkpoint of another pod, or nil.
	StateOf func(*corev1.Pod) *sandbox.State
}

// source is a Secret or a ConfigMap that a pod refers to.
type source struct {
	kind, name string
	optional   bool
}

func configMap(ref corev1.LocalObjectReference, optional *bool) source {
	return source{"ConfigMap", ref.Name, ptr.Deref(optional, false)}
}

func secret(ref corev1.LocalObjectReference, optional *bool) source {
	return source{"Secret", ref.Name, ptr.Deref(optional, false)}
}

// read returns the data of a source. An optional source that does not exist has no data.
func (p Pod) read(from source) (map[string]string, error) {
	data := map[string]string{}
	var binary map[string][]byte
	if s := object.Get[corev1.Secret](p.Cluster, p.Namespace, from.name); s != nil && from.kind == "Secret" {
		binary = s.Data
	} else if m := object.Get[corev1.ConfigMap](p.Cluster, p.Namespace, from.name); m != nil && from.kind != "Secret" {
		maps.Copy(data, m.Data)
		binary = m.BinaryData
	} else if !from.optional {
		return nil, fmt.Errorf("%s %q not found", strings.ToLower(from.kind), from.name)
	}
	for key, value := range binary {
		data[key] = string(value)
	}
	return data, nil
}

// Variables returns the variables of a container's spec as NAME=VALUE, or the kubelet's reason why it cannot.
// It follows makeEnvironmentVariables.
func (p Pod) Variables(c *corev1.Container, now time.Time) (env []string, err error) {
	room := maxEnvBytes
	add := func(name, value string) {
		if room -= len(name) + len(value); room < 0 {
			value = ""
		}
		env = append(env, name+"="+strings.ToValidUTF8(value, "?"))
	}
	for _, from := range c.EnvFrom {
		var data map[string]string
		if ref := from.SecretRef; ref != nil {
			data, err = p.read(secret(ref.LocalObjectReference, ref.Optional))
		} else if ref := from.ConfigMapRef; ref != nil {
			data, err = p.read(configMap(ref.LocalObjectReference, ref.Optional))
		}
		if err != nil {
			return nil, err
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if room > 0 {
				add(from.Prefix+key, data[key])
			}
		}
	}
	services := sync.OnceValue(func() []string { return p.ServiceVariables(now) })
	for _, variable := range c.Env {
		value, isSet := sandbox.Expand(variable.Value, func(name string) (string, bool) {
			if value, found := sandbox.LookUp(env, name); found {
				return value, true
			}
			return sandbox.LookUp(services(), name)
		}), true
		if variable.ValueFrom != nil {
			if value, isSet, err = p.valueFrom(c, variable.ValueFrom); err != nil {
				return nil, err
			}
		}
		if isSet {
			add(variable.Name, value)
		}
	}
	return env, nil
}

func (p Pod) valueFrom(c *corev1.Container, from *corev1.EnvVarSource) (value string, isSet bool, err error) {
	var origin source
	var key string
	switch {
	case from.FieldRef != nil:
		return p.field(from.FieldRef.FieldPath), true, nil
	case from.ResourceFieldRef != nil:
		return p.resource(c.Name, from.ResourceFieldRef), true, nil
	case from.SecretKeyRef != nil:
		origin, key = secret(from.SecretKeyRef.LocalObjectReference, from.SecretKeyRef.Optional), from.SecretKeyRef.Key
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		origin, key = configMap(ref.LocalObjectReference, ref.Optional), ref.Key
	default:
		return "", false, nil
	}
	data, err := p.read(origin)
	if value, isSet = data[key]; err == nil && !isSet && !origin.optional {
		err = fmt.Errorf("couldn't find key %s in %s %s/%s", key, origin.kind, p.Namespace, origin.name)
	}
	return value, isSet, err
}

// field returns a field of the downward API.
func (p Pod) field(path string) string {
	name, key, hasKey := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	if name == "metadata.labels" || name == "metadata.annotations" {
		entries := p.Labels
		if name == "metadata.annotations" {
			entries = p.Annotations
		}
		if hasKey {
			return entries[key]
		}
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			lines = append(lines, fmt.Sprintf("%s=%q", key, entries[key]))
		}
		return strings.Join(lines, "\n")
	}
	return map[string]string{
		"metadata.name":           p.Name,
		"metadata.namespace":      p.Namespace,
		"metadata.uid":            string(p.UID),
		"spec.nodeName":           p.Spec.NodeName,
		"spec.serviceAccountName": p.Spec.ServiceAccountName,
		"status.hostIP":           p.Status.HostIP,
		"status.hostIPs":          p.Status.HostIP,
		"status.podIP":            p.Status.PodIP,
		"status.podIPs":           p.Status.PodIP,
	}[name]
}

// resource returns a container's request or limit, rounded up. A limit that is not set is all that the node has.
func (p Pod) resource(container string, ref *corev1.ResourceFieldSelector) string {
	var resources corev1.ResourceRequirements
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if c.Name == cmp.Or(ref.ContainerName, container) {
			resources = c.Resources
		}
	}
	list, text, _ := strings.Cut(ref.Resource, ".")
	name := corev1.ResourceName(text)
	quantity := resources.Requests[name]
	if list == "limits" {
		quantity = resources.Limits[name]
		if node := object.Get[corev1.Node](p.Cluster, "", p.Spec.NodeName); node != nil && quantity.IsZero() {
			quantity = node.Status.Allocatable[name]
		}
	}
	amount, divisor := quantity.Value(), cmp.Or(ref.Divisor.Value(), 1)
	if name == corev1.ResourceCPU {
		amount, divisor = quantity.MilliValue(), cmp.Or(ref.Divisor.MilliValue(), 1000)
	}
	return fmt.Sprint((amount + divisor - 1) / divisor)
}

// ServiceVariables implements [sandbox.World]. It follows the kubelet's envvars.FromServices.
func (p Pod) ServiceVariables(at time.Time) (env []string) {
	var services []*corev1.Service
	if ptr.Deref(p.Spec.EnableServiceLinks, true) {
		services = object.List[corev1.Service](p.Cluster, p.Namespace)
	}
	if api := object.Get[corev1.Service](p.Cluster, metav1.NamespaceDefault, "kubernetes"); api != nil {
		if !slices.ContainsFunc(services, func(s *corev1.Service) bool { return s.Name == api.Name }) {
			services = append(slices.Clip(services), api)
		}
	}
	capitals := func(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }
	for _, service := range services {
		name, ip := capitals(service.Name), service.Spec.ClusterIP
		if ip == "" || ip == corev1.ClusterIPNone || service.CreationTimestamp.After(at) {
			continue
		}
		add := func(suffix string, value any) { env = append(env, fmt.Sprint(name, suffix, "=", value)) }
		add("_SERVICE_HOST", ip)
		for i, port := range service.Spec.Ports {
			protocol := strings.ToLower(string(port.Protocol))
			address := fmt.Sprintf("%s://%s:%d", protocol, ip, port.Port)
			if i == 0 {
				add("_SERVICE_PORT", port.Port)
				add("_PORT", address)
			}
			if port.Name != "" {
				add("_SERVICE_PORT_"+capitals(port.Name), port.Port)
			}
			link := fmt.Sprintf("_PORT_%d_%s", port.Port, port.Protocol)
			add(link, address)
			add(link+"_PROTO", protocol)
			add(link+"_PORT", port.Port)
			add(link+"_ADDR", ip)
		}
	}
	return env
}
