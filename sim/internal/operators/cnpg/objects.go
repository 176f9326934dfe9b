package cnpg

import (
	"cmp"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"oplab/sim/internal/loop"
)

const (
	postgresPort = 5432
	statusPort   = 8000
)

// ownedBy returns the metadata of an object that the Cluster owns.
func ownedBy(db *cluster, name string, extra labels.Set) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: db.Namespace, Name: name, OwnerReferences: loop.ControlledBy(db),
		Labels: labels.Merge(extra, labels.Set{
			labelCluster:                   db.Name,
			"app.kubernetes.io/managed-by": "cloudnative-pg",
		}),
	}
}

func claimFor(db *cluster, i *instance) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: ownedBy(db, i.name, labels.Set{labelInstance: i.name, "cnpg.io/pvcRole": "PG_DATA"}),
		Spec:       *db.Spec.Storage.Template.DeepCopy(),
	}
	claim.Spec.StorageClassName = cmp.Or(db.Spec.Storage.StorageClass, claim.Spec.StorageClassName)
	if len(claim.Spec.AccessModes) == 0 {
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	claim.Annotations = map[string]string{annotationSerial: strconv.Itoa(i.serial), annotationPVC: "initializing"}
	// With no usable size, the API server refuses the claim and says why.
	if size, err := resource.ParseQuantity(db.Spec.Storage.Size); err == nil {
		claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: size}
	}
	return claim
}

func jobFor(db *cluster, i *instance, role string, args ...string) *batchv1.Job {
	meta := ownedBy(db, i.name+"-"+role, labels.Set{labelInstance: i.name, labelJobRole: role})
	container := corev1.Container{Name: role, Command: []string{"/controller/manager", "instance", role}, Args: args}
	spec := podSpec(db, i, container)
	spec.RestartPolicy = corev1.RestartPolicyNever
	return &batchv1.Job{
		ObjectMeta: meta,
		Spec: batchv1.JobSpec{
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels}, Spec: spec},
		},
	}
}

func hasFailed(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobFailed
	})
}

func podFor(db *cluster, i *instance) *corev1.Pod {
	probe := func(path string) *corev1.Probe {
		return &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{
				Path:   path,
				Port:   intstr.FromInt32(statusPort),
				Scheme: corev1.URISchemeHTTPS,
			},
		}}
	}
	pod := &corev1.Pod{
		ObjectMeta: ownedBy(db, i.name, labels.Set{
			labelInstance:                 i.name,
			labelPodRole:                  "instance",
			"app.kubernetes.io/name":      "postgresql",
			"app.kubernetes.io/instance":  db.Name,
			"app.kubernetes.io/component": "database",
		}),
		Spec: podSpec(db, i, corev1.Container{
			Name: "postgres", Command: []string{"/controller/manager", "instance", "run"},
			Ports: []corev1.ContainerPort{
				{Name: "postgresql", ContainerPort: postgresPort},
				{Name: "metrics", ContainerPort: 9187},
				{Name: "status", ContainerPort: statusPort},
			},
			StartupProbe: probe("/startupz"), LivenessProbe: probe("/healthz"), ReadinessProbe: probe("/readyz"),
		}),
	}
	pod.Annotations = map[string]string{annotationSerial: strconv.Itoa(i.serial)}
	if at, asked := db.Annotations[annotationRestart]; asked {
		pod.Annotations[annotationRestart] = at
	}
	pod.Spec.TerminationGracePeriodSeconds = &db.Spec.StopDelay
	return pod
}

// podSpec returns a pod that runs a container on an instance's volume. The pod avoids the other instances' nodes.
func podSpec(db *cluster, i *instance, main corev1.Container) corev1.PodSpec {
	mounts := []corev1.VolumeMount{
		{Name: "pgdata", MountPath: "/var/lib/postgresql/data"},
		{Name: "scratch-data", MountPath: "/controller"},
	}
	main.Image = db.Spec.ImageName
	main.VolumeMounts = mounts

	apart := corev1.PodAffinityTerm{
		TopologyKey:   corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: labels.Set{labelCluster: db.Name, labelPodRole: "instance"}},
	}
	avoid := &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: apart},
		},
	}
	if db.Spec.Affinity.PodAntiAffinityType == "required" {
		avoid = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{apart}}
	}
	return corev1.PodSpec{
		ServiceAccountName: db.Name, Affinity: &corev1.Affinity{PodAntiAffinity: avoid},
		InitContainers: []corev1.Container{{
			Name: "bootstrap-controller", Image: operatorRepository + ":" + operatorVersion,
			Command: []string{"/manager", "bootstrap", "/controller/manager"}, VolumeMounts: mounts,
		}},
		Containers: []corev1.Container{main},
		Volumes: []corev1.Volume{
			{Name: "pgdata", VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: i.name},
			}},
			{Name: "scratch-data"},
		},
	}
}
