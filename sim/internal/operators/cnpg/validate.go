package cnpg

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	maxNameLength = 50
	// oldestMajor is the oldest PostgreSQL that the operator runs, and oldestUpgrade the oldest that it upgrades to.
	oldestMajor   = 13
	oldestUpgrade = 16
)

var specPath = field.NewPath("spec")

// problems collects the reasons for the webhook to refuse an object.
type problems struct{ field.ErrorList }

func (p *problems) addIf(wrong bool, err *field.Error) {
	if wrong {
		p.ErrorList = append(p.ErrorList, err)
	}
}

func (p *problems) invalidIf(wrong bool, path *field.Path, value any, message string) {
	p.addIf(wrong, field.Invalid(path, value, message))
}

// checkCluster makes the everyday checks of ClusterCustomValidator.validate, in the same order.
func (p *problems) checkCluster(db *cluster) {
	spec := db.Spec
	methods := countTrue(spec.Bootstrap.InitDB != initDB{}, spec.Bootstrap.Recovery != nil, spec.Bootstrap.Clone != nil)
	p.addIf(methods > 1,
		field.Forbidden(specPath.Child("bootstrap"), "Only one bootstrap method can be specified at a time"))
	p.checkImage(db)
	p.checkInstances(spec)
	p.checkSize(specPath.Child("storage", "size"), spec.Storage)
	if spec.WALStorage != nil {
		p.checkSize(specPath.Child("walStorage", "size"), *spec.WALStorage)
	}
	namePath := field.NewPath("metadata", "name")
	p.invalidIf(len(validation.IsDNS1035Label(db.Name)) > 0, namePath, db.Name,
		"cluster name must be a valid DNS label")
	p.invalidIf(len(db.Name) > maxNameLength, namePath, db.Name,
		fmt.Sprintf("the maximum length of a cluster name is %d characters", maxNameLength))
	p.checkSources(db)
	p.checkAffinity(spec.Affinity)
	if spec.Backup != nil && spec.Backup.Store != nil {
		p.checkCredentials(spec.Backup.Store)
	}
	p.checkSynchronous(spec)
	if major := majorOf(spec.ImageName); major != 0 {
		p.invalidIf(major < oldestMajor, specPath.Child("imageName"), spec.ImageName,
			fmt.Sprintf("Unsupported PostgreSQL version. Versions %d or newer are supported", oldestMajor))
		p.checkParameters(db)
	}
	for i, variable := range spec.Env {
		p.invalidIf(reservedVariable.MatchString(variable.Name),
			specPath.Child("postgresql", "env").Index(i).Child("name"), variable.Name,
			"the usage of this environment variable is reserved for the operator")
	}
	p.checkResources(spec)
	value, set := db.Annotations[hibernation]
	p.invalidIf(set && value != "on" && value != "off", field.NewPath("metadata", "annotations", hibernation), value,
		`Annotation value for hibernation should be "on" or "off"`)
}

var reservedVariable = regexp.MustCompile(`(?i)^(CNPG_.*|PG.*|POD_NAME|NAMESPACE|CLUSTER_NAME)$`)

func (p *problems) checkImage(db *cluster) {
	image, path := db.Spec.ImageName, specPath.Child("imageName")
	switch tag := tagOf(image); {
	case image == "":
		// The mutating webhook has not run.
	case tag == "" && strings.Contains(image, "@"):
		p.invalidIf(true, path, image, "Can't use just the image sha as we can't detect upgrades")
	case tag == "" || tag == "latest":
		p.invalidIf(true, path, image, "Can't use 'latest' as image tag as we can't detect upgrades")
	default:
		p.invalidIf(majorOf(image) == 0, path, image, "invalid version tag")
	}
	policies := []corev1.PullPolicy{"", corev1.PullAlways, corev1.PullNever, corev1.PullIfNotPresent}
	policy := db.Spec.ImagePullPolicy
	p.invalidIf(!slices.Contains(policies, policy), specPath.Child("imagePullPolicy"), policy,
		"invalid imagePullPolicy, if defined must be one of 'Always', 'Never' or 'IfNotPresent'")
}

