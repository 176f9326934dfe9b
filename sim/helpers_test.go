package sim_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"

	"oplab/internal/cluster/observe"
	"oplab/internal/limits/heapfloor"
	"oplab/sim"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/operators"
)

func TestMain(m *testing.M) {
	heapfloor.Reserve()
	goleak.VerifyTestMain(m)
}

var start = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

var empty = sim.New(sim.Options{Seed: 1, Start: start}).Snapshot()

const shop = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec: {containers: [{name: web, image: "nginx:1.29"}]}
`

func clientOf(c *sim.Cluster) kubernetes.Interface { return kubernetes.NewForConfigOrDie(c.Config()) }

func viewOf(c *sim.Cluster) (view *observe.View) {
	c.Inspect(func(inside observe.Cluster) { view = new(inside.View()) })
	return view
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// request sends a request as the administrator, and returns the status code and the body.
func request(t testing.TB, c *sim.Cluster, method, path, contentType, body string) (int, string) {
	t.Helper()
	config := c.Config()
	r, err := http.NewRequestWithContext(t.Context(), method, config.Host+path, strings.NewReader(body))
	must(t, err)
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("User-Agent", "test")
	response, err := config.Transport.RoundTrip(r)
	must(t, err)
	defer func() { must(t, response.Body.Close()) }()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(answer)
}

// send is request for a JSON merge patch, or for a request that has no body.
func send(t testing.TB, c *sim.Cluster, method, path, body string) (int, string) {
	t.Helper()
	contentType := ""
	if method == http.MethodPatch {
		contentType = "application/merge-patch+json"
	}
	return request(t, c, method, path, contentType, body)
}

// apply does a server-side apply. The argument is YAML, or an address on the offline web.
func apply(t testing.TB, c *sim.Cluster, manifests string) {
	t.Helper()
	data := []byte(manifests)
	if strings.HasPrefix(manifests, "https://") {
		var err error
		data, err = operators.Fetch(manifests, nil)
		must(t, err)
	}
	for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(data), 4096); ; {
		var obj unstructured.Unstructured
		err := decoder.Decode(&obj)
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		kind, _ := viewOf(c).Kind(obj.GroupVersionKind().GroupKind().String())
		path := "/" + registry.Root(kind.GroupVersion())
		if namespace := obj.GetNamespace(); namespace != "" {
			path += "/namespaces/" + namespace
		} else if kind.Namespaced {
			path += "/namespaces/default"
		}
		body, err := obj.MarshalJSON()
		must(t, err)
		path += "/" + kind.Resource.Resource + "/" + obj.GetName()
		path += "?fieldManager=test&fieldValidation=Strict&force=true"
		code, answer := request(t, c, http.MethodPatch, path, "application/apply-patch+yaml", string(body))
		if code >= 300 {
			t.Fatalf("apply %s: %s", obj.GetName(), answer)
		}
	}
}

// dump returns the clock and every stored byte.
func dump(c *sim.Cluster) string {
	view := viewOf(c)
	var all strings.Builder
	all.WriteString(view.Now.String() + "\n")
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			all.Write(o.JSON)
		}
	}
	return all.String()
}
