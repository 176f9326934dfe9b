package sim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"oplab/internal/cluster/object"
	"oplab/sim"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

func TestAMillionReplicasDoNoHarm(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills a cluster")
	}
	c := empty.Fork()
	apply(t, c, strings.Replace(shop, "replicas: 3", "replicas: 1000000", 1))
	c.Advance(10 * time.Second)
	view := viewOf(c)
	if pods := len(view.List(object.ResourceOf[corev1.Pod](), "")); pods != registry.MaxPods {
		t.Errorf("there are %d pods", pods)
	}
	d := object.Get[appsv1.Deployment](view, "default", "shop")
	if d.Status.ReadyReplicas != 220 || !strings.Contains(fmt.Sprint(d.Status.Conditions), "exceeded quota") {
		t.Errorf("the Deployment should fill two nodes and name the quota: %+v", d.Status)
	}
	apply(t, c, "{apiVersion: v1, kind: ConfigMap, metadata: {name: there-is-still-room}}")
	apply(t, c, shop)
	if !c.Settle(time.Hour) || len(object.List[corev1.Pod](viewOf(c), "default")) != 3 {
		t.Error("the cluster did not recover")
	}
}

// defaultNamespace returns "default" for a namespaced resource, and "" for any other.
func defaultNamespace(r *registry.Resource) string {
	if r.Namespaced {
		return "default"
	}
	return ""
}

func collectionPath(r *registry.Resource) string {
	path := "/" + registry.Root(r.GroupVersion())
	if r.Namespaced {
		path += "/namespaces/default"
	}
	return path + "/" + r.Resource
}

func TestMalformedRequestsToEveryEndpointGetAStatus(t *testing.T) {
	c := empty.Fork()
	apply(t, c, cnpg+"crds.yaml")
	apply(t, c, shop)
	c.Advance(time.Minute)
	view := viewOf(c)
	bodies := []string{
		"", "null", "[]", "7", `{"metadata":null,"spec":null}`, `{"metadata":[]}`,
		`[{"op":"move","from":"/a","path":""}]`, `[null]`, `{"spec":{"$patch":"nonsense"}}`,
		"a: &a [*a]", "k8s\x00\xff\xff", strings.Repeat("[", 20000),
	}
	queries := []string{
		"limit=x", "continue=x", "resourceVersion=x", "resourceVersion=99999999",
		"watch=1&timeoutSeconds=x&resourceVersion=x", "tailLines=-1",
	}
	for i, r := range apiserver.Resources(view) {
		if testing.Short() && i%5 != 0 {
			continue // A short run tests every fifth resource.
		}
		collection := collectionPath(r)
		name := "none"
		if existing := view.List(r.GroupResource(), defaultNamespace(r)); len(existing) > 0 {
			name = existing[0].Name
		}
		paths := []string{collection, collection + "/" + name}
		for _, sub := range r.Subresources {
			paths = append(paths, collection+"/"+name+"/"+sub.Name)
		}
		for _, path := range paths {
			for _, query := range queries {
				expectNoFailure(t, c, http.MethodGet, path+"?"+query, "", "")
			}
			for _, body := range bodies {
				for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete} {
					expectNoFailure(t, c, method, path+"?dryRun=All", "application/json", body)
				}
				for _, patchType := range kinds.PatchTypes {
					expectNoFailure(t, c, http.MethodPatch, path+"?dryRun=All&fieldManager=test", patchType, body)
				}
			}
		}
	}
}

