package inspect

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	yamlnodes "gopkg.in/yaml.v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

const (
	// maxListingBytes is the size of the largest JSON that is listed.
	maxListingBytes = 128 << 10
	// maxLines is how many lines of a listing are shown.
	maxLines = 600
)

// Listing is an object's YAML as kubectl prints it.
type Listing struct {
	Lines []Line
	// Cut is true if only a part of the object is shown. Command prints all of it.
	Cut     bool
	Command string
	// Change is the write whose changes are marked. It is nil if the last write is no longer remembered.
	Change *Write
	// Removed holds the fields that Change removed.
	Removed []string
}

// Line is one line of a listing.
type Line struct {
	Indent, Key, Value string
	Changed            bool
	// Managers names the field managers that set the line. It is empty if they are the same as for the line above.
	Managers string
}

func buildListing(in inspector, o *object.Object) Listing {
	listing := Listing{Command: kubectl("get", o.Ref()) + " -o yaml --show-managed-fields", Cut: true}
	if len(o.JSON) > maxListingBytes {
		return listing
	}
	fields := withoutManagers(decode(o.JSON))
	text, _ := yaml.Marshal(fields) // It came from JSON.
	var document yamlnodes.Node
	if yamlnodes.Unmarshal(text, &document) != nil {
		return listing
	}
	a := annotator{lines: map[int]lineInfo{}}
	before := fields
	last := in.lastWrite(o.Ref(), func(r *observe.Request) bool { return r.Revision == o.Revision && r.Writes > 0 })
	if last != nil {
		listing.Change = new(in.write(last))
		if last.Before != nil {
			before = withoutManagers(decode(last.Before))
			listing.Removed = missingFrom(fields, before)
		}
	}
	a.walk(document.Content[0], fields, before, managerFieldsOf(o))
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	listing.Cut = len(lines) > maxLines
	var current lineInfo
	for i, raw := range lines[:min(len(lines), maxLines)] {
		line := Line{Value: strings.TrimLeft(raw, " -")}
		line.Indent = raw[:len(raw)-len(line.Value)]
		if next, starts := a.lines[i+1]; starts {
			if next.leaf && next.managers != current.managers {
				line.Managers = next.managers
			}
			if key, value, found := strings.Cut(line.Value+" ", ": "); found && next.keyed {
				line.Key = key + ":"
				line.Value = " " + value
			}
			if !next.leaf {
				next.managers = current.managers
			}
			current = next
		}
		line.Changed = current.changed
		line.Value = words.Cut(line.Value, maxMessage)
		listing.Lines = append(listing.Lines, line)
	}
	return listing
}

// decode decodes JSON or YAML, and returns nil for anything else.
func decode(data []byte) (value any) {
	if json.Unmarshal(data, &value) != nil {
		_ = yaml.Unmarshal(data, &value)
	}
	return value
}

func withoutManagers(value any) any {
	metadata, _ := child(value, "metadata").(map[string]any)
	delete(metadata, "managedFields")
	return value
}

func child(value any, key string) any {
	fields, _ := value.(map[string]any)
	return fields[key]
}

// managerFields is the part of one manager's field set that describes the current value.
type managerFields struct {
	manager string
	fields  map[string]any
}

func managerFieldsOf(o *object.Object) (managed []managerFields) {
	for _, entry := range object.As[metav1.PartialObjectMetadata](o).ManagedFields {
		if entry.FieldsV1 != nil {
			fields, _ := decode(entry.FieldsV1.GetRawBytes()).(map[string]any)
			managed = append(managed, managerFields{entry.Manager, fields})
		}
	}
	return managed
}

// narrow returns the managers' field sets for one part of a value. A field set that ends above that part covers all of
// it.
func narrow(managed []managerFields, names func(key string) bool) (inner []managerFields) {
	for _, c := range managed {
		if len(c.fields) == 0 {
			inner = append(inner, c)
		}
		for key, below := range c.fields {
			if fields, _ := below.(map[string]any); names(key) {
				inner = append(inner, managerFields{c.manager, fields})
			}
		}
	}
	return inner
}

// namesItem reports whether a key of a field set identifies a list's item, either by value or by key fields.
func namesItem(key string, item any) bool {
	if text, byValue := strings.CutPrefix(key, "v:"); byValue {
		return reflect.DeepEqual(decode([]byte(text)), item)
	}
	text, byFields := strings.CutPrefix(key, "k:")
	fields, _ := decode([]byte(text)).(map[string]any)
	for name, value := range fields {
		byFields = byFields && reflect.DeepEqual(child(item, name), value)
	}
	return byFields
}

// lineInfo describes the field that starts on a line.
type lineInfo struct {
	keyed, leaf, changed bool
	managers             string
}

// annotator collects a lineInfo for each line of a YAML document, by line number.
type annotator struct{ lines map[int]lineInfo }

// noManager is shown for a field that managedFields does not track, such as a name or a UID.
const noManager = "no manager"

func (a annotator) walk(node *yamlnodes.Node, value, before any, managed []managerFields) {
	switch items, _ := value.([]any); {
	case node.Line > maxLines:
	case node.Kind == yamlnodes.MappingNode && len(node.Content) > 0:
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0].Value
			a.lines[pair[0].Line] = lineInfo{keyed: true}
			// It changes with every write, so it is never marked.
			if was := child(before, key); key == "resourceVersion" {
				a.walk(pair[1], was, was, nil)
			} else {
				inner := narrow(managed, func(name string) bool { return name == "f:"+key })
				a.walk(pair[1], child(value, key), was, inner)
			}
		}
	case len(items) > 0:
		old, _ := before.([]any)
		for i, item := range items[:min(len(items), maxLines)] {
			var was any
			isSame := func(other any) bool { return reflect.DeepEqual(other, item) }
			if slices.ContainsFunc(old[:min(len(old), maxLines)], isSame) {
				was = item
			} else if len(old) == len(items) {
				was = old[i]
			}
			a.walk(node.Content[i], item, was, narrow(managed, func(key string) bool { return namesItem(key, item) }))
		}
	default:
		managers := map[string]bool{}
		for _, c := range managed {
			managers[c.manager] = true
		}
		if len(managers) == 0 {
			managers[noManager] = true
		}
		a.lines[node.Line] = lineInfo{
			keyed:    a.lines[node.Line].keyed,
			leaf:     true,
			changed:  !reflect.DeepEqual(value, before),
			managers: strings.Join(slices.Sorted(maps.Keys(managers)), ", "),
		}
	}
}
