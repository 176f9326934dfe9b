package cnpg

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	postgresPort = 5432
	statusPort   = 8000
	// postgresID is the user and the group that PostgreSQL runs as, unless the Cluster names others.
	postgresID         = 26
	probePeriodSeconds = 10
)

// podSettings holds the optional fields of a Cluster's spec that are passed on to its pods.
type podSettings struct {
	Resources         corev1.ResourceRequirements       `json:"resources,omitzero"`
	Env               []corev1.EnvVar                   `json:"env,omitempty"`
	EnvFrom           []corev1.EnvFromSource            `json:"envFrom,omitempty"`
	Affinity          affinity                          `json:"affinity,omitzero"`
	Spread            []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	SchedulerName     string                            `json:"schedulerName,omitempty"`
	PriorityClassName string                            `json:"priorityClassName,omitempty"`
	ImagePullPolicy   corev1.PullPolicy                 `json:"imagePullPolicy,omitempty"`
}

func podFor(db *cluster, i *instance) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: ownedBy(db, i.name, podLabels(db, i)), Spec: instanceSpec(db, i)}
	// The API server and its webhooks add to a pod's spec, so the operator records the spec that it asked for.
	asked, _ := json.Marshal(pod.Spec) // Every API type has a JSON form.
	pod.Annotations = labels.Merge(pod.Annotations, labels.Set{
		annotationSerial:  strconv.Itoa(i.serial),
		annotationPodSpec: string(asked),
	})
	if at, requested := db.Annotations[annotationRestart]; requested {
		pod.Annotations[annotationRestart] = at
	}
	if parameters := startupParameters(db); parameters != "" {
		pod.Annotations[annotationStartedWith] = parameters
	}
	return pod
}

func podLabels(db *cluster, i *instance) labels.Set {
	return labels.Set{
		labelInstance:                 i.name,
		labelPodRole:                  "instance",
		"app.kubernetes.io/name":      "postgresql",
		"app.kubernetes.io/instance":  db.Name,
		"app.kubernetes.io/component": "database",
	}
}

// instanceSpec returns the spec of a pod that runs PostgreSQL.
func instanceSpec(db *cluster, i *instance) corev1.PodSpec {
	probe := func(path string) *corev1.Probe {
		get := &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(statusPort), Scheme: corev1.URISchemeHTTPS}
		return &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: get}}
	}
	postgres := corev1.Container{
		Name:    "postgres",
		Command: []string{managerBinary, "instance", "run"},
		Ports: []corev1.ContainerPort{
			{Name: "postgresql", ContainerPort: postgresPort},
			{Name: "metrics", ContainerPort: 9187},
			{Name: "status", ContainerPort: statusPort},
		},
		StartupProbe:   probe("/startupz"),
		LivenessProbe:  probe("/healthz"),
		ReadinessProbe: probe("/readyz"),
	}
	postgres.StartupProbe.FailureThreshold = max(1, (db.Spec.StartDelay-1)/probePeriodSeconds+1)
	spec := podSpec(db, i, postgres)
	spec.TerminationGracePeriodSeconds = &db.Spec.StopDelay
	return spec
}

// podSpec returns a pod that runs a container on an instance's volume. It follows createClusterPodSpec.
func podSpec(db *cluster, i *instance, main corev1.Container) corev1.PodSpec {
	settings := db.Spec.podSettings
	main.Image = db.Spec.ImageName
	main.EnvFrom = settings.EnvFrom
	main.Env = slices.Concat([]corev1.EnvVar{
		{Name: "PGDATA", Value: "/var/lib/postgresql/data/pgdata"},
		{Name: "POD_NAME", Value: i.name},
		{Name: "NAMESPACE", Value: db.Namespace},
		{Name: "CLUSTER_NAME", Value: db.Name},
	}, settings.Env)
	bootstrap := corev1.Container{
		Name:    "bootstrap-controller",
		Image:   operatorRepository + ":" + operatorVersion,
		Command: []string{"/manager", "bootstrap", managerBinary},
	}
	groupID := cmp.Or(db.Spec.PostgresGID, postgresID)
	return corev1.PodSpec{
		ServiceAccountName:        db.Name,
		InitContainers:            []corev1.Container{withCommonSettings(db, bootstrap)},
		Containers:                []corev1.Container{withCommonSettings(db, main)},
		Affinity:                  settings.Affinity.forPods(db.Name),
		NodeSelector:              settings.Affinity.NodeSelector,
		Tolerations:               settings.Affinity.Tolerations,
		TopologySpreadConstraints: settings.Spread,
		SchedulerName:             settings.SchedulerName,
		PriorityClassName:         settings.PriorityClassName,
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			RunAsUser:      new(cmp.Or(db.Spec.PostgresUID, postgresID)),
			RunAsGroup:     &groupID,
			FSGroup:        &groupID,
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Volumes: []corev1.Volume{
			{Name: "pgdata", VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: i.name},
			}},
			{Name: "scratch-data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		},
	}
}

