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

// An object is listed if its JSON has at most maxListing bytes, and then for at most maxLines lines.
const maxListing, maxLines = 128 << 10, 600

// Listing is an object's YAML as kubectl prints it.
type Listing struct {
	Lines []Line
	// Cut is true if there is more than is shown, and Command prints it all.
	Cut     bool
	Command string
	// Change is the write that is marked, or nil if that is older than the history. Removed holds the fields that it took out.
	Change  *Write
	Removed []string
}

// Line is one line of a listing.
type Line struct {
	Indent, Key, Value string
	Changed            bool
	// Managers wrote it, as managedFields has it. It is empty where they are those of the line above.
	Managers string
}

func (in inspector) listing(o *object.Object) Listing {
	listing := Listing{Command: kubectl("get", o.Ref()) + " -o yaml --show-managed-fields", Cut: true}
	if len(o.JSON) > maxListing {
		return listing
	}
	fields := withoutManagers(plain(o.JSON))
	text, _ := yaml.Marshal(fields) // It came from JSON.
	var document yamlnodes.Node
	if yamlnodes.Unmarshal(text, &document) != nil {
		return listing
	}
	a := annotator{notes: map[int]note{}}
	before := fields
	if last := in.lastWrite(o.Ref(), func(r *observe.Request) bool { return r.Revision == o.Revision && r.Writes > 0 }); last != nil {
		if listing.Change = new(in.write(last)); last.Before != nil {
			before = withoutManagers(plain(last.Before))
			listing.Removed = missingFrom(fields, before)
		}
	}
	a.walk(document.Content[0], fields, before, claimsOf(o))
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	listing.Cut = len(lines) > maxLines
	var current note
	for i, raw := range lines[:min(len(lines), maxLines)] {
		line := Line{Value: strings.TrimLeft(raw, " -")}
		line.Indent = raw[:len(raw)-len(line.Value)]
		if next, starts := a.notes[i+1]; starts {
			if next.leaf && next.managers != current.managers {
				line.Managers = next.managers
			}
			if key, value, found := strings.Cut(line.Value+" ", ": "); found && next.keyed {
				line.Key, line.Value = key+":", " "+value
			}
			if !next.leaf {
				next.managers = current.managers
			}
			current = next
		}
		line.Changed, line.Value = current.changed, words.Cut(line.Value, maxMessage)
		listing.Lines = append(listing.Lines, line)
	}
	return listing
}

// plain decodes JSON or YAML, and gives nil for anything else.
func plain(data []byte) (value any) {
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

// claim is the part of one manager's field set that is about the value in hand.
type claim struct {
	manager string
	fields  map[string]any
}

func claimsOf(o *object.Object) (claims []claim) {
	for _, entry := range object.As[metav1.PartialObjectMetadata](o).ManagedFields {
		if entry.FieldsV1 != nil {
			fields, _ := plain(entry.FieldsV1.GetRawBytes()).(map[string]any)
			claims = append(claims, claim{entry.Manager, fields})
		}
	}
	return claims
}

// narrow follows claims down to a part of a value. One that ends above it is for all of it.
func narrow(claims []claim, names func(key string) bool) (inner []claim) {
	for _, c := range claims {
		if len(c.fields) == 0 {
			inner = append(inner, c)
		}
		for key, below := range c.fields {
			if fields, _ := below.(map[string]any); names(key) {
				inner = append(inner, claim{c.manager, fields})
			}
		}
	}
	return inner
}

// namesItem reports whether a key of a field set is for a list's item: by its value, or by some of its fields.
func namesItem(key string, item any) bool {
	if text, byValue := strings.CutPrefix(key, "v:"); byValue {
		return reflect.DeepEqual(plain([]byte(text)), item)
	}
	text, byFields := strings.CutPrefix(key, "k:")
	fields, _ := plain([]byte(text)).(map[string]any)
	for name, value := range fields {
		byFields = byFields && reflect.DeepEqual(child(item, name), value)
	}
	return byFields
}

// note is what is known of the field that starts on a line.
type note struct {
	keyed, leaf, changed bool
	managers             string
}

type annotator struct{ notes map[int]note }

// unclaimed stands for the writer of a field that managedFields does not track, such as a name or a UID.
const unclaimed = "no manager"

func (a annotator) walk(node *yamlnodes.Node, value, before any, claims []claim) {
	switch items, _ := value.([]any); {
	case node.Line > maxLines:
	case node.Kind == yamlnodes.MappingNode && len(node.Content) > 0:
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0].Value
			a.notes[pair[0].Line] = note{keyed: true}
			if was := child(before, key); key == "resourceVersion" { // It always changes, and would only distract.
				a.walk(pair[1], was, was, nil)
			} else {
				a.walk(pair[1], child(value, key), was, narrow(claims, func(name string) bool { return name == "f:"+key }))
			}
		}
	case len(items) > 0:
		old, _ := before.([]any)
		for i, item := range items[:min(len(items), maxLines)] {
			var was any
			if slices.ContainsFunc(old[:min(len(old), maxLines)], func(other any) bool { return reflect.DeepEqual(other, item) }) {
				was = item
			} else if len(old) == len(items) {
				was = old[i]
			}
			a.walk(node.Content[i], item, was, narrow(claims, func(key string) bool { return namesItem(key, item) }))
		}
	default:
		managers := map[string]bool{}
		for _, c := range claims {
			managers[c.manager] = true
		}
		if len(managers) == 0 {
			managers[unclaimed] = true
		}
		a.notes[node.Line] = note{a.notes[node.Line].keyed, true, !reflect.DeepEqual(value, before), strings.Join(slices.Sorted(maps.Keys(managers)), ", ")}
	}
}
