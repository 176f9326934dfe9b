package object

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestDecodingSkipsFieldsThatDoNotFit(t *testing.T) {
	o := &Object{JSON: []byte(`{"metadata":{"name":"a"},"data":7}`)}
	configMap, err := Decode[corev1.ConfigMap](o)
	if err == nil || configMap.Name != "a" || configMap.Data != nil {
		t.Errorf("got %+v and the error %v", configMap, err)
	}
	if As[corev1.ConfigMap](nil) != nil {
		t.Error("a nil object was decoded")
	}
}

func TestAppendJSONWritesTheSameFieldsAsMarshal(t *testing.T) {
	o := &Object{
		Name:   "a",
		Labels: map[string]string{"b": "c"},
		JSON:   []byte(`{"d":1}`),
		Origin: &Origin{Controller: "e"},
	}
	decode := func(data []byte, err error) (fields map[string]any) {
		if err != nil || json.Unmarshal(data, &fields) != nil {
			t.Fatalf("got %s and the error %v", data, err)
		}
		return fields
	}
	want := decode(json.Marshal(o))
	for range 2 { // The second call uses the cache.
		if got := decode(o.AppendJSON(nil)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAnOriginRemembersItsLatestManagers(t *testing.T) {
	first := &Origin{Command: &Command{By: Client, Statement: "k9s"}}
	origin := first
	for i := range maxManagers + 1 {
		origin = origin.ChangedBy(fmt.Sprint(i))
	}
	source := origin.Recorded()
	if source.Client != "k9s" || len(source.Managers) != maxManagers || slices.Contains(source.Managers, "0") {
		t.Errorf("got %+v", source)
	}
	if origin.ChangedBy("1") != origin {
		t.Error("a known manager was added again")
	}
	if first.Source != nil {
		t.Error("the first origin was changed in place")
	}
}
