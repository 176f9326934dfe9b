// Package kit is what the catalog's operators have in common. It stands where a real one
// would import controller-runtime: keeping children, conditions, finalizers, and starting up.
package kit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/internal/words"
	"oplab/sim/internal/loop"
)

// Once marks an object that is created if it is missing and never corrected, such as a Secret with a random password.
type Once struct{ metav1.Object }

// Keep makes each wanted object exist as described, and says what that took. A missing one is
// created. In one that has drifted, the fields that wanted sets are put back, and others are left.
func Keep(c *loop.Context, wanted ...metav1.Object) (observe.Decision, error) {
	var created, corrected []string
	var err error
	for _, obj := range wanted {
		once, isOnce := obj.(Once)
		if isOnce {
			obj = once.Object
		}
		name := KindOf(obj).Kind + " " + obj.GetName()
		switch stored := c.Stored(obj); {
		case stored == nil:
			if err = c.Create(obj); err == nil {
				created = append(created, name)
			}
		case isTaken(stored, obj):
			err = fmt.Errorf("%s is already owned by another %s controller %s", name, stored.Controller().Kind, stored.Controller().Name)
		case !isOnce && !stored.Deleting && Drifted(stored, obj):
			if err = c.Merge(obj, described(obj)); err == nil {
				corrected = append(corrected, name)
			}
		}
		if err != nil {
			break
		}
	}
	decision := decide(len(wanted), created, corrected)
	if err != nil && !decision.Acted() {
		decision.See, decision.Do = "an error", "retry"
	}
	return decision, err
}

func decide(wanted int, created, corrected []string) observe.Decision {
	list := func(names []string) string {
		if len(names) > 2 {
			return words.Count(len(names), "object")
		}
		return strings.Join(names, " and ")
	}
	d := observe.Decision{Want: words.Count(wanted, "object"), See: words.Count(wanted-len(created), "object"), Do: "nothing"}
	switch {
	case len(created) > 0:
		d.Do, d.Write, d.Did = fmt.Sprint("add ", len(created)), "create "+words.Name(created, "object"), "created "+list(created)
	case len(corrected) > 0:
		d.See = fmt.Sprint(len(corrected), " out of step")
		d.Do, d.Write, d.Did = "update", "patch "+words.Name(corrected, "object"), "updated "+list(corrected)
	}
	return d
}

// Act returns a decision with a step, unless the write that took it has failed.
func Act(want, see, do, write, did string, err error) (loop.Result, error) {
	if err != nil {
		return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: "retry"}}, err
	}
	return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: do, Write: write, Did: did}}, nil
}

// Rest is the result of a pass that finds no gap, and Wait of one that cannot close it yet.
func Rest(want, see string) loop.Result {
	return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: "nothing"}}
}

// Wait is described at [Rest].
func Wait(want, see string) loop.Result {
	return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: "wait"}}
}

// KindOf returns the kind of a typed object, or of plain fields.
func KindOf(obj metav1.Object) schema.GroupVersionKind {
	if plain, ok := obj.(*unstructured.Unstructured); ok {
		return plain.GroupVersionKind()
	}
	return object.TypeOf(obj).Kind
}

func isTaken(stored *object.Object, wanted metav1.Object) bool {
	owner, claimant := stored.Controller(), metav1.GetControllerOf(wanted)
	return owner != nil && claimant != nil && owner.UID != claimant.UID
}

// Drifted reports whether a stored object lacks something that wanted sets, its status aside.
func Drifted(stored *object.Object, wanted metav1.Object) bool {
	return !holds(stored.Fields(), described(wanted))
}

func described(obj metav1.Object) (fields map[string]any) {
	data, _ := json.Marshal(obj) // Every API type has a JSON form.
	_ = utiljson.Unmarshal(data, &fields)
	delete(fields, "status")
	return fields
}

// holds ignores what the server or others have added, such as defaults.
func holds(have, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		have, _ := have.(map[string]any)
		for name, value := range want {
			if !holds(have[name], value) {
				return false
			}
		}
		return true
	case []any:
		have, _ := have.([]any)
		return slices.EqualFunc(have, want, holds)
	}
	return want == cmp.Or(have, reflect.Zero(reflect.TypeOf(want)).Interface())
}

// SetFinalizer adds a finalizer or takes it off, and reports whether that took a write.
func SetFinalizer(c *loop.Context, obj metav1.Object, name string, present bool) (changed bool, err error) {
	if slices.Contains(obj.GetFinalizers(), name) == present {
		return false, nil
	}
	finalizers := slices.DeleteFunc(slices.Clone(obj.GetFinalizers()), func(f string) bool { return f == name })
	if present {
		finalizers = append(finalizers, name)
	}
	return true, c.Merge(obj, map[string]any{"metadata": map[string]any{"finalizers": finalizers}})
}
