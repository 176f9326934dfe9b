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

// The wall clock stands still here, so in the first cluster every old entry has the very time that upstream gives a new one.
func TestManagersTimesDoNotDependOnTheWallClock(t *testing.T) {
	const merge, applied = "application/merge-patch+json", "application/apply-patch+yaml"
	const deployment, database = "/apis/apps/v1/namespaces/default/deployments/it", "/apis/example.com/v1/namespaces/default/databases/it"
	manifests := map[string]string{
		deployment: `{apiVersion: apps/v1, kind: Deployment, metadata: {name: it, labels: {%s}}, spec: {selector: {matchLabels: {a: b}},
			template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: nginx}]}}}}`,
		database: `{apiVersion: example.com/v1, kind: Database, metadata: {name: it, labels: {%s}}, spec: {engine: postgres, replicas: 1}}`,
	}
	synctest.Test(t, func(t *testing.T) {
		for _, ahead := range []time.Duration{0, time.Hour} {
			base := sim.New(sim.Options{Start: time.Now().Add(ahead)})
			apply(t, base, "https://oplab.example/database/crds.yaml")
			for path, manifest := range manifests {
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
					c.Control(func(inside observe.Control) { inside.Pause([]string{"deployment"}) })
					c.Advance(time.Minute)
					var renewed []string
					for _, entry := range patch(write.subresource, write.format, write.body).ManagedFields {
						if entry.Time.Time.Equal(c.Now()) {
							renewed = append(renewed, string(entry.Operation)+"/"+entry.Subresource)
						}
					}
					if !slices.Equal(renewed, write.renewed) {
						t.Errorf("%v from the wall clock, %s of %s renewed %q, want %q", ahead, write.name, path, renewed, write.renewed)
					}
				}
			}
		}
	})
}
