package fidelity

import (
	_ "embed"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

//go:embed builtin.yaml
var builtinYAML []byte

// builtinFile is the form of builtin.yaml, whose comments explain the keys.
type builtinFile struct {
	Whole              string
	Idle               map[string]string
	IgnoredAnnotations map[string][]string
	Types              map[string]typeEntry
}

type typeEntry struct {
	Simulated, Invisible string
	Values               map[string][]string
	Effects              map[string]string
}

// roles has the Go types that hold a command.
var roles = map[string]Role{"Container": Container, "ExecAction": Command}

// Builtin returns the list for the built-in kinds, given their Go types. A kind may have a type for each version.
// It fails if builtin.yaml names a type or a field that does not exist.
func Builtin(types map[schema.GroupKind][]reflect.Type) (map[schema.GroupKind]Kind, error) {
	b := builder{fields: map[string]*Field{}, seen: map[reflect.Type]bool{}}
	if err := yaml.UnmarshalStrict(builtinYAML, &b.file); err != nil {
		return nil, err
	}
	kinds := map[schema.GroupKind]Kind{}
	for name, versions := range types {
		kind := Kind{IgnoredAnnotations: b.file.IgnoredAnnotations[name.Kind]}
		for _, version := range versions {
			kind.Fields = b.describe(version)
		}
		if kind.Fields.Children == nil && !slices.Contains(strings.Fields(b.file.Whole), name.Kind) {
			kind.Idle = b.file.Idle[name.Kind]
			if kind.Idle == "" {
				kind.Idle = "A real cluster would act on this object, but the lab only stores it."
			}
		}
		kinds[name] = kind
	}
	return kinds, b.checkNames()
}

// builder turns the entries of builtin.yaml into fields.
type builder struct {
	file builtinFile
	// fields has one Field for each name of a type, which the type's versions share.
	fields map[string]*Field
	seen   map[reflect.Type]bool
}

// describe returns the Field for the values of a Go type.
func (b builder) describe(t reflect.Type) *Field {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	entry, listed := b.file.Types[t.Name()]
	if !listed {
		return &Field{}
	}
	if b.fields[t.Name()] == nil {
		b.fields[t.Name()] = &Field{Type: t.Name(), Role: roles[t.Name()], Children: map[string]*Field{}}
	}
	field := b.fields[t.Name()]
	if b.seen[t] {
		return field
	}
	b.seen[t] = true
	known := strings.Fields(entry.Simulated + " " + entry.Invisible)
	for name, memberType := range jsonFields(t) {
		if slices.Contains(known, name) || isCommon(name) {
			field.Children[name] = b.describe(memberType)
		} else {
			values := entry.Values[name]
			field.Children[name] = &Field{Ignored: values == nil, Values: values, Effect: entry.Effects[name]}
		}
	}
	return field
}

// jsonFields returns the types of a struct's fields, by their names in JSON.
func jsonFields(t reflect.Type) map[string]reflect.Type {
	found := map[string]reflect.Type{}
	for member := range t.Fields() {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "" {
			found[name] = member.Type
		} else if member.Anonymous {
			maps.Copy(found, jsonFields(member.Type))
		}
	}
	return found
}

// checkNames reports a name in builtin.yaml that the Go types do not have.
func (b builder) checkNames() error {
	for typeName, entry := range b.file.Types {
		field := b.fields[typeName]
		if field == nil {
			return fmt.Errorf("no simulated field has the type %s", typeName)
		}
		names := strings.Fields(entry.Simulated + " " + entry.Invisible)
		names = slices.AppendSeq(names, maps.Keys(entry.Values))
		for _, name := range slices.AppendSeq(names, maps.Keys(entry.Effects)) {
			if field.Children[name] == nil {
				return fmt.Errorf("the type %s has no field %s", typeName, name)
			}
		}
	}
	return nil
}