func TestRandomObjectsOfEveryKindGetAStatus(t *testing.T) {
	c := empty.Fork()
	leaveEmpty := func(*runtime.RawExtension, randfill.Continue) {}
	filler := randfill.NewWithSeed(1).NilChance(0.4).NumElements(0, 2).MaxDepth(14).Funcs(leaveEmpty)
	objectsPerKind := 40
	if testing.Short() {
		objectsPerKind = 5
	}
	for _, r := range kinds.All().Resources {
		path := collectionPath(r)
		for range objectsPerKind {
			obj, err := kinds.Scheme.New(r.GroupVersionKind())
			must(t, err)
			filler.Fill(obj)
			obj.GetObjectKind().SetGroupVersionKind(r.GroupVersionKind())
			meta := reflect.ValueOf(obj).Elem().FieldByName("ObjectMeta")
			meta.Set(reflect.ValueOf(metav1.ObjectMeta{GenerateName: "a"}))
			// Encoding fails if a field that must hold JSON was filled with random bytes.
			if body, err := json.Marshal(obj); err == nil {
				expectNoFailure(t, c, http.MethodPost, path, "application/json", string(body))
			}
		}
		expectNoFailure(t, c, http.MethodGet, path, "", "")
	}
}

// expectNoFailure accepts a success, or any Status except the Status that reports a panic.
func expectNoFailure(t *testing.T, c *sim.Cluster, method, path, contentType, body string) {
	t.Helper()
	code, answer := request(t, c, method, path, contentType, body)
	isOrdinaryStatus := strings.Contains(answer, `"kind":"Status"`) && !strings.Contains(answer, "the simulator failed")
	if code >= http.StatusBadRequest && !isOrdinaryStatus {
		t.Errorf("%s %s as %s with %.60q: got %d %.300s", method, path, contentType, body, code, answer)
	}
}

func TestAnObjectFullOfMistakesGetsABoundedAnswer(t *testing.T) {
	const path = "/apis/apps/v1/namespaces/default/deployments"
	containers := strings.Repeat(`{},`, 20000) + `{}`
	body := `{"metadata":{"name":"a"},"spec":{"template":{"spec":{"containers":[` + containers + `]}}}}`
	code, answer := request(t, empty.Fork(), http.MethodPost, path, "application/json", body)
	if code != http.StatusUnprocessableEntity || len(answer) > 100<<10 {
		t.Errorf("got %d and %d bytes", code, len(answer))
	}
}

func TestASavedObjectThatBreaksANewerRuleCanStillChange(t *testing.T) {
	const path = "/apis/networking.k8s.io/v1/namespaces/default/networkpolicies/fence"
	c := empty.Fork()
	apply(t, c, `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: fence}
spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 192.0.2.0/24}}]}]}
`)
	saved, err := json.Marshal(c.Snapshot())
	must(t, err)
	var older sim.Snapshot
	must(t, json.Unmarshal([]byte(strings.ReplaceAll(string(saved), "192.0.2.0/24", "192.0.2.7/24")), &older))
	c = older.Fork()

	const merge = "application/merge-patch+json"
	code, answer := request(t, c, http.MethodPatch, path, merge, `{"metadata":{"labels":{"a":"b"}}}`)
	if code != http.StatusOK || !strings.Contains(answer, "192.0.2.7/24") {
		t.Errorf("a new label got %d %s", code, answer)
	}
	code, answer = request(t, c, http.MethodPatch, path, merge, `{"spec":{"policyTypes":["Sideways"]}}`)
	if code != http.StatusUnprocessableEntity || strings.Contains(answer, "192.0.2.7") {
		t.Errorf("a new mistake got %d %s", code, answer)
	}
}

func TestWhatIsNotSimulatedSaysSo(t *testing.T) {
	c := empty.Fork()
	for path, want := range map[string]bool{
		"/api/v1/namespaces/default/pods/a/exec":     true,
		"/api/v1/nodes/a/proxy":                      true,
		"/api/v1/namespaces/default/pods/a/nonsense": false,
		"/apis/example.com/v1/widgets":               false,
	} {
		code, answer := request(t, c, http.MethodGet, path, "", "")
		if code != http.StatusNotFound || strings.Contains(answer, "not simulated") != want {
			t.Errorf("%s: got %d %s", path, code, answer)
		}
	}
}
