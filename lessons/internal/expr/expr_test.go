package expr

import (
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
)

// fakeWorld has one file of each kind, and an API server that gives a fixed status.
type fakeWorld struct {
	World
	status    int
	requested string
}

func (*fakeWorld) May(user string, p observe.Permission) bool {
	return user == "dana" && p.Namespace == "shop"
}

func (*fakeWorld) LearnerFile(name string) []byte {
	return map[string][]byte{"notes": []byte("\ufeffone\r\ntwo")}[name]
}

func (*fakeWorld) LessonFile(name string) ([]byte, bool) {
	return []byte(`{"apiVersion": "example.com/v1", "kind": "Toad"}`), name == "toad.yaml"
}

func (w *fakeWorld) ScratchAPI() (string, http.RoundTripper) { return "https://cluster", w }

func (w *fakeWorld) RoundTrip(r *http.Request) (*http.Response, error) {
	w.requested = r.URL.String()
	const body = `{"apiVersion": "example.com/v1", "kind": "Toad", "spec": {"warts": 3}}`
	return &http.Response{StatusCode: w.status, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func evaluate(t *testing.T, source string, world World) (any, error) {
	t.Helper()
	program, err := CompileCondition(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	toads := observe.Kind{
		GroupVersionKind: schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Toad"},
		Resource:         schema.GroupResource{Group: "example.com", Resource: "toads"},
		Namespaced:       true,
		Custom:           true,
	}
	view := observe.View{
		Kinds:   []observe.Kind{toads},
		Outside: observe.Outside{"bookings/b": "two", "bookings/a": "one", "other": "three"},
		Journal: []observe.Entry{{Kind: observe.Acted, Actor: "toad"}, {Kind: observe.Problem, Actor: "toad"}},
	}
	return program(Input{View: view, World: world, Failed: "crd", Order: []string{"a", "b"}}.Variables())
}

func TestConditionsThatHold(t *testing.T) {
	for _, source := range []string{
		"!done && failed == 'crd' && order[1] == 'b'",
		"serves('toads') && learned('Toad') && !serves('frogs')",
		"decisions('toad') == 1 && decisions('frog') == 0",
		"outside('bookings/') == ['one', 'two']",
		"may('dana', 'get', 'toads', 'shop') && !may('dana', 'get', 'toads')",
		`file('notes') == 'one\ntwo' && file('missing') == ''`,
		"accepts('toad.yaml') && stored('toad.yaml').spec.warts == 3",
	} {
		if value, err := evaluate(t, source, &fakeWorld{status: http.StatusCreated}); value != true {
			t.Errorf("%s gives %v, %v", source, value, err)
		}
	}
}

func TestARefusedManifestIsFalseButAMissingOneIsAnError(t *testing.T) {
	world := &fakeWorld{status: http.StatusUnprocessableEntity}
	if value, err := evaluate(t, "accepts('toad.yaml')", world); value != false || err != nil {
		t.Errorf("a refused manifest gives %v, %v", value, err)
	}
	const want = "https://cluster/apis/example.com/v1/namespaces/default/toads?dryRun=All&fieldValidation=Strict"
	if world.requested != want {
		t.Errorf("it was sent to %s", world.requested)
	}
	if _, err := evaluate(t, "accepts('gone.yaml')", world); err == nil {
		t.Error("a missing manifest gives no error")
	}
}

func TestMistakesAreFoundWhenCompiling(t *testing.T) {
	for source, want := range map[string]string{
		"done = true":        "(compare with ==)",
		"decisions('toad')":  "this gives int, but must give bool",
		"may('dana', 'get')": "undeclared reference to 'may'",
		"@cluster == null":   "Syntax error",
	} {
		if _, err := CompileCondition(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", source, err, want)
		}
	}
}

func TestAnAnswerIsAStringOrAListOfStrings(t *testing.T) {
	for source, want := range map[string]any{"'one'": "one", "['one', '1']": []string{"one", "1"}} {
		program, err := CompileAnswer(source)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := program(Input{}.Variables()); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %#v, %v", source, got, err)
		}
	}
}
