package loop_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/stream"
	"oplab/sim/internal/builtin"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/fidelity"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/store"
)

// convertBuoy converts between v1, which has spec.depth in metres, and v2, which has spec.centimetres.
// Some depths make it misbehave.
func convertBuoy(request *apiextensionsv1.ConversionRequest) *apiextensionsv1.ConversionResponse {
	var buoy unstructured.Unstructured
	if err := buoy.UnmarshalJSON(request.Objects[0].Raw); err != nil {
		panic(err)
	}
	buoy.SetAPIVersion(request.DesiredAPIVersion)
	buoy.SetFinalizers([]string{"example.org/ignored"})
	spec, _ := buoy.Object["spec"].(map[string]any)
	if depth, found := spec["depth"].(int64); found {
		buoy.Object["spec"] = map[string]any{"centimetres": depth * 100}
	} else if centimetres, found := spec["centimetres"].(int64); found {
		buoy.Object["spec"] = map[string]any{"depth": centimetres / 100}
	}
	switch spec["depth"] {
	case int64(13):
		return &apiextensionsv1.ConversionResponse{Result: metav1.Status{Message: "unlucky"}}
	case int64(14):
		buoy.SetName("other")
	}
	data, _ := json.Marshal(&buoy)
	return &apiextensionsv1.ConversionResponse{
		Result:           metav1.Status{Status: metav1.StatusSuccess},
		ConvertedObjects: []runtime.RawExtension{{Raw: data}},
	}
}

var converter = &loop.Program{
	Name:        "converter",
	Image:       observe.Image{Repository: "example.org/converter"},
	Conversions: map[string]loop.Conversion{"/convert": convertBuoy},
	Start: func(c *loop.Context) error {
		c.ServeTLS([]byte("ca"))
		return nil
	},
}

const (
	buoyDefinition = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/buoys.example.org"
	converterPod   = "/api/v1/namespaces/default/pods/converter"
	buoysV1        = "/apis/example.org/v1/namespaces/default/buoys"
	buoysV2        = "/apis/example.org/v2/namespaces/default/buoys"
)

// testCluster is a whole cluster, which is driven by requests.
type testCluster struct {
	*loop.Loop
	t *testing.T
}

