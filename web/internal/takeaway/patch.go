package takeaway

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"oplab/internal/cluster/object"
)

// builtInType returns an empty value of an object's Go type, or nil if it does not take a strategic merge patch.
func builtInType(o *object.Object) runtime.Object {
	typed, _ := scheme.Scheme.New(schema.FromAPIVersionAndKind(stringAt(o.Fields(), "apiVersion"), o.Kind))
	return typed
}

func isUnchanged(o *object.Object, original fields) bool {
	changes, err := changesTo(o, original)
	return err == nil && len(changes) == 0
}

// changesTo returns the patch that makes a person's changes to an object: the fields that the person has set, and the
// removal of the original's fields that are gone. It leaves out what controllers have added. original is nil if it is
// not known.
//
// The patch touches only what was changed, so it also fits the real project's object, which has more fields than the
// lab's object.
func changesTo(o *object.Object, original fields) (fields, error) {
	p := patcher{goType: builtInType(o)}
	byPerson := pickFields(o, p.goType == nil, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != helmManager && isPerson(o, entry)
	})

	before := settableFields(original)
	delete(before, "stringData") // A Secret stores it as data.
	base := p.encode(before)
	current := p.encode(settableFields(o.Fields()))
	edited := p.apply(base, p.encode(settableFields(byPerson)))
	edited = p.apply(edited, p.removals(base, current))

	changes := fields{}
	if patch := p.diff(base, edited); p.err == nil {
		p.err = utiljson.Unmarshal(patch, &changes)
	}
	if hasKind(o, namespaceKind) {
		delete(changes, "spec") // It holds only the finalizer that the API server adds.
	}
	removeTrivialOrders(changes)
	return changes, p.err
}

// patcher makes strategic merge patches for a Go type, or JSON merge patches if goType is nil. After an error, its
// methods do nothing.
type patcher struct {
	goType runtime.Object
	err    error
}

func (p *patcher) encode(value fields) (data []byte) {
	if p.err == nil {
		data, p.err = json.Marshal(value)
	}
	return data
}

func (p *patcher) apply(document, patch []byte) (result []byte) {
	switch {
	case p.err != nil:
	case p.goType == nil:
		result, p.err = jsonpatch.MergePatch(document, patch)
	default:
		result, p.err = strategicpatch.StrategicMergePatch(document, patch, p.goType)
	}
	return result
}

func (p *patcher) diff(from, to []byte) (patch []byte) {
	switch {
	case p.err != nil:
	case p.goType == nil:
		patch, p.err = jsonpatch.CreateMergePatch(from, to)
	default:
		patch, p.err = strategicpatch.CreateTwoWayMergePatch(from, to, p.goType)
	}
	return patch
}

// removals returns the part of a diff that removes fields. A three-way patch holds only those removals when the
// modified and the current document are the same.
func (p *patcher) removals(from, to []byte) (patch []byte) {
	switch {
	case p.err != nil:
	case p.goType == nil:
		patch, p.err = jsonmergepatch.CreateThreeWayJSONMergePatch(from, to, to)
	default:
		var meta strategicpatch.PatchMetaFromStruct
		meta, p.err = strategicpatch.NewPatchMetaFromStruct(p.goType)
		if p.err == nil {
			patch, p.err = strategicpatch.CreateThreeWayMergePatch(from, to, to, meta, true)
		}
	}
	return patch
}

// removeTrivialOrders drops the directives that give the order of a list with one item.
func removeTrivialOrders(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			removeTrivialOrders(item)
		}
	case fields:
		for key, field := range value {
			if order, _ := field.([]any); strings.HasPrefix(key, "$setElementOrder/") && len(order) < 2 {
				delete(value, key)
			}
			removeTrivialOrders(field)
		}
	}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// diffAsJSONPatch returns a JSON patch for the value at a path. Unlike a merge patch, a JSON patch can change one field
// of a list's item.
func diffAsJSONPatch(path string, from, to any) (patch []any) {
	fromMap := asMap(from)
	toMap := asMap(to)
	fromList, _ := from.([]any)
	toList, _ := to.([]any)
	switch {
	case value.Equals(value.NewValueInterface(from), value.NewValueInterface(to)): // Equals treats 1 and 1.0 as equal.
	case to == nil:
		patch = append(patch, fields{"op": "remove", "path": path})
	case from == nil:
		patch = append(patch, fields{"op": "add", "path": path, "value": to})
	case fromMap != nil && toMap != nil:
		both := maps.Clone(fromMap)
		maps.Copy(both, toMap)
		for _, key := range sortedKeys(both) {
			patch = append(patch, diffAsJSONPatch(path+"/"+pointerEscapes.Replace(key), fromMap[key], toMap[key])...)
		}
	case fromList != nil && len(toList) >= len(fromList):
		for i, item := range fromList {
			patch = append(patch, diffAsJSONPatch(fmt.Sprintf("%s/%d", path, i), item, toList[i])...)
		}
		for _, item := range toList[len(fromList):] {
			patch = append(patch, diffAsJSONPatch(path+"/-", nil, item)...)
		}
	default:
		patch = append(patch, fields{"op": "replace", "path": path, "value": to})
	}
	return patch
}

// withField returns a copy of a map with one field set.
func withField(source fields, name string, value any) fields {
	copied := maps.Clone(source)
	copied[name] = value
	return copied
}

// shellJSON writes JSON as a shell word, in which the shell fills in some strings.
type shellJSON struct {
	// replacements holds pairs: a marker, and then the shell text that replaces it.
	replacements []string
}

// expansion returns a marker to put in the JSON. The marker is later replaced by word, a shell word in double quotes.
func (s *shellJSON) expansion(word string) string {
	marker := fmt.Sprintf("@expansion-%d@", len(s.replacements))
	s.replacements = append(s.replacements, marker, word)
	return marker
}

func (s *shellJSON) word(value any) string {
	data, _ := marshalForFill(value, json.Marshal) // It holds only what was decoded from JSON.
	word := quote(data)
	reopen := word[:strings.Index(word, "'")+1] // JSON always needs quotes, and they start with ' or $'.
	for i := 0; i < len(s.replacements); i += 2 {
		word = strings.ReplaceAll(word, s.replacements[i], "'"+s.replacements[i+1]+reopen)
	}
	return word
}
