package builtin

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/scheduler"
)

func volumeReclaimer() *loop.Controller {
	volumesOfClaim := func(cluster object.Reader, claim *object.Object) []loop.Key {
		if name := object.As[corev1.PersistentVolumeClaim](claim).Spec.VolumeName; name != "" {
			return []loop.Key{{Name: name}}
		}
		// The scheduler or a provisioner may have reserved a volume for a claim that is not bound yet.
		return loop.KeysOf(cluster, "", func(pv *corev1.PersistentVolume) bool {
			return pv.Spec.ClaimRef != nil && pv.Spec.ClaimRef.UID == claim.UID
		})
	}
	return &loop.Controller{
		Name:      "volume-reclaimer",
		Component: "persistentvolume-controller",
		Reconcile: reclaimVolume,
		For:       object.ResourceOf[corev1.PersistentVolume](),
		Watches:   []loop.Watch{loop.Watching[corev1.PersistentVolumeClaim](volumesOfClaim)},
	}
}

// reclaimVolume updates a volume's phase, and applies its reclaim policy after its claim is gone.
// It follows syncVolume.
func reclaimVolume(c *loop.Context, key loop.Key) (loop.Result, error) {
	pv := object.Get[corev1.PersistentVolume](c, "", key.Name)
	if pv == nil {
		return done, nil
	}
	if ref := pv.Spec.ClaimRef; ref == nil || ref.UID == "" {
		return done, setVolumePhase(c, pv, corev1.VolumeAvailable, "")
	}
	claim := object.Get[corev1.PersistentVolumeClaim](c, pv.Spec.ClaimRef.Namespace, pv.Spec.ClaimRef.Name)
	if claim != nil && claim.UID == pv.Spec.ClaimRef.UID {
		return done, setVolumePhase(c, pv, corev1.VolumeBound, "")
	}
	if pv.Status.Phase != corev1.VolumeReleased && pv.Status.Phase != corev1.VolumeFailed {
		return done, setVolumePhase(c, pv, corev1.VolumeReleased, "") // That write triggers another pass.
	}
	if pv.DeletionTimestamp != nil {
		return done, nil
	}
	switch pv.Spec.PersistentVolumeReclaimPolicy {
	case corev1.PersistentVolumeReclaimDelete:
		return done, deleteVolume(c, pv)
	case corev1.PersistentVolumeReclaimRecycle:
		return done, recycleVolume(c, pv)
	}
	return done, nil
}

func setVolumePhase(
	c *loop.Context,
	pv *corev1.PersistentVolume,
	phase corev1.PersistentVolumePhase,
	message string,
) error {
	if pv.Status.Phase == phase {
		return nil
	}
	next := pv.DeepCopy()
	next.Status = corev1.PersistentVolumeStatus{
		Phase:                   phase,
		Message:                 message,
		LastPhaseTransitionTime: new(c.Timestamp()),
	}
	return c.UpdateStatus(pv, next)
}

func failVolume(c *loop.Context, pv *corev1.PersistentVolume, reason, message string) error {
	if pv.Status.Phase != corev1.VolumeFailed {
		c.Warn(pv, reason, "%s", message)
	}
	return setVolumePhase(c, pv, corev1.VolumeFailed, message)
}

// deleteVolume deletes a released volume, if something in the cluster can delete its data. It follows doDeleteVolume.
func deleteVolume(c *loop.Context, pv *corev1.PersistentVolume) error {
	const reason = "VolumeFailedDelete"
	noDeleter := fmt.Sprintf("error getting deleter volume plugin for volume %q: ", pv.Name)
	switch provisioner := pv.Annotations[volume.AnnDynamicallyProvisioned]; {
	case provisioner == localProvisioner:
	case provisioner != "" || pv.Spec.CSI != nil:
		return nil // The volume waits for a provisioner that is not running here.
	case pv.Spec.NFS != nil:
		return failVolume(c, pv, reason, noDeleter+"no deletable volume plugin matched")
	case pv.Spec.HostPath == nil:
		return failVolume(c, pv, reason, noDeleter+"no volume plugin matched")
	case !strings.Contains(strings.TrimSuffix(pv.Spec.HostPath.Path, "/"), "/tmp/"):
		return failVolume(c, pv, reason,
			"host_path deleter only supports /tmp/.+ but received provided "+pv.Spec.HostPath.Path)
	}
	return c.Delete(pv)
}

// recycleVolume makes a released volume available again. It follows recycleVolumeOperation, but starts no pod.
func recycleVolume(c *loop.Context, pv *corev1.PersistentVolume) error {
	if pv.Spec.HostPath == nil && pv.Spec.NFS == nil {
		return failVolume(c, pv, "VolumeFailedRecycle", "No recycler plugin found for the volume!")
	}
	c.Event(pv, "VolumeRecycled", "Volume recycled")
	next := pv.DeepCopy()
	next.Spec.ClaimRef.UID = ""
	if metav1.HasAnnotation(pv.ObjectMeta, volume.AnnBoundByController) {
		next.Spec.ClaimRef = nil
		delete(next.Annotations, volume.AnnBoundByController)
	}
	return c.Update(next)
}

func claimProtector() *loop.Controller {
	return &loop.Controller{
		Name: "pvc-protection", For: object.ResourceOf[corev1.PersistentVolumeClaim](),
		Watches: []loop.Watch{loop.Watching[corev1.Pod](func(_ object.Reader, pod *object.Object) (keys []loop.Key) {
			for _, name := range scheduler.ClaimNames(object.As[corev1.Pod](pod)) {
				keys = append(keys, loop.Key{Namespace: pod.Namespace, Name: name})
			}
			return keys
		})},
		// A deleted claim stays for as long as a pod on a node uses it.
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			claim := object.Get[corev1.PersistentVolumeClaim](c, key.Namespace, key.Name)
			uses := func(pod *corev1.Pod) bool {
				return pod.Spec.NodeName != "" && slices.Contains(scheduler.ClaimNames(pod), key.Name)
			}
			if claim == nil || claim.DeletionTimestamp == nil ||
				slices.ContainsFunc(object.List[corev1.Pod](c, key.Namespace), uses) {
				return done, nil
			}
			return done, removeFinalizer(c, claim.DeepCopy(), "kubernetes.io/pvc-protection")
		},
	}
}

func volumeProtector() *loop.Controller {
	return &loop.Controller{
		Name: "pv-protection", For: object.ResourceOf[corev1.PersistentVolume](),
		// A deleted volume stays for as long as it is bound.
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			pv := object.Get[corev1.PersistentVolume](c, "", key.Name)
			if pv == nil || pv.DeletionTimestamp == nil || pv.Status.Phase == corev1.VolumeBound {
				return done, nil
			}
			return done, removeFinalizer(c, pv.DeepCopy(), "kubernetes.io/pv-protection")
		},
	}
}
