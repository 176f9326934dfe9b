package inspect

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

// maxPaths is how many fields one line names, and maxValue how many characters it gives of each value.
const maxPaths, maxValue = 12, 40

// shaping compares what a write sent with what the server made of it, before any webhook had its say.
// It names the fields that were dropped, and those that were filled in, with their values.
func shaping(r *observe.Request) (dropped, filled []string) {
	made := r.After
	if i := slices.IndexFunc(r.Webhooks, func(call observe.WebhookCall) bool { return call.Saw != nil }); i >= 0 {
		made = r.Webhooks[i].Saw
	}
	if !canCompare(r) || made == nil {
		return nil, nil
	}
	sent, result, before := bodyOf(r), plain(made), plain(r.Before)
	// The server owns most of the metadata. An update carries the status that it read, and a new object gets an empty one.
	ownStatus := r.Subresource == "status" || r.Method != http.MethodPut && child(sent, "status") != nil
	for _, fields := range []any{sent, result} {
		fields, _ := fields.(map[string]any)
		maps.DeleteFunc(fields, func(key string, _ any) bool {
			return key == "metadata" || key == "stringData" || key == "status" && !ownStatus || key != "status" && r.Subresource == "status"
		})
	}
	compare(result, "", []any{sent, before}, func(path string, value any) {
		if !strings.HasPrefix(path, "data.") && path != "apiVersion" && path != "kind" {
			filled = append(filled, path+" = "+brief(value))
		}
	})
	if strings.HasPrefix(r.Format, string(types.StrategicMergePatchType)) {
		return nil, few(filled) // It has directives, and lists that merge. Only built-in kinds take it.
	}
	return missingFrom(result, sent), few(filled)
}

// canCompare is true of a write whose body is the object, or a part of it.
func canCompare(r *observe.Request) bool {
	_, isObject := bodyOf(r).(map[string]any)
	return isObject && r.Method != http.MethodDelete && (r.Subresource == "" || r.Subresource == "status") && (r.Refusal == "" || r.Method == http.MethodPost)
}

func bodyOf(r *observe.Request) any {
	if r.Format != runtime.ContentTypeProtobuf {
		return plain(r.Sent)
	}
	var kind metav1.TypeMeta
	_ = json.Unmarshal(r.After, &kind) // With none, the body may name its own kind.
	decoded, _, err := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Decode(r.Sent, new(kind.GroupVersionKind()), nil)
	if err != nil {
		return nil
	}
	data, _ := json.Marshal(decoded) // Every API type has a JSON form.
	return plain(data)
}

// missingFrom names what value has and result lacks.
func missingFrom(result, value any) (paths []string) {
	compare(value, "", []any{result}, func(path string, _ any) { paths = append(paths, path) })
	return few(paths)
}

// compare reports each part of value that is not empty, and that none of the others has. Lists are compared if they are as long.
func compare(value any, path string, others []any, report func(path string, value any)) {
	others = slices.DeleteFunc(others, func(other any) bool { return other == nil })
	if len(others) == 0 {
		if !isEmpty(value) {
			report(path, value)
		}
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			var inner []any
			for _, other := range others {
				inner = append(inner, child(other, key))
			}
			compare(value[key], strings.TrimPrefix(path+"."+key, "."), inner, report)
		}
	case []any:
		if slices.ContainsFunc(others, func(other any) bool { items, _ := other.([]any); return len(items) != len(value) }) {
			return
		}
		for i, item := range value {
			var inner []any
			for _, other := range others {
				inner = append(inner, other.([]any)[i])
			}
			compare(item, fmt.Sprintf("%s[%d]", path, i), inner, report)
		}
	}
}

// isEmpty is true of what a Go client sends for a field that was never set.
func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(inner any) bool { return !isEmpty(inner) })
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

func brief(value any) string {
	data, _ := json.Marshal(value) // It came from JSON.
	return words.Cut(string(data), maxValue)
}

func few(paths []string) []string {
	for i, path := range paths[:min(len(paths), maxPaths)] {
		paths[i] = words.Cut(path, 4*maxValue)
	}
	if len(paths) > maxPaths {
		return append(paths[:maxPaths], fmt.Sprintf("%d more", len(paths)-maxPaths))
	}
	return paths
}
