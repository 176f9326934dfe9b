package builtin

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/images"
	"oplab/sim/internal/loop"
)

// podsUsingConfig returns the keys of the pods that may refer to a Secret or a ConfigMap that has changed.
func podsUsingConfig(cluster object.Reader, changed *object.Object) []loop.Key {
	return podsMentioning(cluster, changed.Namespace, strconv.Quote(changed.Name))
}

// podsUsingNetwork returns the keys of the pods whose commands may call a Service.
func podsUsingNetwork(cluster object.Reader, _ *object.Object) []loop.Key {
	return podsMentioning(cluster, "", "nslookup", "wget", "curl")
}

// podsMentioning returns the keys of the pods on nodes whose JSON contains one of some texts. It decodes no pod.
func podsMentioning(cluster object.Reader, namespace string, texts ...string) (keys []loop.Key) {
	for _, o := range cluster.List(object.ResourceOf[corev1.Pod](), namespace) {
		mentions := func(text string) bool { return bytes.Contains(o.JSON, []byte(text)) }
		if o.Node != "" && slices.ContainsFunc(texts, mentions) {
			keys = append(keys, loop.KeyOf(o))
		}
	}
	return keys
}

// mountVolumes reports whether the source of every volume exists. No container starts before that is true.
func (s *podSync) mountVolumes() bool {
	mounted := true
	for _, volume := range s.pod.Spec.Volumes {
		if _, err := s.Env.Files(volume); err != nil {
			s.c.Warn(s.pod, "FailedMount", "MountVolume.SetUp failed for volume %q : %v", volume.Name, err)
			mounted = false
		}
	}
	return mounted
}

// configure returns a container's variables, or the reason why the container cannot be created.
func (s *podSync) configure(i int) (env []string, problem string) {
	env, err := s.Env.Variables(&s.specs[i], s.c.Now())
	if err != nil {
		return nil, err.Error()
	}
	return env, s.rootProblem(&s.specs[i])
}

// rootProblem returns why a container breaks runAsNonRoot, or "". It follows verifyRunAsNonRoot.
func (s *podSync) rootProblem(spec *corev1.Container) string {
	own := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	shared := ptr.Deref(s.pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	var problem string
	switch user := cmp.Or(own.RunAsUser, shared.RunAsUser); {
	case !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false):
		return ""
	case user != nil && *user == 0:
		problem = "container's runAsUser breaks non-root policy"
	case user == nil && images.Inspect(spec.Image).Known:
		problem = "container has runAsNonRoot and image will run as root"
	default:
		return ""
	}
	return fmt.Sprintf("%s (pod: %q, container: %s)", problem, s.podName(), spec.Name)
}

func (s *podSync) podName() string {
	return fmt.Sprintf("%s_%s(%s)", s.pod.Name, s.pod.Namespace, s.pod.UID)
}
