package kinds

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/validate"
)

var csiDrivers = kind[storagev1.CSIDriver]{
	clusterScoped: true, needsVersion: true, returnsDeleted: true, validate: validate.CSIDriver,
	defaults: func(d *storagev1.CSIDriver) {
		spec := &d.Spec
		orDefault(&spec.AttachRequired, new(true))
		orDefault(&spec.PodInfoOnMount, new(false))
		orDefault(&spec.StorageCapacity, new(false))
		orDefault(&spec.RequiresRepublish, new(false))
		orDefault(&spec.SELinuxMount, new(false))
		orDefault(&spec.PreventPodSchedulingIfMissing, new(false))
		orDefault(&spec.FSGroupPolicy, new(storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy))
		if len(spec.VolumeLifecycleModes) == 0 {
			spec.VolumeLifecycleModes = []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
		}
	},
	columns: []column[storagev1.CSIDriver]{
		col("AttachRequired", func(d *storagev1.CSIDriver) any { return *d.Spec.AttachRequired }),
		col("PodInfoOnMount", func(d *storagev1.CSIDriver) any { return *d.Spec.PodInfoOnMount }),
		col("StorageCapacity", func(d *storagev1.CSIDriver) any { return *d.Spec.StorageCapacity }),
		col("TokenRequests", func(d *storagev1.CSIDriver) any {
			return joined(d.Spec.TokenRequests, "<unset>", func(r storagev1.TokenRequest) string { return r.Audience })
		}),
		col("RequiresRepublish", func(d *storagev1.CSIDriver) any { return *d.Spec.RequiresRepublish }),
		col("Modes", func(d *storagev1.CSIDriver) any {
			text := func(mode storagev1.VolumeLifecycleMode) string { return string(mode) }
			return joined(d.Spec.VolumeLifecycleModes, "<none>", text)
		}),
		age[storagev1.CSIDriver](),
	},
}

var csiNodes = kind[storagev1.CSINode]{
	clusterScoped: true, needsVersion: true, returnsDeleted: true, validate: validate.CSINode,
	columns: []column[storagev1.CSINode]{
		col("Drivers", func(n *storagev1.CSINode) any { return int64(len(n.Spec.Drivers)) }),
		age[storagev1.CSINode](),
	},
	extend: computing(kubeletCSINodes),
}

// kubeletCSINodes returns the CSINode that each kubelet creates. No driver is installed on the lab's nodes.
func kubeletCSINodes(cluster object.Reader) (found []*storagev1.CSINode) {
	for _, node := range object.List[corev1.Node](cluster, "") {
		if node.Status.NodeInfo.KubeletVersion == "" {
			continue // This Node was made by hand.
		}
		meta := derivedFrom(node, node.Name)
		meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}}
		found = append(found, &storagev1.CSINode{ObjectMeta: meta})
	}
	return found
}

var storageCapacities = kind[storagev1.CSIStorageCapacity]{
	needsVersion: true, validate: validate.StorageCapacity,
	columns: []column[storagev1.CSIStorageCapacity]{createdAt[storagev1.CSIStorageCapacity]()},
}

var volumeAttachments = kind[storagev1.VolumeAttachment]{
	clusterScoped: true, needsVersion: true, returnsDeleted: true, validate: validate.VolumeAttachment,
	columns: []column[storagev1.VolumeAttachment]{
		col("Attacher", func(a *storagev1.VolumeAttachment) any { return a.Spec.Attacher }),
		col("PV", func(a *storagev1.VolumeAttachment) any { return ptr.Deref(a.Spec.Source.PersistentVolumeName, "") }),
		col("Node", func(a *storagev1.VolumeAttachment) any { return a.Spec.NodeName }),
		col("Attached", func(a *storagev1.VolumeAttachment) any { return a.Status.Attached }),
		age[storagev1.VolumeAttachment](),
	},
}

var attributesClasses = kind[storagev1.VolumeAttributesClass]{
	clusterScoped: true, shortNames: []string{"vac"}, returnsDeleted: true, validate: validate.AttributesClass,
	columns: []column[storagev1.VolumeAttributesClass]{
		col("DriverName", func(c *storagev1.VolumeAttributesClass) any { return c.DriverName }),
		age[storagev1.VolumeAttributesClass](),
	},
}
