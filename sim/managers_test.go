package sim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/observe"
	"oplab/sim"
)

// The wall clock stands still inside synctest. So in the first cluster, every old entry of managedFields has exactly
// the time that upstream gives to a new entry.
func TestManagersTimesDoNotDependOnTheWallClock(t *testing.T) {
	manifests := map[string]string{
		"/apis/apps/v1/namespaces/default/deployments/it": `{
			apiVersion: apps/v1, kind: Deployment, metadata: {name: it, labels: {%s}},
			spec: {selector: {matchLabels: {a: b}},
			template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: nginx}]}}}}`,
		"/apis/example.com/v1/namespaces/default/databases/it": `{
			apiVersion: example.com/v1, kind: Database, metadata: {name: it, labels: {%s}},
			spec: {engine: postgres, replicas: 1}}`,
	}
	synctest.Test(t, func(t *testing.T) {
		for _, ahead := range []time.Duration{0, time.Hour} {
			base := sim.New(sim.Options{Start: time.Now().Add(ahead)})
			apply(t, base, "https://oplab.example/database/crds.yaml")
			for path, manifest := range manifests {
				checkManagersTimes(t, base, path, manifest)
			}
		}
	})
}

// checkManagersTimes tries several writes to one object, and checks which entries of managedFields get a new time.
func checkManagersTimes(t *testing.T, base *sim.Cluster, path, manifest string) {
	const merge, applied = "application/merge-patch+json", "application/apply-patch+yaml"
	for _, write := range []struct {
		name, subresource, format, body string
		renewed                         []string
	}{
		{"no change", "", merge, `{}`, nil},
		{"a removal", "", merge, `{"metadata": {"labels": {"one": null}}}`, nil},
		{"a change", "", merge, `{"metadata": {"labels": {"one": "new"}}}`, []string{"Update/"}},
		{"the status", "/status", merge, `{"status": {"observedGeneration": 2}}`, []string{"Update/status"}},
		{"the same apply", "", applied, fmt.Sprintf(manifest, "own: old"), nil},
		{"another apply", "", applied, fmt.Sprintf(manifest, "own: new"), []string{"Apply/"}},
	} {
		c := base.Snapshot().Fork()
		patch := func(subresource, format, body string) (obj metav1.PartialObjectMetadata) {
			code, answer := request(t, c, http.MethodPatch, path+subresource+"?fieldManager=test", format, body)
			if code >= 300 {
				t.Fatal(answer)
			}
			must(t, json.Unmarshal([]byte(answer), &obj))
			return obj
		}
		patch("", applied, fmt.Sprintf(manifest, "own: old"))
		patch("", merge, `{"metadata": {"labels": {"one": "old", "two": "old"}}}`)
		patch("/status", merge, `{"status": {"observedGeneration": 7}}`)
		c.Control(func(control observe.Control) { control.Pause([]string{"deployment"}) })
		c.Advance(time.Minute)

		var renewed []string
		for _, entry := range patch(write.subresource, write.format, write.body).ManagedFields {
			if entry.Time.Time.Equal(c.Now()) {
				renewed = append(renewed, string(entry.Operation)+"/"+entry.Subresource)
			}
		}
		if !slices.Equal(renewed, write.renewed) {
			t.Errorf("%v from the wall clock, %s of %s renewed %q, want %q",
				time.Until(base.Now()), write.name, path, renewed, write.renewed)
		}
	}
}
