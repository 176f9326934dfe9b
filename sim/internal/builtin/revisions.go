package builtin

import (
	"cmp"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// templatePatch is what a ControllerRevision holds: the patch that `kubectl rollout undo` applies.
type templatePatch struct {
	Spec struct {
		Template struct {
			Patch                  string `json:"$patch"`
			corev1.PodTemplateSpec `json:",inline"`
		} `json:"template"`
	} `json:"spec"`
}

// recordRevision makes a template the newest ControllerRevision of its owner, and returns the template's hash.
func recordRevision(
	c *loop.Context,
	owner metav1.Object,
	template *corev1.PodTemplateSpec,
	hashLabel string,
	limit int32,
) (string, error) {
	hash := templateHash(template)
	name := owner.GetName() + "-" + hash
	history := object.Owned[appsv1.ControllerRevision](c, owner.GetUID())
	slices.SortFunc(history, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	next := int64(1)
	if n := len(history); n > 0 {
		if history[n-1].Name == name {
			return hash, nil
		}
		next = history[n-1].Revision + 1
	}
	older := filter(history, func(r *appsv1.ControllerRevision) bool { return r.Name != name })
	for _, expired := range older[:max(0, len(older)-max(1, int(limit)))] {
		if err := c.Delete(expired); err != nil {
			return "", err
		}
	}

	if earlier := object.Get[appsv1.ControllerRevision](c, owner.GetNamespace(), name); earlier != nil {
		// This is a rollback, so the earlier revision becomes the newest.
		updated := earlier.DeepCopy()
		updated.Revision = next
		updated.OwnerReferences = loop.ControlledBy(owner)
		return hash, c.Update(updated)
	}
	data, err := encodeTemplate(template)
	if err != nil {
		return "", err
	}
	return hash, c.Create(&appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: owner.GetNamespace(), Name: name, OwnerReferences: loop.ControlledBy(owner),
			Labels: labels.Merge(template.Labels, labels.Set{hashLabel: hash}), Annotations: owner.GetAnnotations(),
		},
		Revision: next, Data: runtime.RawExtension{Raw: data},
	})
}

// encodeTemplate returns a revision's data. Its keys are sorted, as in upstream's getPatch, because kubectl compares
// these bytes with its own to see whether a rollback would change anything.
func encodeTemplate(template *corev1.PodTemplateSpec) ([]byte, error) {
	var patch templatePatch
	patch.Spec.Template.Patch = "replace"
	patch.Spec.Template.PodTemplateSpec = *template
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&patch)
	if err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// templateOf returns the template of a revision, or nil if the revision is gone.
func templateOf(cluster object.Reader, namespace, name string) *corev1.PodTemplateSpec {
	var patch templatePatch
	revision := object.Get[appsv1.ControllerRevision](cluster, namespace, name)
	if revision == nil || json.Unmarshal(revision.Data.Raw, &patch) != nil {
		return nil
	}
	return &patch.Spec.Template.PodTemplateSpec
}
