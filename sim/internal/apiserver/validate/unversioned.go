package validate

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/diff"
)

// unversioned returns a value as Kubernetes quotes it in an error. The real server validates internal copies
// of the API's types. Those have no JSON tags, so every field is printed, under its Go name.
func unversioned(value any) any {
	v := reflect.Indirect(reflect.ValueOf(value))
	if isAPIStruct(v) || v.Kind() == reflect.Slice && isAPIStruct(reflect.Zero(v.Type().Elem())) {
		return InternalJSON(value)
	}
	return value
}

// InternalJSON returns a struct of the API in the JSON form of its internal copy.
func InternalJSON(value any) json.RawMessage { return json.RawMessage(quote(reflect.ValueOf(value))) }

func isAPIStruct(v reflect.Value) bool {
	return v.Kind() == reflect.Struct && strings.HasPrefix(v.Type().PkgPath(), "k8s.io/api/")
}

func quote(v reflect.Value) string {
	var parts []string
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return quote(v.Elem())
	case v.Kind() == reflect.Slice && v.Len() > 0:
		for _, item := range v.Seq2() {
			parts = append(parts, quote(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case !isAPIStruct(v):
		text, _ := json.Marshal(v.Interface()) // It was decoded from JSON.
		return string(text)
	}
	for member, value := range v.Fields() {
		if text := quote(value); !member.Anonymous {
			parts = append(parts, strconv.Quote(member.Name)+":"+text)
		} else if text != "{}" {
			parts = append(parts, text[1:len(text)-1])
		}
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// changes returns the lines that Kubernetes adds to a refused update, to show what differed.
func changes(old, value any) string {
	const longest = 64 << 10 // A diff takes quadratic time.
	before := quote(reflect.ValueOf(old))
	after := quote(reflect.ValueOf(value))
	if len(before)+len(after) > longest {
		return ""
	}
	return "\n" + diff.Diff(json.RawMessage(before), json.RawMessage(after))
}
