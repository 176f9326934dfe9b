package dryrun

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"oplab/sim"
	"oplab/sim/shell"
)

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kites.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kite, plural: kites}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [colour]
              properties:
                colour: {type: string, enum: [red, blue]}
                tails: {type: integer, minimum: 1}
`

const kite = `apiVersion: example.com/v1
kind: Kite
metadata:
  name: mine
spec:
  colour: red
  tails: 2
`

const pod = `apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
spec:
  containers:
    - name: web
      image: nginx
      ports:
        - containerPort: 80
`

// newDryRunner returns an Apply that uses the real kubectl, on a cluster that has a Kite named "stored".
func newDryRunner(t *testing.T) Apply {
	cluster := sim.New(sim.Options{})
	run := func(ctx context.Context, command, manifest string) (string, bool, error) {
		var stderr strings.Builder
		status, err := shell.New(cluster, nil).Run(ctx, `printf %s "$1" | `+command, io.Discard, &stderr, manifest)
		return stderr.String(), status == 0, err
	}
	for _, manifest := range []string{crd, strings.Replace(kite, "mine", "stored", 1)} {
		if stderr, ok, _ := run(t.Context(), "kubectl apply -f -", manifest); !ok {
			t.Fatal(stderr)
		}
	}
	return func(ctx context.Context, manifest string) (string, bool, error) {
		return run(ctx, "kubectl apply --dry-run=server -f -", manifest)
	}
}

func TestProblemsAreReportedOnTheirLines(t *testing.T) {
	apply := newDryRunner(t)
	with := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	for _, c := range []struct {
		text string
		// want holds the start of each message.
		want []Problem
	}{
		{kite, nil},
		{"\ufeff---\r\n# Nothing.\r\n---\r\n" + with(kite, "\n", "\r\n") + "---", nil},
		{
			"kind: Namespace\napiVersion: v1\nmetadata: {name: new}\n---\n" +
				with(kite, "mine", "mine\n  namespace: new"),
			nil,
		},
		{with(kite, "mine", "mine\n  namespace: new"), []Problem{{5, `namespaces "new" not found`}}},
		{with(kite, "Kite", "Bite"), []Problem{{2, `no matches for kind "Bite"`}}},
		{with(kite, "tails", "tales"), []Problem{{7, `unknown field "spec.tales"`}}},
		{with(kite, "tails", "tales", "mine", "stored"), []Problem{{7, `unknown field "spec.tales"`}}},
		{with(kite, "2", "0", "mine", "stored"), []Problem{{7, "spec.tails: Invalid value: 0"}}},
		{
			with(kite, "red", "pink", "2", "0"),
			[]Problem{{6, `spec.colour: Unsupported value: "pink"`}, {7, "spec.tails: Invalid value: 0"}},
		},
		{with(kite, "  colour: red\n", ""), []Problem{{5, "spec.colour: Required value"}}},
		{with(kite, "  tails", "\ttails"), []Problem{{7, "found a tab character"}}},
		{
			with(kite, "  colour", "\tcolour"),
			[]Problem{{6, "found character that cannot start any token (indent with spaces"}},
		},
		{with(kite, "  tails", "    tails"), []Problem{{7, "mapping values are not allowed"}}},
		{with(kite, "kind: Kite\n", ""), []Problem{{1, "kind not set"}}},
		{
			kite + "---\n" + with(pod, "      image: nginx\n", ""),
			[]Problem{{17, "spec.containers[0].image: Required value"}},
		},
		{with(pod, "80", "http"), []Problem{{12, "cannot unmarshal string"}}},
		{
			with(pod, "name: web\n  labels", "name: Web\n  labels"),
			[]Problem{{4, `metadata.name: Invalid value: "Web"`}},
		},
		{
			with(crd, "kites.example", "boats.example", "type: integer", "type: int"),
			[]Problem{{4, "metadata.name: Invalid"}, {22, "spec.validation.openAPIV3Schema"}},
		},
		{
			"{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\",\n\"metadata\": {\"name\": \"a\"},\n\"date\": {}}",
			[]Problem{{3, `unknown field "date"`}},
		},
	} {
		report, err := Check(t.Context(), "a.yaml", c.text, apply)
		same := func(got, want Problem) bool {
			return got.Line == want.Line && strings.HasPrefix(got.Message, want.Message)
		}
		if err != nil || report.Skipped != "" || !slices.EqualFunc(report.Problems, c.want, same) {
			t.Errorf("%s\ngot %+v (%v)\nwant %+v", c.text, report, err, c.want)
		}
	}
}

func TestAnEditOfAnObjectThatHasSinceChangedIsNoConflict(t *testing.T) {
	text := strings.NewReplacer("mine", "stored\n  resourceVersion: \"1\"", "tails: 2", "tails: 0").Replace(kite)
	report, err := Check(t.Context(), "/tmp/kubectl-edit-1.yaml", text, newDryRunner(t))
	if err != nil || len(report.Problems) != 1 || report.Problems[0].Line != 8 {
		t.Errorf("got %+v (%v), want only the problem of line 8", report, err)
	}
}

func TestSomeFilesAreNotTried(t *testing.T) {
	for name, text := range map[string]string{
		"values.yaml":            "replicas: 2\n",
		"chart/Chart.yaml":       "apiVersion: v2\n",
		"chart/templates/a.yaml": kite,
		"long.yaml":              kite + strings.Repeat("#", MaxBytes),
		"many.yaml":              strings.Repeat(kite+"---\n", maxDocuments+1),
	} {
		if report, err := Check(t.Context(), name, text, nil); report.Skipped == "" || err != nil {
			t.Errorf("%s: %+v, %v", name, report, err)
		}
	}
}
