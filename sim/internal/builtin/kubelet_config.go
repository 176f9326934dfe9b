package builtin

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/sim/internal/loop"
)

// configRef is a pod's reference to a Secret or a ConfigMap, or to one key of it.
type configRef struct {
	secret    bool
	name, key string
	optional  *bool
}

// problem returns the kubelet's message if a required object or key is missing, and "" otherwise.
func (r configRef) problem(cluster object.Reader, namespace string) string {
	if ptr.Deref(r.optional, false) {
		return ""
	}
	kind := "ConfigMap"
	var exists, hasKey bool
	if r.secret {
		kind = "Secret"
		if s := object.Get[corev1.Secret](cluster, namespace, r.name); s != nil {
			exists = true
			_, hasKey = s.Data[r.key]
		}
	} else if m := object.Get[corev1.ConfigMap](cluster, namespace, r.name); m != nil {
		exists = true
		_, hasKey = m.Data[r.key]
	}
	switch {
	case !exists:
		return fmt.Sprintf("%s %q not found", strings.ToLower(kind), r.name)
	case r.key != "" && !hasKey:
		return fmt.Sprintf("couldn't find key %s in %s %s/%s", r.key, kind, namespace, r.name)
	}
	return ""
}

// podsWaitingForConfig returns the keys of the pods that may be waiting for a Secret or a ConfigMap that has changed.
func podsWaitingForConfig(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
	for _, o := range cluster.List(object.ResourceOf[corev1.Pod](), changed.Namespace) {
		if o.Node != "" && !podstate.Ready(object.As[corev1.Pod](o)) {
			keys = append(keys, loop.KeyOf(o))
		}
	}
	return keys
}

// mountVolumes reports whether the source of every volume exists. No container starts before that is true.
func (s *podSync) mountVolumes() bool {
	mounted := true
	for _, volume := range s.pod.Spec.Volumes {
		for _, ref := range volumeRefs(volume) {
			if problem := ref.problem(s.c, s.pod.Namespace); problem != "" {
				s.c.Warn(s.pod, "FailedMount", "MountVolume.SetUp failed for volume %q : %s", volume.Name, problem)
				mounted = false
			}
		}
	}
	return mounted
}

func volumeRefs(volume corev1.Volume) (refs []configRef) {
	switch {
	case volume.Secret != nil:
		return []configRef{{secret: true, name: volume.Secret.SecretName, optional: volume.Secret.Optional}}
	case volume.ConfigMap != nil:
		return []configRef{{name: volume.ConfigMap.Name, optional: volume.ConfigMap.Optional}}
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if s := source.Secret; s != nil {
				refs = append(refs, configRef{secret: true, name: s.Name, optional: s.Optional})
			}
			if m := source.ConfigMap; m != nil {
				refs = append(refs, configRef{name: m.Name, optional: m.Optional})
			}
		}
	}
	return refs
}

// environmentProblem returns why a container's environment variables cannot be set, or "".
func (s *podSync) environmentProblem(spec corev1.Container) string {
	var refs []configRef
	for _, from := range spec.EnvFrom {
		if ref := from.SecretRef; ref != nil {
			refs = append(refs, configRef{secret: true, name: ref.Name, optional: ref.Optional})
		}
		if ref := from.ConfigMapRef; ref != nil {
			refs = append(refs, configRef{name: ref.Name, optional: ref.Optional})
		}
	}
	for _, env := range spec.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.SecretKeyRef; ref != nil {
			refs = append(refs, configRef{secret: true, name: ref.Name, key: ref.Key, optional: ref.Optional})
		}
		if ref := from.ConfigMapKeyRef; ref != nil {
			refs = append(refs, configRef{name: ref.Name, key: ref.Key, optional: ref.Optional})
		}
	}
	for _, ref := range refs {
		if problem := ref.problem(s.c, s.pod.Namespace); problem != "" {
			return problem
		}
	}
	return ""
}
