package lessons

import (
	"strings"
	"testing"
)

// namesLesson installs a kind only in its second step. Each test replaces HERE with its own YAML.
const namesLesson = `title: Names
setup: |
  kubectl create deployment web --image=nginx
  kubectl create configmap flag --from-literal=colour=teal
steps:
  - id: first
    phase: try
    title: First
    text: Look.
    HERE
  - id: second
    phase: try
    title: Second
    text: Look again.
    setup: |
      kubectl apply -f https://oplab.example/database/crds.yaml
      kubectl get toads || true
`

func checkWith(text string) error {
	course, err := loadLesson(strings.Replace(namesLesson, "HERE", text, 1))
	if err != nil {
		return err
	}
	return course.Check(CheckOptions{})
}

func note(condition string) string { return `notes: [{say: S, when: "` + condition + `"}]` }

func TestTheCheckNamesWhatIsMisspelt(t *testing.T) {
	t.Parallel()
	const goal = "lab: {}\n    solution: kubectl run a --image=nginx\n    goals:\n      - say: S\n        "
	for _, c := range []struct{ text, want string }{
		{
			note("found('deploymnet/web')"),
			`10: no kind called "deploymnet" exists at any time in this lesson; did you mean "Deployment"?`,
		},
		{note("serves('databases.exmaple.com')"), `10: no kind called "databases.exmaple.com"`},
		{note("may('dana', 'get', 'secrezs')"), `10: no kind called "secrezs"`},
		{note("['pods', 'nods'].all(k, objects(k).size() > 0)"), `10: no kind called "nods"`},
		{note("found('podd/' + reply)"), `10: no kind called "podd"`},
		{note("found('pods')"), `10: "pods" names no object`},
		{
			note("false && get('deploy/web').spec.replcas == 1"),
			`10: Deployment.spec has no field "replcas"; did you mean "replicas"?`,
		},
		{note("has(get('database/a').spec.replcas)"), `10: Database.spec has no field "replcas"`},
		{note("objects('pods').filter(p, true)[0].?status.?phse.hasValue()"), `10: Pod.status has no field "phse"`},
		{
			note("cel.bind(s, get('pod/a').spec, s.containers.exists(c, c['imag'] == ''))"),
			`10: Pod.spec.containers[] has no field "imag"`,
		},
		{note("get('configmap/flag').data.color == ''"), `10: no key in ConfigMap.data is called "color"`},
		{note("ready(get('deployment/web'), 'Availabel')"), `10: no condition is called "Availabel"`},
		{note("decisions('replicset') > 0"), `10: no controller is called "replicset"`},
		{note("accepts('gone.yaml')"), `10: the lesson's folder has no file "gone.yaml"`},
		{note("objects('pods', 'a b').size() > 0"), `10: "a b" is not a label selector`},
		{goal + "check: found('pod/a')\n        sees: get('pod/a').status.fase", `15: Pod.status has no field "fase"`},
		{goal + "check: >-\n          found('pod/a') &&\n          found('pdo/a')", `16: no kind called "pdo"`},
		{"board:\n      only:\n        - Pod\n        - Deploymnt/web", `13: no kind called "Deploymnt"`},
		{"board: {only: [deployments]}", `10: the board takes a kind's own name; write "Deployment"`},
		{"board: {only: [Deployment/wbe]}", `10: no Deployment is called "wbe"`},
		{
			"board: {only: [Deployment], fields: [metadata.generatoin]}",
			`10: Deployment.metadata has no field "generatoin"`,
		},
		{"board: {fields: [spce.replicas]}", `"spce"`},
		{"board: {open: Deploymnt/web}", `10: no kind called "Deploymnt"`},
	} {
		err := checkWith(c.text)
		if err == nil || !strings.Contains(strings.Split(err.Error(), "\n")[0], c.want) {
			t.Errorf("%s\ngot  %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestTheCheckAllowsNamesThatAreNotThereYet(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		note("found('database/orders') && get('databases.example.com/orders').spec.replicas > 1"),
		note("serves('Toad') || objects('toads').exists(t, t.spec.warts > 1)"),
		note("objects('po').exists(p, has(p.metadata.deletionTimestamp) || p.metadata.labels['tier'] == 'x')"),
		note("(objects('roles') + objects('rolebindings')).exists(o, has(o.rules) || has(o.roleRef))"),
		"board: {only: [Database, Toad, Deployment/later], fields: [spec.replicas, status.observedGeneration]}",
	} {
		if err := checkWith(text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}
