package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
)

const (
	tokenMountPath    = "/var/run/secrets/kubernetes.io/serviceaccount"
	tokenVolumePrefix = "kube-api-access-"
)

// admitPod runs the mutating plugins for a new pod, in kube-apiserver's order.
func admitPod(backend *registry.Backend, pod *corev1.Pod) error {
	defaultResources(backend, pod)
	if err := useServiceAccount(backend, pod); err != nil {
		return err
	}
	if err := setPriority(backend, &pod.Spec); err != nil {
		return err
	}
	tolerateNodeFailures(&pod.Spec)
	if err := applyRuntimeClass(backend, &pod.Spec); err != nil {
		return err
	}
	copyTopology(backend, pod.Spec.NodeName, &pod.ObjectMeta)
	return nil
}

// tolerateNodeFailures follows the DefaultTolerationSeconds plugin. A pod stays on a failed node for five minutes.
func tolerateNodeFailures(spec *corev1.PodSpec) {
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		tolerates := func(t corev1.Toleration) bool {
			return (t.Key == taint || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}
		if !slices.ContainsFunc(spec.Tolerations, tolerates) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key:               taint,
				Operator:          corev1.TolerationOpExists,
				Effect:            corev1.TaintEffectNoExecute,
				TolerationSeconds: new(int64(300)),
			})
		}
	}
}

// copyTopology follows the PodTopologyLabels plugin. It gives a pod, or its binding, the zone and region of its node.
func copyTopology(cluster object.Reader, nodeName string, to *metav1.ObjectMeta) {
	node := cluster.Get(corev1.Resource("nodes"), "", nodeName)
	if node == nil {
		return
	}
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion} {
		if value, labelled := node.Labels[key]; labelled {
			metav1.SetMetaDataLabel(to, key, value)
		}
	}
}

// useServiceAccount follows the ServiceAccount plugin.
func useServiceAccount(backend *registry.Backend, pod *corev1.Pod) error {
	spec := &pod.Spec
	if metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey) {
		// A mirror pod only shows a static pod, which the kubelet runs from a file, with no access to the API.
		if spec.ServiceAccountName != "" {
			return errors.New("a mirror pod may not reference service accounts")
		}
		return nil
	}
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
