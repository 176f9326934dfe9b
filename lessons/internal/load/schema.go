package load

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"oplab/internal/lesson/play"
)

// Schema returns a JSON Schema of lesson.yaml, for editors. It is generated from the types that the file decodes into.
func Schema() []byte {
	schema := schemaOf(reflect.TypeFor[play.Lesson]())
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["title"] = "An Operator Lab lesson"
	data, _ := json.MarshalIndent(schema, "", " ") // Maps, strings and bools can always be encoded.
	return append(data, '\n')
}

var (
	// textTypes holds the types that are written as text, with the description that an editor shows for each.
	textTypes = map[reflect.Type]string{
		reflect.TypeFor[string]():         "",
		reflect.TypeFor[play.Word]():      "",
		reflect.TypeFor[play.Prose]():     "Markdown. [[term]] opens a glossary entry.",
		reflect.TypeFor[play.Script]():    "Shell lines, which stop at the first failure.",
		reflect.TypeFor[play.Condition](): "CEL that gives true or false.",
		reflect.TypeFor[play.Phrase]():    "CEL that gives a string.",
		reflect.TypeFor[play.Answer]():    "CEL that gives a string, or a list of strings that are all right.",
	}
	// choices holds the allowed values of the keys that have a fixed set of values.
	choices = map[string][]string{"phase": slices.Sorted(maps.Keys(play.Phases)), "emblem": play.Emblems}
)

func schemaOf(t reflect.Type) map[string]any {
	if about, isText := textTypes[t]; isText {
		// The loader reads an unquoted 3 or true as text.
		schema := map[string]any{"type": []string{"string", "number", "boolean"}}
		if about != "" {
			schema["description"] = about
		}
		return schema
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Bool:
		return map[string]any{"type": "boolean"}
	case reflect.Int:
		return map[string]any{"type": "integer"}
	case reflect.Slice:
		return map[string]any{"type": "array", "items": schemaOf(t.Elem())}
	case reflect.Map:
		return map[string]any{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	}
	properties := map[string]any{}
	for field := range t.Fields() {
		switch key := field.Tag.Get("yaml"); {
		case choices[key] != nil:
			properties[key] = map[string]any{"enum": choices[key]}
		case key != "-":
			properties[key] = schemaOf(field.Type)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
}