func (p *problems) checkInstances(spec clusterSpec) {
	p.invalidIf(spec.PrimaryUpdateStrategy == "supervised" && spec.Instances == 1,
		specPath.Child("primaryUpdateStrategy"), spec.PrimaryUpdateStrategy,
		"supervised update strategy is not allowed for clusters with a single instance")
	p.invalidIf(spec.MinSyncReplicas > spec.MaxSyncReplicas, specPath.Child("minSyncReplicas"), spec.MinSyncReplicas,
		"minSyncReplicas cannot be greater than maxSyncReplicas")
	p.invalidIf(spec.MaxSyncReplicas >= spec.Instances, specPath.Child("maxSyncReplicas"), spec.MaxSyncReplicas,
		"maxSyncReplicas must be lower than the number of instances")
}

func (p *problems) checkSynchronous(spec clusterSpec) {
	settings, path := spec.PostgreSQL.Synchronous, specPath.Child("postgresql", "synchronous")
	if settings == nil {
		return
	}
	p.invalidIf(spec.MinSyncReplicas > 0 || spec.MaxSyncReplicas > 0, path, settings,
		"Can't have both legacy synchronous replica configuration and new one")
	p.invalidIf(settings.Number >= spec.Instances+len(settings.Before)+len(settings.After), path, settings,
		"Invalid synchronous configuration: the number of synchronous replicas must be less than the total number "+
			"of instances and the provided standby names.")
}

func (p *problems) checkSize(path *field.Path, s storage) {
	message := "Size value isn't valid"
	if s.Size == "" {
		message = "Size not configured. Please add it, or a storage request in the pvcTemplate."
	}
	p.invalidIf(s.size() == nil, path, s.Size, message)
}

// checkSources checks the external clusters, and the bootstrap methods that name one of them.
func (p *problems) checkSources(db *cluster) {
	bootstrap := specPath.Child("bootstrap")
	if clone := db.Spec.Bootstrap.Clone; clone != nil {
		p.invalidIf(db.external(clone.Source) == nil, bootstrap.Child("pg_basebackup", "source"), clone.Source,
			"External cluster "+clone.Source+" not found")
	}
	if recovery := db.Spec.Bootstrap.Recovery; recovery != nil && recovery.Source != "" {
		path, name := bootstrap.Child("recovery", "source"), recovery.Source
		source := db.external(name)
		p.invalidIf(source == nil, path, name, "External cluster "+name+" not found")
		p.invalidIf(source == nil || !source.reachable(), path, name, "External cluster "+name+
			" cannot be used for recovery: missing connection parameters, Barman, or CNPG-i configuration")
	}
	for i, source := range db.Spec.ExternalClusters {
		p.addIf(!source.reachable(), field.Required(specPath.Child("externalClusters").Index(i),
			"one of connectionParameters, plugin and barmanObjectStore is required"))
	}
}

