package sim_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"oplab/sim"
)

var newFixture = flag.String("fixture", "", "a new name under testdata, for a cluster in the present format")

var inFixture = []string{"cert-manager", "cloudnative-pg", "etcd", "flight"}

// makeFixture saves a busy cluster, which has queued keys, timers, logs and entries in its outside world.
func makeFixture(t *testing.T, path string) {
	c := sim.New(sim.Options{Seed: 1, Start: start})
	for _, part := range []string{"crds", "operator", "sample"} {
		for _, name := range inFixture {
			apply(t, c, "https://oplab.example/"+name+"/"+part+".yaml")
		}
		c.Advance(10 * time.Second)
	}
	request(t, c, http.MethodDelete, "/api/v1/namespaces/default/secrets/web-tls", "", "")
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(t, json.NewEncoder(w).Encode(c.Snapshot()))
	must(t, w.Close())
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, packed.Bytes(), 0o644))
}

// Each file is a cluster that a release has saved. Never change a file. When the format changes, add another file.
func TestEveryReleasedClusterOpensAndContinues(t *testing.T) {
	if *newFixture != "" {
		makeFixture(t, filepath.Join("testdata", *newFixture+".json.gz"))
	}
	files, _ := filepath.Glob("testdata/format-*.json.gz")
	if len(files) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, name := range files {
		hasAll := strings.Contains(name, "all-operators")
		if hasAll && testing.Short() {
			continue
		}
		packed, err := os.ReadFile(name)
		must(t, err)
		r, err := gzip.NewReader(bytes.NewReader(packed))
		must(t, err)
		var saved sim.Snapshot
		must(t, json.NewDecoder(r).Decode(&saved))
		c := saved.Fork()
		c.Advance(10 * time.Minute)
		var cases []operatorCase
		for _, s := range operatorCases {
			if slices.Contains(inFixture, s.name) {
				s.check(t, c)
			}
			if slices.Contains(inFixture, s.name) || hasAll {
				cases = append(cases, s)
			}
		}
		checkOperatorsStartAgain(t, c, cases)
		code, _ := request(t, c, http.MethodGet, "/api/v1/namespaces/default/secrets/web-tls", "", "")
		if code != http.StatusOK {
			t.Errorf("%s: the Secret that was about to be created again gives %d", name, code)
		}
		checkHasTheDefaults(t, name, c)
	}
}

// checkOperatorsStartAgain checks that new pods of the operators can work with the permissions that were saved.
func checkOperatorsStartAgain(t *testing.T, c *sim.Cluster, cases []operatorCase) {
	for _, replicas := range []string{"0", "1"} {
		for _, s := range cases {
			path := "/apis/apps/v1/namespaces/" + s.operatorNamespace + "/" + s.workload + "/scale"
			send(t, c, http.MethodPatch, path, `{"spec":{"replicas":`+replicas+`}}`)
		}
		c.Advance(time.Minute)
	}
	for _, s := range cases {
		if s.edits != nil {
			send(t, c, http.MethodPatch, pathOf(viewOf(c), s.kind, s.namespace, s.object), `{"spec":`+s.edits[0]+`}`)
		}
	}
	c.Advance(10 * time.Minute)
	for _, s := range cases {
		s.check(t, c)
	}
}

// checkHasTheDefaults checks that a cluster has all that a new one has, and that controllers which need it can work.
func checkHasTheDefaults(t *testing.T, name string, c *sim.Cluster) {
	fresh, opened := viewOf(sim.New(sim.Options{Start: start})), viewOf(c)
	for _, kind := range fresh.Kinds {
		for _, o := range fresh.List(kind.Resource, "") {
			switch found := o.Ref().In(opened); {
			case o.Kind == "Event":
			case found == nil:
				t.Errorf("%s: %s is missing", name, o.Ref())
			case found.Origin != nil && !found.Origin.IsDefault():
				t.Errorf("%s: %s counts as the user's own", name, o.Ref())
			}
		}
	}
	const quotas = "/api/v1/namespaces/default/resourcequotas"
	send(t, c, http.MethodPost, quotas, `{"metadata":{"name":"q"},"spec":{"hard":{"replicationcontrollers":"3"}}}`)
	c.Advance(time.Second)
	if _, body := send(t, c, http.MethodGet, quotas+"/q", ""); !strings.Contains(body, `"used":{"replicationcon`) {
		t.Errorf("%s: the quota controller did not work: %s", name, body)
	}
}

func TestAWebhookThatIsDownDoesNotStopAnUpgrade(t *testing.T) {
	c := sim.New(sim.Options{Start: start})
	const role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/system:controller:resourcequota-controller"
	send(t, c, http.MethodDelete, role, "")
	send(t, c, http.MethodDelete, "/api/v1/nodes/dev-worker2", "")
	apply(t, c, `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
  metadata: {name: a},
  webhooks: [{name: a.b.c, sideEffects: None, admissionReviewVersions: [v1],
    clientConfig: {service: {namespace: default, name: gone}},
    rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}]}]}`)
	data, err := json.Marshal(c.Snapshot())
	must(t, err)
	var saved sim.Snapshot
	must(t, json.Unmarshal(bytes.Replace(data, []byte(`{"Version":2,`), []byte(`{"Version":1,`), 1), &saved))
	for path, want := range map[string]int{role: http.StatusOK, "/api/v1/nodes/dev-worker2": http.StatusNotFound} {
		if code, _ := send(t, saved.Fork(), http.MethodGet, path, ""); code != want {
			t.Errorf("%s gives %d, want %d", path, code, want)
		}
	}
}
