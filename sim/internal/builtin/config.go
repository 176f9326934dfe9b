package builtin

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

// need is a Secret or a ConfigMap, or one key of it, that a pod refers to.
type need struct {
	secret    bool
	name, key string
	optional  *bool
}

// unmet returns the kubelet's words for what is missing, or "".
func (n need) unmet(cluster object.Reader, namespace string) string {
	kind, word, exists, hasKey := "ConfigMap", "configmap", false, false
	if n.secret {
		kind, word = "Secret", "secret"
		if s := object.Get[corev1.Secret](cluster, namespace, n.name); s != nil {
			exists = true
			_, hasKey = s.Data[n.key]
		}
	} else if m := object.Get[corev1.ConfigMap](cluster, namespace, n.name); m != nil {
		exists = true
		_, hasKey = m.Data[n.key]
	}
	switch {
	case ptr.Deref(n.optional, false):
	case !exists:
		return fmt.Sprintf("%s %q not found", word, n.name)
	case n.key != "" && !hasKey:
		return fmt.Sprintf("couldn't find key %s in %s %s/%s", n.key, kind, namespace, n.name)
	}
	return ""
}

// waitingForConfig wakes the kubelet for the pods that a Secret or a ConfigMap may have been holding up.
func waitingForConfig(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
	for _, o := range cluster.List(object.ResourceOf[corev1.Pod](), changed.Namespace) {
		if o.Node != "" && !podstate.Ready(object.As[corev1.Pod](o)) {
			keys = append(keys, loop.KeyOf(o))
		}
	}
	return keys
}

// mountVolumes reports whether every volume has its source. No container starts before that.
func (s *podSync) mountVolumes() bool {
	mounted := true
	for _, volume := range s.pod.Spec.Volumes {
		for _, n := range volumeNeeds(volume) {
			if problem := n.unmet(s.c, s.pod.Namespace); problem != "" {
				s.c.Warn(s.pod, "FailedMount", "MountVolume.SetUp failed for volume %q : %s", volume.Name, problem)
				mounted = false
			}
		}
	}
	return mounted
}

func volumeNeeds(volume corev1.Volume) (needs []need) {
	switch {
	case volume.Secret != nil:
		return []need{{secret: true, name: volume.Secret.SecretName, optional: volume.Secret.Optional}}
	case volume.ConfigMap != nil:
		return []need{{name: volume.ConfigMap.Name, optional: volume.ConfigMap.Optional}}
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if s := source.Secret; s != nil {
				needs = append(needs, need{secret: true, name: s.Name, optional: s.Optional})
			}
			if m := source.ConfigMap; m != nil {
				needs = append(needs, need{name: m.Name, optional: m.Optional})
			}
		}
	}
	return needs
}

// environmentProblem returns why a container's environment cannot be made, or "".
func (s *podSync) environmentProblem(spec corev1.Container) string {
	var needs []need
	for _, from := range spec.EnvFrom {
		if ref := from.SecretRef; ref != nil {
			needs = append(needs, need{secret: true, name: ref.Name, optional: ref.Optional})
		}
		if ref := from.ConfigMapRef; ref != nil {
			needs = append(needs, need{name: ref.Name, optional: ref.Optional})
		}
	}
	for _, env := range spec.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.SecretKeyRef; ref != nil {
			needs = append(needs, need{true, ref.Name, ref.Key, ref.Optional})
		}
		if ref := from.ConfigMapKeyRef; ref != nil {
			needs = append(needs, need{false, ref.Name, ref.Key, ref.Optional})
		}
	}
	for _, n := range needs {
		if problem := n.unmet(s.c, s.pod.Namespace); problem != "" {
			return problem
		}
	}
	return ""
}