func (p *problems) checkAffinity(a affinity) {
	for i, toleration := range a.Tolerations {
		path := specPath.Child("affinity", "toleration").Index(i) // The real path lacks the s too.
		operator, effect := toleration.Operator, toleration.Effect
		exists := operator == corev1.TolerationOpExists
		p.invalidIf(toleration.Key == "" && !exists, path.Child("operator"), operator,
			"operator must be Exists when `key` is empty, which means \"match all values and all keys\"")
		p.invalidIf(toleration.TolerationSeconds != nil && effect != corev1.TaintEffectNoExecute,
			path.Child("effect"), effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
		p.invalidIf(exists && toleration.Value != "", path.Child("operator"), toleration,
			"value must be empty when `operator` is 'Exists'")
		operators := []corev1.TolerationOperator{corev1.TolerationOpEqual, corev1.TolerationOpExists}
		p.addIf(operator != "" && !slices.Contains(operators, operator),
			field.NotSupported(path.Child("operator"), operator, operators))
		effects := []corev1.TaintEffect{
			corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute,
		}
		p.addIf(effect != "" && !slices.Contains(effects, effect),
			field.NotSupported(path.Child("effect"), effect, effects))
	}
	p.invalidIf(!slices.Contains([]string{"", "preferred", "required"}, a.PodAntiAffinityType),
		specPath.Child("affinity", "podAntiAffinityType"), a.PodAntiAffinityType,
		"pod anti-affinity type must be 'preferred' (default if empty) or 'required'")
}

func (p *problems) checkCredentials(store *objectStore) {
	const rule = " credentials. One and only one of azureCredentials, s3Credentials and googleCredentials are required"
	path := specPath.Child("backup", "barmanObjectStore")
	given := countTrue(store.S3Credentials != nil, store.AzureCredentials != nil, store.GoogleCredentials != nil)
	p.invalidIf(given == 0, path, store, "missing"+rule)
	p.invalidIf(given > 1, path, store, "too many"+rule)
}

func (p *problems) checkResources(spec clusterSpec) {
	path := specPath.Child("resources", "requests")
	for _, r := range []struct {
		name         corev1.ResourceName
		field, title string
	}{
		{corev1.ResourceCPU, "cpu", "CPU"},
		{corev1.ResourceMemory, "memory", "Memory"},
		{corev1.ResourceEphemeralStorage, "storage", "Ephemeral storage"},
	} {
		request, limit := spec.Resources.Requests[r.name], spec.Resources.Limits[r.name]
		p.invalidIf(!limit.IsZero() && request.Cmp(limit) > 0, path.Child(r.field), request.String(),
			r.title+" request is greater than the limit")
	}
	memory := spec.Resources.Requests.Memory()
	buffers := parseSize(spec.PostgreSQL.Parameters["shared_buffers"])
	p.invalidIf(buffers != nil && !memory.IsZero() && buffers.Cmp(*memory) > 0, path, memory.String(),
		"Memory request is lower than PostgreSQL `shared_buffers` value")
}

// checkChanges compares a Cluster with its earlier version. It follows validateClusterChanges.
func (p *problems) checkChanges(db, old *cluster) {
	if from, to := old.Status.Data.MajorVersion, majorOf(db.Spec.ImageName); from != 0 && to != 0 {
		path := specPath.Child("imageName")
		p.invalidIf(to < from, path, strconv.Itoa(to), fmt.Sprintf("can't downgrade from major %d to %d", from, to))
		p.invalidIf(to > from && to < oldestUpgrade, path, strconv.Itoa(to),
			fmt.Sprintf("major upgrades are only supported to version %d or higher", oldestUpgrade))
	}
	p.checkShrinking(specPath.Child("storage"), db.Spec.Storage, old.Spec.Storage)
	if path := specPath.Child("walStorage"); old.Spec.WALStorage != nil && db.Spec.WALStorage == nil {
		p.invalidIf(true, path, nil, "walStorage cannot be disabled once configured")
	} else if old.Spec.WALStorage != nil {
		p.checkShrinking(path, *db.Spec.WALStorage, *old.Spec.WALStorage)
	}
	p.invalidIf(db.Spec.PostgresGID != old.Spec.PostgresGID, specPath.Child("postgresGID"), db.Spec.PostgresGID,
		"GID is an immutable field in the spec")
	p.invalidIf(db.Spec.PostgresUID != old.Spec.PostgresUID, specPath.Child("postgresUID"), db.Spec.PostgresUID,
		"UID is an immutable field in the spec")
	level, oldLevel := db.Spec.PostgreSQL.Parameters["wal_level"], old.Spec.PostgreSQL.Parameters["wal_level"]
	p.invalidIf(level == "minimal" && oldLevel != level, parametersPath.Child("wal_level"), level,
		"Change of `wal_level` to `minimal` not allowed on an existing cluster (from "+oldLevel+")")
}

func (p *problems) checkShrinking(path *field.Path, next, old storage) {
	if size, oldSize := next.size(), old.size(); size != nil && oldSize != nil {
		p.invalidIf(size.Cmp(*oldSize) < 0, path, size.String(),
			fmt.Sprintf("can't shrink existing storage from %v to %v", oldSize, size))
	}
}

func countTrue(tests ...bool) (n int) {
	for _, holds := range tests {
		if holds {
			n++
		}
	}
	return n
}
