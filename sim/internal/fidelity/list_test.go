package fidelity

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

var testList = &List{
	OperatorGroups: []string{"db.example"},
	Cannot: func(c *corev1.Container) string {
		if c.Command[0] == "echo" {
			return ""
		}
		return c.Command[0]
	},
	Kinds: map[schema.GroupKind]Kind{
		{Group: "db.example", Kind: "Pooler"}: {Idle: "Nothing pools."},
		{Group: "db.example", Kind: "Cluster"}: {
			IgnoredAnnotations: []string{"db.example/fence", "hooks.db.example/*"},
			Fields: &Field{Children: map[string]*Field{"spec": {Children: map[string]*Field{
				"labels":     {},
				"wal":        {Ignored: true, Effect: "There is one volume."},
				"type":       {Values: []string{"small"}},
				"methods":    {IgnoredValues: []string{"snapshot"}},
				"users":      {Children: map[string]*Field{"name": {}}},
				"containers": {Role: Container},
				"probe":      {Role: Command},
			}}}},
		},
	},
}

func check(t *testing.T, kind, manifest string) (texts []string) {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(manifest), &fields); err != nil {
		t.Fatal(err)
	}
	defaults := map[string]any{"spec.uid": 26, "spec.monitoring.enabled": false}
	for _, notice := range testList.Check(Subject{
		Kind:    schema.ParseGroupKind(kind),
		Fields:  func() map[string]any { return fields },
		Default: func(path []string) any { return defaults[strings.Join(path, ".")] },
	}) {
		texts = append(texts, notice.Text)
	}
	return texts
}

func TestAFieldGetsANoticeUnlessItIsListed(t *testing.T) {
	const stored = " is not simulated. The lab stores it, but does not act on it."
	for manifest, want := range map[string][]string{
		`{kind: Cluster, status: {x: 1}, spec: {labels: {a: {b: c}}, type: small}}`: nil,
		`spec: {a: null, b: "", c: []}`:                                             nil,
		`spec: {uid: 26, monitoring: {enabled: false}}`:                             nil,
		`spec: {containers: [{command: [echo]}, {name: plain}]}`:                    nil,

		`spec: {uid: 27}`:                        {"The field spec.uid" + stored},
		`spec: {monitoring: {enabled: true}}`:    {"The field spec.monitoring" + stored},
		`spec: {pdb: false, acme: {}}`:           {"The field spec.acme" + stored, "The field spec.pdb" + stored},
		`data: x`:                                {"The field data" + stored},
		`spec: {"a\nb": 1}`:                      {`The field spec.a\nb` + stored},
		`spec: {wal: {size: 1}}`:                 {"The field spec.wal is not simulated. There is one volume."},
		`spec: {type: large}`:                    {"The value large of spec.type" + stored},
		`spec: {methods: [copy, snapshot]}`:      {"The value snapshot of spec.methods[1]" + stored},
		`spec: {users: [{name: a}, {login: b}]}`: {"The field spec.users[1].login" + stored},
		`metadata: {annotations: {db.example/fence: a, db.example/fences: b, hooks.db.example/pre: c}}`: {
			"The annotation db.example/fence" + stored, "The annotation hooks.db.example/pre" + stored,
		},
		`spec: {containers: [{command: [perl]}], probe: {command: [psql]}}`: {
			`The command in spec.containers[0] is not simulated, because the lab does not run perl. ` +
				"The container's log shows how far it got.",
			`The command in spec.probe is not simulated, because the lab does not run psql. ` +
				"The lab treats the command as successful.",
		},
	} {
		if diff := cmp.Diff(want, check(t, "Cluster.db.example", manifest)); diff != "" {
			t.Errorf("%s:\n%s", manifest, diff)
		}
	}
}

func TestAKindGetsANoticeIfOnlyARealOperatorActsOnIt(t *testing.T) {
	for kind, want := range map[string][]string{
		"Pooler.db.example":   {"The kind Pooler is not simulated. Nothing pools."},
		"Newer.db.example":    {"The kind Newer is not simulated. " + IdleInOperator},
		"Widget.mine.example": nil,
	} {
		if diff := cmp.Diff(want, check(t, kind, "spec: {a: 1}")); diff != "" {
			t.Errorf("%s:\n%s", kind, diff)
		}
	}
}

func TestNoticesAreFewAndShort(t *testing.T) {
	manifest := "spec:\n"
	for i := range 100 {
		manifest += fmt.Sprintf("  f%d%s: 1\n", i, strings.Repeat("x", 500))
	}
	texts := check(t, "Cluster.db.example", manifest)
	if len(texts) != maxNotices || len(texts[0]) > 200 {
		t.Errorf("got %d notices, and the first has %d bytes", len(texts), len(texts[0]))
	}
}
