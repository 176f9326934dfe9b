package cnpg

import (
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/sim/internal/loop"
)

// ownedBy returns the metadata of an object that the Cluster owns.
func ownedBy(db *cluster, name string, extra labels.Set) metav1.ObjectMeta {
	inherited := db.Spec.InheritedMetadata
	own := labels.Merge(extra, labels.Set{labelCluster: db.Name, "app.kubernetes.io/managed-by": "cloudnative-pg"})
	return metav1.ObjectMeta{
		Namespace:       db.Namespace,
		Name:            name,
		OwnerReferences: loop.ControlledBy(db),
		Labels:          labels.Merge(inherited.Labels, own),
		Annotations:     maps.Clone(inherited.Annotations),
	}
}

func jobFor(db *cluster, i *instance, role string, args ...string) *batchv1.Job {
	meta := ownedBy(db, i.name+"-"+role, labels.Set{labelInstance: i.name, labelJobRole: role})
	container := corev1.Container{Name: role, Command: []string{managerBinary, "instance", role}, Args: args}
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
