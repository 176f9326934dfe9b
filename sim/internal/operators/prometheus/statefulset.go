package prometheus

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"path"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

const (
	reloaderImage = "quay.io/prometheus-operator/prometheus-config-reloader:v0.93.0"
	// annotationHash identifies the spec that the operator last asked for. It shows when a field has been removed.
	annotationHash = "prometheus-operator-input-hash"
)

// storage says where a server keeps its data.
type storage struct {
	EmptyDir *corev1.EmptyDirVolumeSource  `json:"emptyDir"`
	Claim    *corev1.PersistentVolumeClaim `json:"volumeClaimTemplate"`
}

// statefulSetFor follows makeStatefulSet.
func statefulSetFor(p *prometheus) *appsv1.StatefulSet {
	name := "prometheus-" + p.Name
	pod := kit.Running(p.Spec.Account, "prometheus", imageOf(p))
	pod.Containers[0].Args = []string{
		"--storage.tsdb.retention.time=" + cmp.Or(p.Spec.Retention, "24h"),
		"--storage.tsdb.path=/prometheus",
	}
	pod.Containers[0].Resources = p.Spec.Resources
	pod.Containers[0].Ports = []corev1.ContainerPort{{Name: "web", ContainerPort: 9090}}
	pod.InitContainers = kit.Containers(reloaderImage, "init-config-reloader")
	pod.Containers = append(pod.Containers, kit.Containers(reloaderImage, "config-reloader")...)
	pod.Volumes = []corev1.Volume{kit.SecretVolume(configVolume, name)}
	pod.NodeSelector = p.Spec.NodeSelector
	pod.Tolerations = p.Spec.Tolerations
	pod.Affinity = p.Spec.Affinity
	pod.SecurityContext = p.Spec.SecurityContext

	set := kit.StatefulSet(kit.Child(p, name, labelsOf(p)), service, max(0, ptr.Deref(p.Spec.Replicas, 1)), pod)
	set.Spec.Template.Annotations = map[string]string{"kubectl.kubernetes.io/default-container": "prometheus"}
	addStorage(set, ptr.Deref(p.Spec.Storage, storage{}))

	hash := fnv.New64a()
	_ = json.NewEncoder(hash).Encode(set.Spec) // Every API type has a JSON form.
	set.Annotations = map[string]string{annotationHash: strconv.FormatUint(hash.Sum64(), 10)}
	return set
}

// imageOf follows BuildImagePath. The version is the tag, unless the image has its own tag or digest.
func imageOf(p *prometheus) string {
	image := cmp.Or(p.Spec.Image, serverImage)
	if strings.ContainsAny(path.Base(image), ":@") {
		return image
	}
	return image + ":" + cmp.Or(p.Spec.Version, "v3.13.1")
}

// addStorage gives the server a volume for its data: a claim if one is asked for, and otherwise an emptyDir.
func addStorage(set *appsv1.StatefulSet, asked storage) {
	pod := &set.Spec.Template.Spec
	volume := set.Name + "-db"
	if asked.Claim == nil || asked.EmptyDir != nil {
		source := corev1.VolumeSource{EmptyDir: cmp.Or(asked.EmptyDir, &corev1.EmptyDirVolumeSource{})}
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: source})
	} else {
		volume = cmp.Or(asked.Claim.Name, volume)
		meta := metav1.ObjectMeta{Name: volume, Labels: asked.Claim.Labels, Annotations: asked.Claim.Annotations}
		claim := corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: asked.Claim.Spec}
		if claim.Spec.AccessModes == nil {
			claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		}
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{claim}
	}
	pod.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: volume, MountPath: "/prometheus"}}
}

// updateStatefulSet replaces the spec of a StatefulSet that is out of date. Some fields cannot change, such as the
// claim templates. Then it deletes the StatefulSet, and a later pass creates it again. It follows
// ForceUpdateStatefulSet.
func updateStatefulSet(c *loop.Context, wanted *appsv1.StatefulSet) (observe.Decision, error) {
	stored := c.Stored(wanted)
	if stored == nil || stored.Deleting || !kit.Drifted(stored, wanted) {
		return observe.Decision{}, nil
	}
	next := object.As[appsv1.StatefulSet](stored).DeepCopy()
	next.Labels = labels.Merge(next.Labels, wanted.Labels)
	next.Annotations = labels.Merge(next.Annotations, wanted.Annotations)
	next.OwnerReferences = wanted.OwnerReferences
	next.Spec = wanted.Spec
	name := "StatefulSet " + wanted.Name
	err := c.Update(next)
	if !apierrors.IsInvalid(err) {
		result, err := kit.Act("a Prometheus", "an old one", "update", "update "+name, "updated "+name, err)
		return result.Decision, err
	}
	c.Log("info", "recreating StatefulSet because the update operation wasn't possible", "reason", err.Error())
	err = c.DeleteStored(stored, metav1.DeletePropagationForeground)
	result, err := kit.Act("a Prometheus", "an old one", "replace", "delete "+name, "deleted "+name, err)
	return result.Decision, err
}
