package takeaway

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"oplab/internal/cluster/object"
)

// fields is an object, or a part of one, as plain maps and lists.
type fields = map[string]any

// helmManager is Helm's name in managedFields.
const helmManager = "helm"

func lookUp(from fields, path ...string) any {
	found, _, _ := unstructured.NestedFieldNoCopy(from, path...)
	return found
}

// stringAt returns the string at a path, or "".
func stringAt(from fields, path ...string) string {
	found, _ := lookUp(from, path...).(string)
	return found
}

// mapAt returns the map at a path, or nil.
func mapAt(from fields, path ...string) fields {
	return asMap(lookUp(from, path...))
}

// asMap returns nil for a value that is not a map.
func asMap(value any) fields {
	found, _ := value.(fields)
	return found
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func managedFields(o *object.Object) []metav1.ManagedFieldsEntry {
	return object.As[metav1.PartialObjectMetadata](o).ManagedFields
}

// isToolEntry reports whether a managedFields entry comes from a person's tool, even if no source was recorded. That is
// true for kubectl and Helm. It is also true for a server-side apply, which the lab's controllers send only for Secrets
// and for objects that they created.
func isToolEntry(o *object.Object, entry metav1.ManagedFieldsEntry) bool {
	if strings.HasPrefix(entry.Manager, "kubectl") || entry.Manager == helmManager {
		return true
	}
	isUnrecorded := !isGenerated(o) && o.Origin.Recorded().Managers == nil
	return isUnrecorded && entry.Operation == metav1.ManagedFieldsOperationApply && !hasKind(o, secretKind)
}

func hasToolEntry(o *object.Object) bool {
	return slices.ContainsFunc(managedFields(o), func(entry metav1.ManagedFieldsEntry) bool {
		return isToolEntry(o, entry)
	})
}

// isPerson reports whether one of an object's field managers wrote from outside the cluster.
func isPerson(o *object.Object, entry metav1.ManagedFieldsEntry) bool {
	source := o.Origin.Recorded()
	switch manager := entry.Manager; {
	case slices.Contains(source.Managers, manager) || isToolEntry(o, entry):
		return true
	case !isByPerson(o):
		return false
	case source.Managers == nil && !hasToolEntry(o):
		// Without a record, only Kubernetes' own controllers can be recognized.
		return !strings.HasPrefix(manager, "kube-")
	default:
		// The API server uses the last two names for fields whose manager it no longer knows.
		return slices.Contains([]string{source.Client, "ancient-changes", "before-first-apply"}, manager)
	}
}

// setByPeople returns the fields of an object that were set from outside the cluster. The result shares their values.
func setByPeople(o *object.Object) fields {
	return pickFields(o, false, func(entry metav1.ManagedFieldsEntry) bool { return isPerson(o, entry) })
}

// pickFields returns the fields that the wanted managers have set. The result shares values with the object. It returns
// all fields if the object has no managedFields, which happens when an object is created empty.
func pickFields(o *object.Object, wholeLists bool, wanted func(metav1.ManagedFieldsEntry) bool) fields {
	if len(managedFields(o)) == 0 {
		return o.Fields()
	}
	return selection{fieldsOf(o, wanted), fieldsOf(o, anyManager), wholeLists}.from(o.Fields())
}

// fieldsOf returns the paths of the fields that the wanted managers have set.
func fieldsOf(o *object.Object, wanted func(metav1.ManagedFieldsEntry) bool) *fieldpath.Set {
	all := fieldpath.NewSet()
	for _, entry := range managedFields(o) {
		if entry.FieldsV1 == nil || entry.Subresource == "status" || !wanted(entry) {
			continue
		}
		set := fieldpath.NewSet()
		data, _ := entry.FieldsV1.MarshalJSON() // It only returns the bytes.
		if set.FromJSON(bytes.NewReader(data)) == nil {
			all = all.Union(set)
		}
	}
	return all
}

func anyManager(metav1.ManagedFieldsEntry) bool { return true }

// selection picks some managers' fields out of an object.
type selection struct {
	// wanted holds the fields to pick. all holds the fields of every manager, and shows which maps and lists are shared
	// between managers.
	wanted, all *fieldpath.Set
	// wholeLists picks all of a list if any part of it is wanted, as a JSON merge patch needs.
	wholeLists bool
}

// from returns the wanted fields of a map. The result shares its values.
func (s selection) from(source fields) fields {
	picked := fields{}
	for name, field := range source {
		if part, ok := s.child(fieldpath.FieldNameElement(name), field); ok {
			picked[name] = part
		}
	}
	return picked
}

func (s selection) child(element fieldpath.PathElement, field any) (any, bool) {
	wanted, hasParts := s.wanted.Children.Get(element)
	all, isShared := s.all.Children.Get(element)
	if !hasParts {
		return field, s.wanted.Members.Has(element) && !isShared
	}
	inside := selection{wanted, all, s.wholeLists}
	switch field := field.(type) {
	case fields:
		return inside.from(field), true
	case []any:
		if !s.wholeLists {
			return inside.items(field), true
		}
	}
	return field, true
}

// items returns the wanted items of a list. Items are identified by their key fields, or else by their values.
func (s selection) items(list []any) []any {
	keys := s.keyNames()
	picked := []any{}
	for _, item := range list {
		element := fieldpath.ValueElement(value.NewValueInterface(item))
		identity := fields{}
		if entry, isMap := item.(fields); isMap && len(keys) > 0 {
			var key value.FieldList
			for _, name := range keys {
				if field, has := entry[name]; has {
					identity[name] = field
					key = append(key, value.Field{Name: name, Value: value.NewValueInterface(field)})
				}
			}
			element = fieldpath.PathElement{Key: &key}
		}
		if part, ok := s.child(element, item); ok {
			if entry, isMap := part.(fields); isMap {
				maps.Copy(identity, entry)
				part = identity
			}
			picked = append(picked, part)
		}
	}
	return picked
}

func (s selection) keyNames() []string {
	names := map[string]bool{}
	collect := func(element fieldpath.PathElement) {
		if element.Key != nil {
			for _, field := range *element.Key {
				names[field.Name] = true
			}
		}
	}
	s.all.Members.Iterate(collect)
	s.all.Children.Iterate(collect)
	return sortedKeys(names)
}