// withCommonSettings adds what all containers of a Cluster have in common.
func withCommonSettings(db *cluster, container corev1.Container) corev1.Container {
	container.Command = append(container.Command, "--log-level="+cmp.Or(db.Spec.LogLevel, "info"))
	container.ImagePullPolicy = db.Spec.ImagePullPolicy
	container.Resources = db.Spec.Resources
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: "pgdata", MountPath: "/var/lib/postgresql/data"},
		{Name: "scratch-data", MountPath: "/controller"},
	}
	container.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	return container
}

// specDifference names the first way in which an instance's pod was asked for differently than it would be now.
// It returns "" if there is none. It follows ComparePodSpecs.
func specDifference(db *cluster, i *instance) string {
	var have corev1.PodSpec
	if json.Unmarshal([]byte(i.pod.Annotations[annotationPodSpec]), &have) != nil || len(have.Containers) == 0 {
		// A pod without a usable record counts as a pod that has none of the optional settings.
		plain := db.draft()
		plain.Spec.podSettings = podSettings{}
		plain.Spec.Affinity.PodAntiAffinityType = db.Spec.Affinity.PodAntiAffinityType
		have = instanceSpec(plain, i)
	}
	want := instanceSpec(db, i)
	old, next := have.Containers[0], want.Containers[0]
	inContainer := fmt.Sprintf("containers: container %s differs in ", next.Name)
	for _, part := range []struct {
		name       string
		have, want any
	}{
		{inContainer + "resources", old.Resources, next.Resources},
		{inContainer + "environment", old.Env, next.Env},
		{inContainer + "environment", old.EnvFrom, next.EnvFrom},
		{inContainer + "command", old.Command, next.Command},
		{inContainer + "startup-probe", old.StartupProbe, next.StartupProbe},
		{"affinity", have.Affinity, want.Affinity},
		{"tolerations", have.Tolerations, want.Tolerations},
		{"node-selector", have.NodeSelector, want.NodeSelector},
		{"topology-spread-constraints", have.TopologySpreadConstraints, want.TopologySpreadConstraints},
		{"scheduler-name", have.SchedulerName, want.SchedulerName},
		{"termination-grace-period", have.TerminationGracePeriodSeconds, want.TerminationGracePeriodSeconds},
	} {
		if !equality.Semantic.DeepEqual(part.have, part.want) {
			return part.name
		}
	}
	return ""
}

// affinity says where the instances may run.
type affinity struct {
	EnablePodAntiAffinity *bool                `json:"enablePodAntiAffinity,omitempty"`
	PodAntiAffinityType   string               `json:"podAntiAffinityType,omitempty"`
	TopologyKey           string               `json:"topologyKey,omitempty"`
	NodeAffinity          *corev1.NodeAffinity `json:"nodeAffinity,omitempty"`
	NodeSelector          map[string]string    `json:"nodeSelector,omitempty"`
	Tolerations           []corev1.Toleration  `json:"tolerations,omitempty"`
}

func (a affinity) keepsApart() bool {
	return a.EnablePodAntiAffinity == nil || *a.EnablePodAntiAffinity
}

// forPods returns the affinity of a Cluster's pods. By default, each pod avoids the other instances' nodes.
func (a affinity) forPods(clusterName string) *corev1.Affinity {
	result := &corev1.Affinity{NodeAffinity: a.NodeAffinity}
	if !a.keepsApart() {
		return result
	}
	instances := labels.Set{labelCluster: clusterName, labelPodRole: "instance"}
	apart := corev1.PodAffinityTerm{
		TopologyKey:   cmp.Or(a.TopologyKey, corev1.LabelHostname),
		LabelSelector: &metav1.LabelSelector{MatchLabels: instances},
	}
	avoid := &corev1.PodAntiAffinity{}
	if a.PodAntiAffinityType == "required" {
		avoid.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{apart}
	} else {
		preference := corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: apart}
		avoid.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.WeightedPodAffinityTerm{preference}
	}
	result.PodAntiAffinity = avoid
	return result
}
