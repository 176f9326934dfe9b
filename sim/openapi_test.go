package sim_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestEveryServedKindHasASchema(t *testing.T) {
	c := empty.Fork()
	apply(t, c, "https://oplab.example/argo-cd/crds.yaml")
	for c.Step(c.Now()) {
	}
	documents := map[string]string{}
	for _, kind := range viewOf(c).Kinds {
		version := "/openapi/v3/apis/" + kind.GroupVersion().String()
		if kind.GroupVersion().Group == "" {
			version = "/openapi/v3/api/v1"
		}
		for _, path := range []string{"/openapi/v2", version} {
			if documents[path] == "" {
				_, documents[path] = request(t, c, http.MethodGet, path, "", "")
			}
			if !strings.Contains(documents[path], `"kind":"`+kind.Kind+`"`) {
				t.Errorf("%s lacks %s: %.200s", path, kind.Kind, documents[path])
			}
		}
	}
	if documents["/openapi/v3/apis/argoproj.io/v1alpha1"] == "" {
		t.Error("the CRD was not among the kinds")
	}
}
