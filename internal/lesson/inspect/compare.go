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

const (
	// maxPaths is how many fields one line names.
	maxPaths = 12
	// maxValue is how many characters of each value are shown.
	maxValue = 40
)

// prunedAndDefaulted compares the body of a write with the object that the server made from it, before any webhook
// changed it. It returns the fields that were pruned, and the fields that were defaulted, with their values.
func prunedAndDefaulted(r *observe.Request) (dropped, filled []string) {
	made := r.After
	if i := slices.IndexFunc(r.Webhooks, func(call observe.WebhookCall) bool { return call.Before != nil }); i >= 0 {
		made = r.Webhooks[i].Before
	}
	if !canCompare(r) || made == nil {
		return nil, nil
	}
	sent := bodyOf(r)
	result := decode(made)
	before := decode(r.Before)
	// The server owns most of the metadata, so that is not compared. Usually the status is not compared either: an
	// update sends back the status that it read, and a new object gets an empty status.
	ownStatus := r.Subresource == "status" || r.Method != http.MethodPut && child(sent, "status") != nil
	for _, fields := range []any{sent, result} {
		fields, _ := fields.(map[string]any)
		maps.DeleteFunc(fields, func(key string, _ any) bool {
			switch key {
			case "metadata", "stringData":
				return true
			case "status":
				return !ownStatus
			}
			return r.Subresource == "status"
		})
	}
	compare(result, "", []any{sent, before}, func(path string, value any) {
		if !strings.HasPrefix(path, "data.") && path != "apiVersion" && path != "kind" {
			filled = append(filled, path+" = "+brief(value))
		}
	})
	if strings.HasPrefix(r.Format, string(types.StrategicMergePatchType)) {
		// This patch has directives and merged lists, so pruning cannot be seen. Only built-in kinds accept it.
		return nil, truncatePaths(filled)
	}
	return missingFrom(result, sent), truncatePaths(filled)
}

// canCompare reports whether the body of a write is the object, or a part of it.
func canCompare(r *observe.Request) bool {
	_, isObject := bodyOf(r).(map[string]any)
	return isObject &&
		r.Method != http.MethodDelete &&
		(r.Subresource == "" || r.Subresource == "status") &&
		(r.Refusal == "" || r.Method == http.MethodPost)
}

func bodyOf(r *observe.Request) any {
	if r.Format != runtime.ContentTypeProtobuf {
		return decode(r.Sent)
	}
	var kind metav1.TypeMeta
	_ = json.Unmarshal(r.After, &kind) // If nothing was stored, the body may name its own kind.
	serializer := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	decoded, _, err := serializer.Decode(r.Sent, new(kind.GroupVersionKind()), nil)
	if err != nil {
		return nil
	}
	data, _ := json.Marshal(decoded) // Every API type has a JSON form.
	return decode(data)
}

// missingFrom returns the paths of the fields that value has and result does not have.
func missingFrom(result, value any) (paths []string) {
	compare(value, "", []any{result}, func(path string, _ any) { paths = append(paths, path) })
	return truncatePaths(paths)
}

// compare reports each non-empty part of value that none of the others has. It compares the items of lists only if the
// lists have the same length.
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
		for _, other := range others {
			if items, _ := other.([]any); len(items) != len(value) {
				return
			}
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

// isEmpty reports whether a value is what a Go client sends for a field that was never set.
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

// truncatePaths shortens each path, and replaces the paths after the first maxPaths with their count.
func truncatePaths(paths []string) []string {
	for i, path := range paths[:min(len(paths), maxPaths)] {
		paths[i] = words.Cut(path, 4*maxValue)
	}
	if len(paths) > maxPaths {
		return append(paths[:maxPaths], fmt.Sprintf("%d more", len(paths)-maxPaths))
	}
	return paths
}
