package admit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

const (
	tokenMountPath    = "/var/run/secrets/kubernetes.io/serviceaccount"
	tokenVolumePrefix = "kube-api-access-"
)

// admitPod follows the ServiceAccount, Priority and DefaultTolerationSeconds plugins.
func admitPod(backend *registry.Backend, pod *corev1.Pod) error {
	spec := &pod.Spec
	name := cmp.Or(spec.ServiceAccountName, "default")
	spec.ServiceAccountName = name
	spec.DeprecatedServiceAccount = name
	account := object.Get[corev1.ServiceAccount](backend, pod.Namespace, name)
	if account == nil {
		return fmt.Errorf("error looking up service account %s/%s: %w",
			pod.Namespace, name, apierrors.NewNotFound(corev1.Resource("serviceaccount"), name))
	}
	if *cmp.Or(spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken, new(true)) {
		mountToken(spec, tokenVolumePrefix+backend.Chance.Suffix(5))
	}
	if len(spec.ImagePullSecrets) == 0 {
		spec.ImagePullSecrets = slices.Clone(account.ImagePullSecrets)
	}
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		tolerates := func(t corev1.Toleration) bool { return t.Key == taint || t.Key == "" }
		if !slices.ContainsFunc(spec.Tolerations, tolerates) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key:               taint,
				Operator:          corev1.TolerationOpExists,
				Effect:            corev1.TaintEffectNoExecute,
				TolerationSeconds: new(int64(300)),
			})
		}
	}
	return setPriority(backend, spec)
}

func setPriority(cluster object.Reader, spec *corev1.PodSpec) error {
	spec.Priority = new(int32(0))
	spec.PreemptionPolicy = new(corev1.PreemptLowerPriority)
	for _, class := range object.List[schedulingv1.PriorityClass](cluster, "") {
		if class.Name == spec.PriorityClassName || spec.PriorityClassName == "" && class.GlobalDefault {
			spec.PriorityClassName = class.Name
			spec.Priority = new(class.Value)
			spec.PreemptionPolicy = new(*class.PreemptionPolicy)
			return nil
		}
	}
	if spec.PriorityClassName != "" {
		return fmt.Errorf("no PriorityClass with name %s was found", spec.PriorityClassName)
	}
	return nil
}

// mountToken mounts the ServiceAccount's token in each container.
// It adds a volume with the given name, unless the pod already has a volume for the token.
func mountToken(spec *corev1.PodSpec, volume string) {
	existing := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool {
		return strings.HasPrefix(v.Name, tokenVolumePrefix)
	})
	if existing >= 0 {
		volume = spec.Volumes[existing].Name
	}
	isTokenMount := func(m corev1.VolumeMount) bool { return m.MountPath == tokenMountPath }
	mounted := false
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			c := &containers[i]
			if !slices.ContainsFunc(c.VolumeMounts, isTokenMount) {
				mount := corev1.VolumeMount{Name: volume, ReadOnly: true, MountPath: tokenMountPath}
				c.VolumeMounts = append(c.VolumeMounts, mount)
				mounted = true
			}
		}
	}
	if !mounted || existing >= 0 {
		return
	}
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
		Projected: &corev1.ProjectedVolumeSource{
			DefaultMode: new(corev1.ProjectedVolumeSourceDefaultMode),
			Sources: []corev1.VolumeProjection{
				{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{
					Path: "token", ExpirationSeconds: new(int64(3607)),
				}},
				{ConfigMap: &corev1.ConfigMapProjection{
					LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
					Items:                []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
				}},
				{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{{
					Path:     "namespace",
					FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"},
				}}}},
			},
		},
	}})
}
