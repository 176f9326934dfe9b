package cnpg

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const maxNameLength = 50

// withDefaults returns a copy with the defaults that a CRD's schema cannot express.
func withDefaults(db *cluster) *cluster {
	next := db.draft()
	spec := &next.Spec
	initdb := &next.Spec.Bootstrap.InitDB
	spec.ImageName = cmp.Or(spec.ImageName, defaultImage)
	spec.Affinity.PodAntiAffinityType = cmp.Or(spec.Affinity.PodAntiAffinityType, "preferred")
	if spec.Bootstrap.Recovery == nil && spec.Bootstrap.BaseBackup == nil {
		initdb.Database = cmp.Or(initdb.Database, "app")
		initdb.Owner = cmp.Or(initdb.Owner, initdb.Database)
		initdb.Encoding = cmp.Or(initdb.Encoding, "UTF8")
		initdb.LocaleCollate = cmp.Or(initdb.LocaleCollate, "C")
		initdb.LocaleCType = cmp.Or(initdb.LocaleCType, "C")
	}
	spec.PostgreSQL.Parameters = labels.Merge(defaultParameters, spec.PostgreSQL.Parameters)
	return next
}

var defaultParameters = map[string]string{"wal_level": "logical", "wal_keep_size": "512MB", "archive_timeout": "5min"}

// fixedParameters are some of the PostgreSQL parameters that only the operator may set.
var fixedParameters = strings.Fields(`archive_command config_file data_directory hba_file hot_standby listen_addresses
	port primary_conninfo restore_command ssl ssl_cert_file ssl_key_file synchronous_standby_names
	unix_socket_directories`)

func setDefaults(db *cluster, _ *admissionv1.AdmissionRequest) { *db = *withDefaults(db) }

// validate makes the checks that a CRD's schema cannot. It parses values, and compares them with the old values.
func validate(db, old *cluster) (warnings []string, err error) {
	var errs field.ErrorList
	check := func(path *field.Path, value any, problem string) {
		if problem != "" {
			errs = append(errs, field.Invalid(path, value, problem))
		}
	}
	spec := field.NewPath("spec")
	size := db.Spec.Storage.size()
	check(field.NewPath("metadata", "name"), db.Name, nameProblem(db.Name))
	check(spec.Child("storage", "size"), size, sizeProblem(size))
	check(spec.Child("storage"), size, shrinkProblem(size, old.Spec.Storage.size()))
	check(spec.Child("imageName"), db.Spec.ImageName, imageProblem(db.Spec.ImageName, old.Spec.ImageName))
	if strategy := db.Spec.PrimaryUpdateStrategy; strategy == "supervised" && db.Spec.Instances == 1 {
		check(spec.Child("primaryUpdateStrategy"), strategy,
			"supervised update strategy is not allowed for clusters with a single instance")
	}
	if db.Spec.MaxSyncReplicas >= db.Spec.Instances {
		check(spec.Child("maxSyncReplicas"), db.Spec.MaxSyncReplicas,
			"maxSyncReplicas must be lower than the number of instances")
	}
	for _, name := range fixedParameters {
		if value, set := db.Spec.PostgreSQL.Parameters[name]; set {
			check(spec.Child("postgresql", "parameters", name), value, "Can't set fixed configuration parameter")
		}
	}
	from := db.Spec.Bootstrap
	copiesData := from.Recovery != nil || from.BaseBackup != nil
	switch {
	case from.Recovery != nil && from.BaseBackup != nil, from.InitDB != initDB{} && copiesData:
		errs = append(errs,
			field.Forbidden(spec.Child("bootstrap"), "Only one bootstrap method can be specified at a time"))
	case from.BaseBackup != nil:
		errs = append(errs,
			field.Forbidden(spec.Child("bootstrap", "pg_basebackup"), "cloning a running server is not simulated"))
	case from.Recovery != nil && from.Recovery.Source != "" && db.externalFolder() == "":
		check(spec.Child("bootstrap", "recovery", "source"), from.Recovery.Source,
			"External cluster "+from.Recovery.Source+" not found")
	}
	if db.Spec.Backup != nil && db.Spec.Backup.Store != nil {
		warnings = []string{
			"Native support for Barman Cloud backups and recovery is deprecated and will be completely removed in " +
				"CloudNativePG 1.31.0.",
		}
	}
	if len(errs) == 0 && old.Name != "" && !maps.Equal(db.Spec.PostgreSQL.Parameters, old.Spec.PostgreSQL.Parameters) {
		warnings = append(warnings,
			"applying spec.postgresql.parameters is not simulated: the real operator reloads PostgreSQL, and "+
				"restarts it if a parameter needs that")
	}
	if len(errs) > 0 {
		err = apierrors.NewInvalid(clusterKind.GroupKind(), db.Name, errs)
	}
	return warnings, err
}

func nameProblem(name string) string {
	switch {
	case len(validation.IsDNS1035Label(name)) > 0:
		return "cluster name must be a valid DNS label"
	case len(name) > maxNameLength:
		return fmt.Sprintf("the maximum length of a cluster name is %d characters", maxNameLength)
	}
	return ""
}

func sizeProblem(size string) string {
	if size == "" {
		return "Size not configured. Please add it, or a storage request in the pvcTemplate."
	}
	if _, err := resource.ParseQuantity(size); err != nil {
		return "Size value isn't valid"
	}
	return ""
}

func shrinkProblem(size, oldSize string) string {
	next, err := resource.ParseQuantity(size)
	old, oldErr := resource.ParseQuantity(oldSize)
	if err == nil && oldErr == nil && next.Cmp(old) < 0 {
		return fmt.Sprintf("can't shrink existing storage from %s to %s", oldSize, size)
	}
	return ""
}

var majorVersion = regexp.MustCompile(`^[^@]*:(\d+)[^/]*$`)

// majorOf returns zero for an image whose tag does not start with a number.
func majorOf(image string) (n int) {
	if match := majorVersion.FindStringSubmatch(image); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

func imageProblem(image, oldImage string) string {
	switch {
	case image == "":
		return ""
	case strings.HasSuffix(image, ":latest") || !strings.Contains(image, ":"):
		return "Can't use 'latest' as image tag as we can't detect upgrades"
	case majorOf(image) == 0:
		return "invalid version tag"
	case majorOf(image) < majorOf(oldImage):
		return fmt.Sprintf("can't downgrade from major %d to %d", majorOf(oldImage), majorOf(image))
	}
	return ""
}