// newConvertingCluster returns a cluster in which the converter runs, and which has one buoy that is 4 metres deep.
func newConvertingCluster(t *testing.T) testCluster {
	backend := &registry.Backend{Store: store.New(), Chance: chance.New(1)}
	backend.SetNow(time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC))
	system := &loop.System{Controllers: builtin.Controllers(), Programs: []*loop.Program{converter}}
	system.Simulated = func() *fidelity.List { return &fidelity.List{} }
	c := testCluster{loop.New(system, backend), t}
	if err := builtin.Bootstrap(c.Loop); err != nil {
		t.Fatal(err)
	}
	c.advance()
	c.apply(converterPod, `{apiVersion: v1, kind: Pod, metadata: {name: converter, labels: {app: converter}},
		spec: {containers: [{name: main, image: "example.org/converter:1"}]}}`, `"uid"`)
	c.apply("/api/v1/namespaces/default/services/converter", `{apiVersion: v1, kind: Service,
		metadata: {name: converter}, spec: {selector: {app: converter}, ports: [{port: 443}]}}`, `"uid"`)
	c.apply(buoyDefinition, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: buoys.example.org},
		spec: {group: example.org, scope: Namespaced, names: {kind: Buoy, plural: buoys},
			conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1],
				clientConfig: {caBundle: Y2E=, service: {namespace: default, name: converter, path: /convert}}}},
			versions: [
				{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties:
					{spec: {type: object, properties: {depth: {type: integer}}}}}}},
				{name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties:
					{spec: {type: object, properties: {centimetres: {type: integer}}}}}}}]}}`, `"uid"`)
	c.advance()
	c.setDepth("4")
	return c
}

// advance runs the cluster for a minute.
func (c testCluster) advance() {
	limit := c.Now().Add(time.Minute)
	for next, busy := c.Next(); busy && next.Before(limit); next, busy = c.Next() {
		c.MoveClock(next)
		c.Step()
	}
}

// send sends a request, and checks that the response contains want.
func (c testCluster) send(method, path, format, body, want string) *stream.Stream {
	c.t.Helper()
	r := httptest.NewRequestWithContext(c.t.Context(), method, path, strings.NewReader(body))
	r.Header.Set("Content-Type", format)
	w := httptest.NewRecorder()
	watch := c.Serve(w, r, []byte(body))
	if !strings.Contains(w.Body.String(), want) {
		c.t.Fatalf("%s %s: want %s in %s", method, path, want, w.Body)
	}
	return watch
}

func (c testCluster) get(path, want string) *stream.Stream {
	c.t.Helper()
	return c.send(http.MethodGet, path, "", "", want)
}

func (c testCluster) apply(path, body, want string) {
	c.t.Helper()
	c.send(http.MethodPatch, path+"?fieldManager=test&force=true", "application/apply-patch+yaml", body, want)
}

func (c testCluster) merge(path, body, want string) {
	c.t.Helper()
	c.send(http.MethodPatch, path, "application/merge-patch+json", body, want)
}

func (c testCluster) setDepth(depth string) {
	c.t.Helper()
	buoy := `{apiVersion: example.org/v1, kind: Buoy, metadata: {name: north}, spec: {depth: ` + depth + `}}`
	c.apply(buoysV1+"/north", buoy, `"spec":{"depth":`+depth+`}`)
}

func TestAPodConvertsReadsWritesAndWatches(t *testing.T) {
	c := newConvertingCluster(t)
	c.get(buoysV2+"/north", `"spec":{"centimetres":400}`)
	c.get(buoysV2, `"spec":{"centimetres":400}`)
	watch := c.get(buoysV2+"?watch=true", "")

	c.merge(buoysV2+"/north", `{"spec":{"centimetres":700}}`, `"spec":{"centimetres":700}`)
	c.get(buoysV1+"/north", `"spec":{"depth":7}`)
	// The owner of a field in one version owns the field that it is converted to.
	const five = `{apiVersion: example.org/v1, kind: Buoy, metadata: {name: north}, spec: {depth: 5}}`
	c.send(http.MethodPatch, buoysV1+"/north?fieldManager=rival", "application/apply-patch+yaml", five,
		"using example.org/v2: .spec.centimetres")

	const south = `{apiVersion: example.org/v2, kind: Buoy, metadata: {name: south}, spec: {centimetres: 900}}`
	c.apply(buoysV2+"/south", south, `"spec":{"centimetres":900}`)
	stored := c.Get(schema.GroupResource{Group: "example.org", Resource: "buoys"}, "default", "south")
	if !strings.Contains(string(stored.JSON), `"spec":{"depth":9}`) || len(stored.Finalizers) > 0 {
		t.Errorf("the store has %s", stored.JSON)
	}

	// The events were converted when they happened, so they can be read after the pod has gone.
	c.send(http.MethodDelete, converterPod, "", "", "")
	c.advance()
	c.merge(buoysV1+"/north", `{"spec":{"depth":1}}`, `"depth":1`)
	data, _ := watch.Pending()
	events := strings.Split(strings.TrimSpace(string(data)), "\n")
	wanted := []string{`"centimetres":400`, `"centimetres":700`, `"centimetres":900`, "connection refused"}
	for i, want := range wanted {
		if len(events) != len(wanted) || !strings.Contains(events[i], want) {
			t.Fatalf("want %s in event %d of %s", want, i, data)
		}
	}
	if watch.Open() {
		t.Error("the watch goes on after an error")
	}
}

func TestEachClusterCallsItsOwnConversionWebhook(t *testing.T) {
	c := newConvertingCluster(t)
	fork := testCluster{c.Fork(), t}
	fork.send(http.MethodDelete, converterPod, "", "", "")
	fork.advance()
	fork.get(buoysV2, `connect: connection refused"`)
	c.get(buoysV2, `"centimetres":400`)
}

func TestAConversionThatGoesWrongSaysHow(t *testing.T) {
	c := newConvertingCluster(t)
	c.setDepth("13")
	c.get(buoysV2, "conversion webhook for example.org/v1, Kind=Buoy failed: unlucky")
	c.setDepth("14")
	c.get(buoysV2, "returned invalid object: must have the same name: north != other")

	configure := func(client string) {
		c.merge(buoyDefinition, `{"spec":{"conversion":{"webhook":{"clientConfig":`+client+`}}}}`, `"uid"`)
	}
	configure(`{"service":{"path":"/other"}}`)
	c.get(buoysV2, "the server could not find the requested resource")
	configure(`{"caBundle":null}`)
	c.get(buoysV2, "x509: certificate signed by unknown authority")
	configure(`{"service":null,"url":"https://example.org"}`)
	c.get(buoysV2, "webhooks at a URL are not simulated")
}
