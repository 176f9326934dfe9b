package outline

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"oplab/sim/internal/fidelity"
)

func asJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestALineBecomesASchema(t *testing.T) {
	file := File{Shapes: map[string]string{"ref": "name*: N"}}
	const ref = `"properties":{"name":{"description":"N","type":"string"}},"required":["name"],"type":"object"}`
	for outline, want := range map[string]string{
		"f: D":             `{"description":"D","type":"string"}`,
		"f int >=1 <=9: D": `{"description":"D","maximum":9,"minimum":1,"type":"integer"}`,
		"f (a|b) =a: D":    `{"default":"a","description":"D","enum":["a","b"],"type":"string"}`,
		"f [] bool: D":     `{"description":"D","items":{"type":"boolean"},"type":"array"}`,
		"f @ref: D":        `{"description":"D",` + ref,
		"f: D\n  name*: N": `{"description":"D",` + ref,
		`f !"It is set": D`: `{"description":"D","type":"string",` +
			`"x-kubernetes-validations":[{"message":"It is set","rule":"self == oldSelf"}]}`,
	} {
		object := fields{}
		if err := file.addFields(object, &fidelity.Field{}, lines(outline)); err != nil {
			t.Errorf("%q: %v", outline, err)
			continue
		}
		if got := asJSON(t, object["properties"].(fields)["f"]); got != want {
			t.Errorf("%q:\n got %s\nwant %s", outline, got, want)
		}
	}
}

func TestAKindBecomesACRD(t *testing.T) {
	crds, err := Read([]byte(`
- group: example.com
  kinds:
    - {kind: Policy, cluster: true, versions: [v2, v1], columns: "Ready: wide [Ready].status"}
`))
	if err != nil || len(crds) != 1 {
		t.Fatalf("got %d CRDs and %v", len(crds), err)
	}
	if crds[0].Name != "policies.example.com" {
		t.Errorf("the name is %s", crds[0].Name)
	}
	spec := asJSON(t, crds[0].Spec)
	for _, want := range []string{
		`"scope":"Cluster"`,
		`{"jsonPath":".status.conditions[?(@.type==\"Ready\")].status","name":"Ready","priority":1,"type":"string"}`,
		"is not simulated",
	} {
		if !strings.Contains(spec, want) {
			t.Errorf("the spec lacks %s:\n%s", want, spec)
		}
	}
	for i, version := range crds[0].Spec["versions"].([]any) {
		if stored := version.(fields)["storage"]; stored != (i == 0) {
			t.Errorf("version %d has storage: %v, but only the first should be stored", i, stored)
		}
	}
}

func TestAMistakeIsReportedWithItsKind(t *testing.T) {
	for entry, want := range map[string]string{
		`fields: "size"`:          `Widget: "size" is not a field`,
		`fields: "size float: D"`: `Widget: size: "float" is no type, shape or rule`,
		`fields: "to @none: D"`:   `Widget: to: "@none" is no type, shape or rule`,
		`columns: "Size"`:         `Widget: "Size" is not a column`,
	} {
		_, err := Read([]byte("- kinds: [{kind: Widget, " + entry + "}]"))
		if err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}

func TestAnOutlineListsWhatIsSimulated(t *testing.T) {
	const outline = "size int: D\nwal open ~: D\nrules [] ~(b): D\nbackup: D\n  path: D\n  ~ tags\n= logLevel"
	got := &fidelity.Field{}
	if err := (File{}).addFields(fields{}, got, lines(outline)); err != nil {
		t.Fatal(err)
	}
	want := &fidelity.Field{Children: map[string]*fidelity.Field{
		"size":     {},
		"wal":      {Ignored: true},
		"rules":    {IgnoredValues: []string{"b"}},
		"backup":   {Children: map[string]*fidelity.Field{"path": {}, "tags": {Ignored: true}}},
		"logLevel": {},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
