package cnpg

import (
	"cmp"
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// withDefaults returns a copy with the defaults that a CRD's schema cannot express.
func withDefaults(db *cluster) *cluster {
	next := db.draft()
	spec := &next.Spec
	initdb := &next.Spec.Bootstrap.InitDB
	spec.ImageName = cmp.Or(spec.ImageName, defaultImage)
	if spec.Affinity.keepsApart() {
		spec.Affinity.PodAntiAffinityType = cmp.Or(spec.Affinity.PodAntiAffinityType, "preferred")
	}
	if spec.Bootstrap.Recovery == nil && spec.Bootstrap.Clone == nil {
		initdb.Database = cmp.Or(initdb.Database, "app")
		initdb.Owner = cmp.Or(initdb.Owner, initdb.Database)
		initdb.Encoding = cmp.Or(initdb.Encoding, "UTF8")
		initdb.LocaleCollate = cmp.Or(initdb.LocaleCollate, "C")
		initdb.LocaleCType = cmp.Or(initdb.LocaleCType, "C")
	}
	spec.PostgreSQL.Parameters = labels.Merge(defaultParameters, spec.PostgreSQL.Parameters)
	return next
}

func setDefaults(db *cluster, _ *admissionv1.AdmissionRequest) { *db = *withDefaults(db) }

// validate makes the checks that a CRD's schema cannot. It parses values, and compares them with the old values.
func validate(db, old *cluster) (warnings []string, err error) {
	if db.Annotations["cnpg.io/validation"] == "disabled" {
		return []string{"validation webhook is disabled — all changes are accepted without validation. " +
			"This may lead to unsafe or destructive operations. Proceed with extreme caution."}, nil
	}
	var p problems
	p.checkCluster(db)
	if old.Name != "" {
		p.checkChanges(db, withDefaults(old))
	}
	return warningsAbout(db.Spec), p.refusal(clusterKind, db.Name)
}

// refusal returns the error for the problems, or nil if there are none.
func (p *problems) refusal(kind schema.GroupVersionKind, name string) error {
	if len(p.ErrorList) == 0 {
		return nil
	}
	return apierrors.NewInvalid(kind.GroupKind(), name, p.ErrorList)
}

// warningsAbout follows getAdmissionWarnings.
func warningsAbout(spec clusterSpec) (warnings []string) {
	warnIf := func(applies bool, text string) {
		if applies {
			warnings = append(warnings, text)
		}
	}
	warnIf(spec.NodeMaintenanceWindow != nil,
		"Consider using `.spec.enablePDB` instead of the node maintenance window feature")
	var stores []string
	if spec.Backup != nil && spec.Backup.Store != nil {
		stores = append(stores, "spec.backup.barmanObjectStore")
	}
	for i, external := range spec.ExternalClusters {
		if external.Store != nil {
			stores = append(stores, fmt.Sprintf("spec.externalClusters.%d.barmanObjectStore", i))
		}
	}
	warnIf(len(stores) > 0, "Native support for Barman Cloud backups and recovery is deprecated and will be "+
		"completely removed in CloudNativePG 1.31.0. Found usage in: "+strings.Join(stores, ", ")+". "+
		"Please migrate existing clusters to the new Barman Cloud Plugin to ensure a smooth transition.")
	const both = "spec.storage.%s and spec.storage.pvcTemplate.%s are both specified, " +
		"spec.storage.%[1]s value will be used."
	template := spec.Storage.Template
	warnIf(spec.Storage.StorageClass != nil && template.StorageClassName != nil,
		fmt.Sprintf(both, "storageClass", "storageClassName"))
	warnIf(spec.Storage.Size != "" && !template.Resources.Requests.Storage().IsZero(),
		fmt.Sprintf(both, "size", "resources.requests.storage"))
	warnings = append(warnings, parameterWarnings(spec.PostgreSQL.Parameters)...)
	warnIf(spec.Monitoring.EnablePodMonitor, "spec.monitoring.enablePodMonitor is deprecated and will be removed "+
		"in a future release. Please migrate to manually managing your PodMonitor resources. Set this field to "+
		"false and create a PodMonitor resource for your cluster as described in the documentation.")
	return warnings
}

func validateBackup(b, _ *backup) (warnings []string, err error) {
	var p problems
	p.checkMethod(b.Spec, "backup method")
	p.invalidIf(b.Spec.Method == "plugin" && b.Spec.Plugin == nil, specPath.Child("pluginConfiguration"), nil,
		"cannot be empty when the backup method is plugin")
	return nil, p.refusal(b.CustomKind(), b.Name)
}

func validateSchedule(s, _ *scheduledBackup) (warnings []string, err error) {
	var p problems
	text := s.Spec.Schedule
	if _, err := parseSchedule(text); err != nil {
		p.invalidIf(true, specPath.Child("schedule"), text, err.Error())
	} else if len(strings.Fields(text)) != 6 {
		warnings = []string{
			"Schedule parameter may not have the right number of arguments (usually six arguments are needed)",
		}
	}
	p.checkMethod(s.Spec.backupSpec, "method")
	return warnings, p.refusal(s.CustomKind(), s.Name)
}

// checkMethod checks a Backup or a ScheduledBackup. Their messages have different words for the method.
func (p *problems) checkMethod(spec backupSpec, method string) {
	p.invalidIf(spec.Method == "volumeSnapshot", specPath.Child("method"), spec.Method,
		"Cannot use volumeSnapshot backup method due to missing VolumeSnapshot CRD. If you installed the CRD after "+
			"having started the operator, please restart it to enable VolumeSnapshot support")
	p.invalidIf(spec.Method == "barmanObjectStore" && spec.Online != nil, specPath.Child("online"), spec.Online,
		"Online parameter can be specified only if the "+method+" is volumeSnapshot")
}
