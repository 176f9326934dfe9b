package kit

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/loop"
)

// OperationResult says what [CreateOrUpdate] did. It has no meaning when it comes with an error.
type OperationResult string

// These are the possible results.
const (
	OperationResultNone    OperationResult = "unchanged"
	OperationResultCreated OperationResult = "created"
	OperationResultUpdated OperationResult = "updated"
)

// CreateOrUpdate makes an object exist in its desired state. The caller gives obj a namespace and a name, and mutate
// sets the other desired fields. A missing object is created. If one of those fields differs in the stored object,
// they are all sent as a merge patch. An object that has another controller is an error.
//
// Unlike controller-runtime's function, it does not read the stored object into obj before it calls mutate.
// It compares only the fields that mutate sets, so the defaults that the API server adds never cause a write.
func CreateOrUpdate(c *loop.Context, obj metav1.Object, mutate func() error) (OperationResult, error) {
	if err := mutate(); err != nil {
		return OperationResultNone, err
	}
	return createOrPatch(c, obj, false)
}

// Once marks an object that [CreateOrUpdateAll] creates if it is missing and never updates, such as a Secret with a
// random password.
type Once struct{ metav1.Object }

// CreateOrUpdateAll is [CreateOrUpdate] for several objects whose desired fields are set already. It stops at the first
// error.
func CreateOrUpdateAll(c *loop.Context, wanted ...metav1.Object) (observe.Decision, error) {
	changes := Changes{Wanted: len(wanted)}
	for _, obj := range wanted {
		once, createOnly := obj.(Once)
		if createOnly {
			obj = once.Object
		}
		name := kindAndName(obj)
		result, err := createOrPatch(c, obj, createOnly)
		if err != nil {
			return changes.Decision(err), err
		}
		changes.Record(name, result)
	}
	return changes.Decision(nil), nil
}

func createOrPatch(c *loop.Context, wanted metav1.Object, createOnly bool) (OperationResult, error) {
	stored := c.Stored(wanted)
	if stored == nil {
		return OperationResultCreated, c.Create(wanted)
	}
	current, desired := stored.Controller(), metav1.GetControllerOf(wanted)
	if current != nil && desired != nil && current.UID != desired.UID {
		return OperationResultNone, alreadyOwned(wanted, current)
	}
	if createOnly || stored.Deleting || !Drifted(stored, wanted) {
		return OperationResultNone, nil
	}
	return OperationResultUpdated, c.Merge(wanted, desiredFields(wanted))
}

// KindOf returns the kind of a typed or unstructured object.
func KindOf(obj metav1.Object) schema.GroupVersionKind {
	if plain, ok := obj.(*unstructured.Unstructured); ok {
		return plain.GroupVersionKind()
	}
	return object.TypeOf(obj).Kind
}

func kindAndName(obj metav1.Object) string { return KindOf(obj).Kind + " " + obj.GetName() }

// Drifted reports whether a stored object differs in a field that wanted sets. It ignores the status.
func Drifted(stored *object.Object, wanted metav1.Object) bool {
	return !contains(stored.Fields(), desiredFields(wanted))
}

// desiredFields returns the fields that obj sets, without its status.
func desiredFields(obj metav1.Object) (fields map[string]any) {
	data, _ := json.Marshal(obj) // Every API type has a JSON form.
	_ = utiljson.Unmarshal(data, &fields)
	delete(fields, "status")
	return fields
}

// contains reports whether have contains want. It ignores what the server or others have added, such as defaults.
func contains(have, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		have, _ := have.(map[string]any)
		for name, value := range want {
			if !contains(have[name], value) {
				return false
			}
		}
		return true
	case []any:
		have, _ := have.([]any)
		return slices.EqualFunc(have, want, contains)
	}
	// A missing field is equal to a zero value, because the server leaves out empty fields.
	return want == cmp.Or(have, reflect.Zero(reflect.TypeOf(want)).Interface())
}
