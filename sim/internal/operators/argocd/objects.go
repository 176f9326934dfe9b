package argocd

import (
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// lastApplied returns the manifest that was last applied to an object, or nil.
// Argo CD keeps it in the same annotation as kubectl apply does.
func lastApplied(stored *object.Object) []byte {
	text := object.As[metav1.PartialObjectMetadata](stored).Annotations[corev1.LastAppliedConfigAnnotation]
	if !json.Valid([]byte(text)) {
		return nil
	}
	return []byte(text)
}

// differs reports whether an object lacks something that Git has, or still has a field that Git no longer has.
func differs(stored *object.Object, wanted *unstructured.Unstructured) bool {
	var before any
	_ = json.Unmarshal(lastApplied(stored), &before) // Without a record, no field counts as removed.
	return kit.Drifted(stored, wanted) || hasRemovedFields(before, wanted.Object)
}

func hasRemovedFields(before, now any) bool {
	switch before := before.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range before {
			if value != nil && fields[name] == nil || hasRemovedFields(value, fields[name]) {
				return true
			}
		}
	case []any:
		items, _ := now.([]any)
		return !slices.EqualFunc(before, items, func(a, b any) bool { return !hasRemovedFields(a, b) })
	}
	return false
}

// applyObject creates or updates an object as kubectl apply does.
func applyObject(c *loop.Context, wanted *unstructured.Unstructured) (kit.OperationResult, error) {
	stored := c.Stored(wanted)
	if stored != nil && (stored.Deleting || !differs(stored, wanted)) {
		return kit.OperationResultNone, nil
	}
	manifest, _ := json.Marshal(wanted) // It was decoded from YAML, so it can be encoded.
	recorded := wanted.DeepCopy()
	record := labels.Set{corev1.LastAppliedConfigAnnotation: string(manifest)}
	recorded.SetAnnotations(labels.Merge(wanted.GetAnnotations(), record))
	if stored == nil {
		return kit.OperationResultCreated, c.Create(recorded)
	}
	modified, _ := json.Marshal(recorded)
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(lastApplied(stored), modified, stored.JSON)
	if err != nil {
		return kit.OperationResultNone, err
	}
	return kit.OperationResultUpdated, c.Merge(wanted, json.RawMessage(patch))
}

// healthOrder goes from best to worst. An Application has the health of its worst object.
var healthOrder = []string{"Healthy", "Progressing", "Degraded"}

func healthOf(o *object.Object) string {
	switch o.Resource {
	case object.ResourceOf[corev1.Service]():
		service := object.As[corev1.Service](o)
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
			return "Progressing"
		}
	case object.ResourceOf[appsv1.Deployment]():
		d := object.As[appsv1.Deployment](o)
		for _, c := range d.Status.Conditions {
			if c.Reason == "ProgressDeadlineExceeded" {
				return "Degraded"
			}
		}
		if !kit.RolledOut(d) {
			return "Progressing"
		}
	}
	return "Healthy"
}
