package validate

import (
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	migrationv1 "k8s.io/api/storagemigration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

// driverName follows ValidateCSIDriverName.
func driverName(f Field, name string) {
	if f.need(name != "") {
		f.atMost(63, len(name))
		f.invalid(name, dnsSubdomain(strings.ToLower(name))...)
	}
}

// CSIDriver follows ValidateCSIDriver and its update.
func CSIDriver(f Field, driver, old *storagev1.CSIDriver) {
	at, spec := f.child("spec"), &driver.Spec
	oneOf(at.child("fsGroupPolicy"), *spec.FSGroupPolicy, storagev1.FileFSGroupPolicy, storagev1.NoneFSGroupPolicy,
		storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy)
	audiences := sets.New[string]()
	for i, token := range spec.TokenRequests {
		at := at.child("tokenRequests").index(i)
		unique(at.child("audience"), audiences, token.Audience)
		if seconds := token.ExpirationSeconds; seconds != nil {
			at.child("expirationSeconds").invalidIf(*seconds < 600, *seconds,
				"may not specify a duration less than 10 minutes")
		}
	}
	for _, mode := range spec.VolumeLifecycleModes {
		oneOf(at.child("volumeLifecycleModes"), mode, storagev1.VolumeLifecyclePersistent,
			storagev1.VolumeLifecycleEphemeral)
	}
	if period := spec.NodeAllocatableUpdatePeriodSeconds; period != nil {
		at.child("nodeAllocatableUpdatePeriodSeconds").invalidIf(*period < 10, *period,
			"must be greater than or equal to 10 seconds")
	}
	if old != nil {
		at.child("attachedRequired").immutable(spec.AttachRequired, old.Spec.AttachRequired)
		at.child("volumeLifecycleModes").immutable(spec.VolumeLifecycleModes, old.Spec.VolumeLifecycleModes)
	}
}

// CSINode follows ValidateCSINode.
func CSINode(f Field, node, _ *storagev1.CSINode) {
	names := sets.New[string]()
	for i, driver := range node.Spec.Drivers {
		at := f.child("spec", "drivers").index(i)
		driverName(at.child("name"), driver.Name)
		at.child("nodeID").need(driver.NodeID != "")
		if driver.Allocatable != nil {
			nonNegative(at.child("allocatable", "count"), driver.Allocatable.Count)
		}
		unique(at.child("name"), names, driver.Name)
		for _, key := range driver.TopologyKeys {
			at.is(qualifiedName, key)
		}
	}
}

// StorageCapacity follows ValidateCSIStorageCapacity and its update.
func StorageCapacity(f Field, capacity, old *storagev1.CSIStorageCapacity) {
	f.child("nodeTopology").selector(capacity.NodeTopology)
	f.child("storageClassName").is(dnsSubdomain, capacity.StorageClassName)
	if size := capacity.Capacity; size != nil {
		f.child("capacity").invalidIf(size.Sign() < 0, size.String(), notNegative)
	}
	if old != nil {
		f.child("nodeTopology").immutable(capacity.NodeTopology, old.NodeTopology)
		f.child("storageClassName").immutable(capacity.StorageClassName, old.StorageClassName)
	}
}

// VolumeAttachment follows ValidateVolumeAttachment and its update.
func VolumeAttachment(f Field, attachment, old *storagev1.VolumeAttachment) {
	at, spec := f.child("spec"), attachment.Spec
	driverName(at.child("attacher"), spec.Attacher)
	const onlyOne = "must specify exactly one of inlineVolumeSpec and persistentVolumeName"
	sources := len(setFields(spec.Source))
	at.child("source").need(sources > 0, onlyOne)
	at.child("source").forbiddenIf(sources > 1, onlyOne)
	at.child("nodeName").is(dnsSubdomain, spec.NodeName)
	if volume := spec.Source.PersistentVolumeName; volume != nil {
		at.child("source", "persistentVolumeName").is(dnsSubdomain, *volume)
	}
	if old != nil {
		at.declaredImmutable(spec, old.Spec)
	}
}

// AttributesClass follows ValidateVolumeAttributesClass and its update.
func AttributesClass(f Field, class, old *storagev1.VolumeAttributesClass) {
	if old != nil {
		f.child("driverName").forbiddenIf(class.DriverName != old.DriverName, "updates to driverName are forbidden.")
		f.child("parameters").forbiddenIf(differ(class.Parameters, old.Parameters),
			"updates to parameters are forbidden.")
	}
	f.child("driverName").required(qualifiedName, strings.ToLower(class.DriverName))
	f.child("parameters").need(len(class.Parameters) > 0, "must contain at least one key/value pair")
}

// StorageMigration follows ValidateStorageVersionMigration and its update.
func StorageMigration(f Field, migration, old *migrationv1.StorageVersionMigration) {
	at, target := f.child("spec", "resource"), migration.Spec.Resource
	if at.child("resource").need(target.Resource != "", "resource is required to be set") {
		at.child("resource").is(validation.IsDNS1035Label, target.Resource)
	}
	at.child("group").optional(dnsSubdomain, target.Group)
	if old != nil {
		f.child("spec").immutable(migration.Spec, old.Spec)
	}
}
