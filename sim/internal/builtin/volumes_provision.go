package builtin

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/scheduler"
)

// localProvisioner creates volumes that are folders on one node, as in a cluster that the tool kind creates.
const localProvisioner = "rancher.io/local-path"

func localPathProvisioner() *loop.Controller {
	return &loop.Controller{
		Name:      "local-path-provisioner",
		Reconcile: provisionClaim,
		For:       object.ResourceOf[corev1.PersistentVolumeClaim](),
		Component: localProvisioner,
		Agent:     "local-path-provisioner",
		User:      privileged("local-path-provisioner"),
	}
}

// provisionClaim creates the volume for a claim that names the local provisioner. The claim binder then binds the two.
func provisionClaim(c *loop.Context, key loop.Key) (loop.Result, error) {
	claim := object.Get[corev1.PersistentVolumeClaim](c, key.Namespace, key.Name)
	if claim == nil || claim.DeletionTimestamp != nil || claim.Spec.VolumeName != "" {
		return done, nil
	}
	class, name := scheduler.ClassOf(c, claim), "pvc-"+string(claim.UID)
	isOurs := class != nil && claim.Annotations[volume.AnnStorageProvisioner] == localProvisioner
	if !isOurs || object.Get[corev1.PersistentVolume](c, "", name) != nil {
		return done, nil
	}
	c.Event(claim, "Provisioning", `External provisioner is provisioning volume for claim "%s/%s"`,
		claim.Namespace, claim.Name)
	if problem := localPathProblem(claim); problem != "" {
		c.Warn(claim, "ProvisioningFailed", "failed to provision volume with StorageClass %q: %s", class.Name, problem)
		return done, nil
	}
	if err := c.Create(localVolume(name, claim, class)); err != nil {
		return done, err
	}
	c.Event(claim, "ProvisioningSucceeded", "Successfully provisioned volume %s", name)
	return done, nil
}

// localPathProblem returns why a folder on one node cannot serve a claim, or "".
func localPathProblem(claim *corev1.PersistentVolumeClaim) string {
	isShared := func(mode corev1.PersistentVolumeAccessMode) bool {
		return mode != corev1.ReadWriteOnce && mode != corev1.ReadWriteOncePod
	}
	switch {
	case *claim.Spec.VolumeMode == corev1.PersistentVolumeBlock:
		return localProvisioner + " does not support block volume provisioning"
	case claim.Spec.Selector != nil:
		return "claim.Spec.Selector is not supported"
	case slices.ContainsFunc(claim.Spec.AccessModes, isShared):
		return "NodePath only supports ReadWriteOnce and ReadWriteOncePod (1.22+) access modes"
	case claim.Annotations[volume.AnnSelectedNode] == "":
		return "configuration error, no node was specified"
	}
	return ""
}

func localVolume(
	name string,
	claim *corev1.PersistentVolumeClaim,
	class *storagev1.StorageClass,
) *corev1.PersistentVolume {
	node := claim.Annotations[volume.AnnSelectedNode]
	onNode := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
	}}
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Annotations: map[string]string{volume.AnnDynamicallyProvisioned: localProvisioner},
		},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      claim.Spec.Resources.Requests,
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			ClaimRef:                      claimReference(claim),
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{
				Path: fmt.Sprintf("/var/local-path-provisioner/%s_%s_%s", name, claim.Namespace, claim.Name),
			}},
			NodeAffinity: &corev1.VolumeNodeAffinity{
				Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{onNode}},
			},
		},
	}
}

// volumeExpander reports that a claim asks for more than its volume has. No provisioner here can resize a volume, so
// the claim's capacity stays as it is. It follows expandController.syncHandler.
func volumeExpander() *loop.Controller {
	return &loop.Controller{
		Name:      "volume-expander",
		Component: "volume_expand",
		For:       object.ResourceOf[corev1.PersistentVolumeClaim](),
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			claim := object.Get[corev1.PersistentVolumeClaim](c, key.Namespace, key.Name)
			if claim == nil || claim.Status.Phase != corev1.ClaimBound {
				return done, nil
			}
			if claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0 {
				c.Event(claim, "ExternalExpanding", "waiting for an external controller to expand this PVC")
			}
			return done, nil
		},
	}
}

func ephemeralVolumeController() *loop.Controller {
	podWithClaims := func(_ object.Reader, pod *object.Object) []loop.Key {
		if !scheduler.PodOf(pod).HasClaims() {
			return nil
		}
		return []loop.Key{loop.KeyOf(pod)}
	}
	owningPod := func(_ object.Reader, claim *object.Object) []loop.Key {
		if ref := claim.Controller(); ref != nil && ref.Kind == "Pod" {
			return []loop.Key{{Namespace: claim.Namespace, Name: ref.Name}}
		}
		return nil
	}
	return &loop.Controller{
		Name:      "ephemeral-volume",
		Component: "ephemeral_volume",
		Reconcile: createEphemeralClaims,
		Watches: []loop.Watch{
			loop.Watching[corev1.Pod](podWithClaims),
			loop.Watching[corev1.PersistentVolumeClaim](owningPod),
		},
	}
}

// createEphemeralClaims creates a claim for each of a pod's ephemeral volumes. The pod owns the claim, so the claim is
// deleted with the pod. It follows handleVolume.
func createEphemeralClaims(c *loop.Context, key loop.Key) (loop.Result, error) {
	pod := object.Get[corev1.Pod](c, key.Namespace, key.Name)
	if pod == nil || pod.DeletionTimestamp != nil {
		return done, nil
	}
	for _, v := range pod.Spec.Volumes {
		name := ephemeral.VolumeClaimName(pod, &v)
		if v.Ephemeral == nil || object.Get[corev1.PersistentVolumeClaim](c, pod.Namespace, name) != nil {
			continue
		}
		template := v.Ephemeral.VolumeClaimTemplate
		if template == nil {
			continue
		}
		err := c.Create(&corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace:       pod.Namespace,
			Name:            name,
			Labels:          template.Labels,
			Annotations:     template.Annotations,
			OwnerReferences: loop.ControlledBy(pod),
		}})
		if err != nil {
			c.Warn(pod, "FailedBinding", "ephemeral volume %s: create PVC %s: %v", v.Name, name, err)
			return done, err
		}
	}
	return done, nil
}
