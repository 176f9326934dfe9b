package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"oplab/internal/lesson/inspect"
	"oplab/internal/lesson/play"
)

// inspected opens the inspector even where a step has turned it off.
func inspected(r player, target, detail string) inspect.Panel {
	screen, progress := r.Screen(), *r.progress()
	progress.Inspected = []play.Inspection{{Target: target, Detail: detail}}
	screen.Progress, screen.MayInspect = &progress, true
	return inspect.Build(screen)
}

// diagnosis returns the first check that fails, in words.
func diagnosis(r player, target string) string {
	for _, check := range inspected(r, target, "").Object.Checks {
		if check.State == inspect.Failed {
			return check.Title + " " + check.Detail + " $ " + check.Command
		}
	}
	return ""
}

// wantText checks that text contains each wanted string. A string that starts with "!" must not be there.
func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(text, part) == absent {
			t.Errorf("want %q in: %s", want, text)
		}
	}
}

func TestTheInspectorNamesEveryFaultThatTheCourseDraws(t *testing.T) {
	t.Parallel()
	causes := map[string][]string{
		"scaled-to-zero": {
			"No controller is watching.",
			"Deployment cert-manager is scaled to 0",
			"$ kubectl get deployments.apps cert-manager -n cert-manager",
		},
		"lost-binding": {
			"RBAC refuses",
			"may not create certificaterequests",
			"--as=system:serviceaccount:cert-manager:cert-manager -n shop",
		},
		"dead-webhook":    {"Its webhook is down.", "Deployment cert-manager-webhook is scaled to 0"},
		"missing-issuer":  {"CertificateRequest shop-1", "There is no Issuer signer in any namespace."},
		"wrong-namespace": {"CertificateRequest shop-1", "The Issuer signer is in the namespace default, not in shop."},
		"bad-image":       {"No controller is watching.", "oplab.example/missing:v1.21.1 cannot be pulled"},
	}
	l := builtin(t, "the-silent-resource")
	for _, v := range l.Variants[l.StepIndex("diagnose")] {
		if causes[v.CaseID()] == nil {
			t.Fatalf("this test does not know the case %s", v.CaseID())
		}
		r := openVariant(t, l, v)
		const target = "object/certificates.cert-manager.io/shop/shop"
		err := r.Do(play.Intent{Do: play.Inspect, Step: "diagnose", Item: target})
		if err == nil || len(r.Screen().Timeline.Stops) > 0 {
			t.Error("the inspector or the history is on with the board off")
		}
		wantText(t, diagnosis(r, target), causes[v.CaseID()]...)
		r.step.solve(v.Solution)
		r.settle()
		if diagnosis(r, target) != "" {
			t.Errorf("%s: after the repair: %s", v.CaseID(), diagnosis(r, target))
		}
		r.Close()
	}
}

const needsWords = `cat > g.star <<'EOF'
def reconcile(name):
    greeting = get("Greeting", name)
    if greeting and get("ConfigMap", "words"):
        status(greeting, {"conditions": [{"type": "Ready", "status": "True"}]})
EOF
kubectl create configmap greeting-operator -n greeting-system \
  --from-file=operator.star=g.star --dry-run=client -o yaml |
  kubectl apply -f -
`

const deadWebhook = `kubectl create deployment guard --image=nginx --replicas=0
kubectl expose deployment guard --port=443
kubectl apply -f - <<EOF
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - name: guard.example.com
    clientConfig: {service: {namespace: default, name: guard}}
    rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [UPDATE], resources: ["*/*"]}]
    sideEffects: None
    admissionReviewVersions: [v1]
EOF
`

func TestTheInspectorNamesTheSameFaultsOfAScript(t *testing.T) {
	t.Parallel()
	const operator = " deployment/greeting-operator -n greeting-system "
	const (
		site           = "https://oplab.example/greeting/"
		scaleDown      = "kubectl scale" + operator + "--replicas=0"
		scaleUp        = "kubectl scale" + operator + "--replicas=1"
		badImage       = scaleDown + "; kubectl set image" + operator + "manager=oplab.example/missing; " + scaleUp
		unbind         = "kubectl delete clusterrolebinding greeting-operator"
		wordsElsewhere = needsWords + "kubectl create configmap words -n kube-public"
		ownNamespace   = "kubectl patch" + operator + "--type=json -p " +
			`'[{"op":"add","path":"/spec/template/spec/containers/0/args/-","value":"--own-namespace"}]'`
	)
	badKey := strings.Replace(needsWords, `get("ConfigMap", "words")`, `greeting["spek"]`, 1)
	longLoop := strings.Replace(needsWords, `get("ConfigMap", "words")`, `[0 for _ in range(1 << 30)]`, 1)
	remove := "kubectl delete" + operator
	for fault, want := range map[string][]string{
		scaleDown:      {"Deployment greeting-operator is scaled to 0"},
		unbind:         {"RBAC refuses", "greeting-operator may not get greetings.example.com"},
		deadWebhook:    {"Its webhook is down.", "Deployment guard is scaled to 0"},
		needsWords:     {"Something that it needs is missing.", "There is no ConfigMap words in any namespace."},
		wordsElsewhere: {"ConfigMap words is in the namespace kube-public, not in default."},
		badImage:       {"oplab.example/missing cannot be pulled"},
		ownNamespace:   {"works only in the namespace greeting-system"},
		badKey:         {"last pass failed", `operator.star:3: key "spek" not in dict`},
		longLoop:       {"has crashed", "operator.star:3: it took more than 1000000 steps"},
		remove:         {"No pod runs a controller for Greeting."},
	} {
		r := openPlayground(t)
		r.typeAndWait("kubectl apply -f "+site+"crds.yaml -f "+site+"operator.yaml", 10*time.Second)
		r.typeAndWait(fault, 10*time.Second)
		r.typeAndWait("kubectl apply -f "+site+"sample.yaml", 8*time.Second)
		wantText(t, diagnosis(r, "object/greetings.example.com/default/hello"), want...)
	}
}

// troubles returns every check that fails or waits, in words.
func troubles(r player, target string) (text string) {
	for _, check := range inspected(r, target, "").Object.Checks {
		if check.State == inspect.Failed || check.State == inspect.Waiting {
			text += string(check.State) + ": " + check.Title + " " + check.Detail + "\n"
		}
	}
	return text
}

func TestTheInspectorSaysWhyAnOperatorDoesNotWork(t *testing.T) {
	t.Parallel()
	const (
		site     = "https://oplab.example/sail/"
		operator = " deployment/sail-operator -n sail-operator "
		stop     = "kubectl scale" + operator + "--replicas=0; sleep 5; "
		start    = "; kubectl scale" + operator + "--replicas=1"
		refused  = `kubectl patch istio default --type=merge -p '{"spec":{"version":1}}'; `
		dropped  = `kubectl patch istio default --type=merge -p '{"spek":1}'; `
		image    = "The controller runs only in the image quay.io/sail-dev/sail-operator."
		withTypo = "curl -s " + site + "operator.yaml | sed s,dev/sail-operator,dev/sail-opertor, | kubectl apply -f -"
		setImage = "kubectl set image" + operator + "manager=nginx"
		remove   = "kubectl delete" + operator + "; "
		noLeases = "kubectl patch clusterrole sail-operator --type=json -p '[{op: remove, path: /rules/7}]'"
		prolong  = `kubectl patch lease sail-operator-lock -n sail-operator -p '{"spec":{"leaseDurationSeconds":600}}'`
		noCRD    = "kubectl delete crd istiorevisions.sailoperator.io"
	)
	for fault, want := range map[string][]string{
		stop + setImage + start: {"failed: No controller", "nginx", image},
		remove + withTypo:       {"failed: No controller", "sail-opertor", image},
		refused + stop:          {"Your last change was not stored.", "is scaled to 0"},
		dropped + stop:          {"Part of your change was dropped.", "is scaled to 0"},
		noLeases:                {"failed: RBAC refuses", "may not get leases.coordination.k8s.io"},
		stop + prolong + start:  {"waiting: Its controller is not the leader.", "to expire"},
		stop + noCRD + start:    {"its controllers have not started"},
	} {
		r := openPlayground(t)
		r.typeAndWait("kubectl apply -f "+site+"crds.yaml -f "+site+"operator.yaml", 10*time.Second)
		r.typeAndWait("kubectl apply -f "+site+"sample.yaml", 10*time.Second)
		r.typeAndWait(fault, time.Minute)
		wantText(t, troubles(r, "object/istios.sailoperator.io//default"), append(want, "!still starting")...)
	}
}

func TestWhyAPodExistsLeadsBackToTheLearner(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	r.typeAndWait("kubectl create deployment web --image=nginx", time.Minute)
	r.typeAndWait("kubectl delete pods --all --wait=false", time.Minute)
	r = r.reopened(r.lesson)
	pods := inspected(r, inspect.Objects, "pod web-").Index.Rows
	pods = slices.DeleteFunc(pods, func(row inspect.Row) bool { return row.Kind != "Pod" })
	var story []string
	for _, c := range inspected(r, pods[0].Target, "").Object.Causes {
		label, _, _ := strings.Cut(c.Link.Label, " ")
		story = append(story, strings.TrimSpace(c.Text+" "+label+c.Command))
	}
	if want := []string{
		"It was created by the controller replicaset, for ReplicaSet",
		"That was created by the controller deployment, for Deployment",
		"That was created when you ran kubectl create deployment web --image=nginx",
		"This one was set off when you ran kubectl delete pods --all --wait=false",
		"It goes when its owner does.",
	}; !slices.Equal(story, want) {
		t.Errorf("the story is %q", story)
	}
}

func TestEachLineOfAPasteIsTheCauseOfItsOwnObjects(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	r.typeAndWait("kubectl create configmap first\nkubectl create configmap second", time.Minute)
	for _, name := range []string{"first", "second"} {
		cause := inspected(r, "object/configmaps/default/"+name, "").Object.Causes[0]
		if cause.Command != "kubectl create configmap "+name {
			t.Errorf("the cause of %s is %+v", name, cause)
		}
	}
}

func TestAListingMarksTheLastChangeAndNamesEachWriter(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	r.typeAndWait("kubectl create deployment web --image=nginx", time.Minute)
	r.typeAndWait("kubectl label deployment web app-", time.Minute)
	r.workspace.SetPace(play.Pace{Stepping: true})
	r.enter("kubectl set image deployment/web nginx=httpd")
	var text strings.Builder
	for _, line := range inspected(r, "object/deployments.apps/default/web", inspect.YAMLTab).Object.Listing.Lines {
		if line.Changed {
			text.WriteString("*")
		}
		fmt.Fprintf(&text, "%s%s%s# %s\n", line.Indent, line.Key, line.Value, line.Managers)
	}
	wantText(t, text.String(),
		"*      - image: httpd # kubectl-set\n",
		"\n        imagePullPolicy: Always # kubectl-create\n",
		"\n  availableReplicas: 1 # kube-controller-manager\n",
		"!managedFields")
	if marked := strings.Count(text.String(), "*"); marked != 2 { // The image, and the generation.
		t.Errorf("%d lines are marked in:\n%s", marked, &text)
	}
}

func lastTrace(r player) string {
	var text strings.Builder
	for _, stage := range inspected(r, inspected(r, inspect.Writes, "").Writes.Writes[0].Target, "").Trace.Stages {
		fmt.Fprintf(&text, "%s %s: %v\n", stage.Title, stage.State, stage.Lines)
	}
	return text.String()
}

func TestATraceStopsAtTheStageThatRefusedIt(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	const site, path = "https://oplab.example/cloudnative-pg/", " --raw /apis/postgresql.cnpg.io/v1/namespaces/default/"
	r.typeAndWait("kubectl apply -f "+site+"crds.yaml -f "+site+"operator.yaml", time.Minute)
	create := func(edit string) string {
		return "curl " + site + "sample.yaml | sed '" + edit + "' | kubectl create -f -"
	}
	for _, each := range [][]string{
		{create("") + " --token=old" + path + "clusters", "Authentication failed", "RBAC skipped"},
		{create("") + " --as=dana", "[dana]", "RBAC failed", "The endpoint skipped"},
		{create("") + path + "clusterz", "RBAC passed", "The endpoint failed"},
		{
			create("s/instances/instanzes/"),
			"Pruning and defaults failed",
			`unknown field "spec.instanzes"`,
			"Mutating admission skipped",
		},
		{create("") + " -n nowhere", "Mutating admission failed", "The schema skipped"},
		{
			create("s/instances: 3/instances: 0/"),
			"changed it: [",
			"The schema failed",
			"Validating admission skipped",
			"Watchers skipped",
		},
		{
			create("s/1Gi/plenty/"),
			"The schema passed",
			"Validating admission failed",
			"vcluster.cnpg.io denied it",
			"etcd skipped",
		},
		{
			"kubectl create role r --verb=create --resource=clusters; " +
				"kubectl create rolebinding b --role=r --user=dana; " +
				create("s/instances: 3/colour: red/") + " --as=dana --validate=false",
			`RoleBinding "b/default" of Role "r"`,
			`verbs: ["create"]`,
			"Dropped: [spec.colour]",
			"spec.instances = 1",
			`spec.imageName = "ghcr.io`,
			"/registry/clusters.postgresql.cnpg.io/default/cluster-example",
			"got the key default/cluster-example",
			"!failed",
			"!has not reconciled",
		},
		{create(""), "Validating admission passed", "etcd failed", "already exists"},
		{
			`kubectl patch cluster cluster-example --type=merge -p '{"status":{"phase":"Fine"}}'`,
			"Nothing changed",
			"No controller was woken",
		},
		{
			`kubectl patch cluster cluster-example --type=merge -p '{"metadata":{"resourceVersion":"1"}}'`,
			"etcd failed",
			"has been modified",
		},
		{"kubectl delete cluster cluster-example --wait=false", "Removed at revision", "garbage-collector got the key"},
	} {
		r.typeAndWait(each[0], time.Second)
		wantText(t, lastTrace(r), each[1:]...)
	}
}

func TestSteppingAControllerStopsAtItsQueueAndAfterItsPass(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	const site, name = "https://oplab.example/greeting/", "greeting-operator"
	r.typeAndWait("kubectl apply -f "+site+"crds.yaml -f "+site+"operator.yaml", time.Minute)
	if err := r.Do(play.Intent{Do: play.ToggleFault, Step: "play", Item: name, To: "conflict"}); err != nil {
		t.Fatal(err)
	}
	r.enter("kubectl apply -f " + site + "sample.yaml")
	c := inspected(r, inspect.ControllerTarget(name), "").Controller
	if len(c.Events) != 1 || len(c.Queue) != 1 || len(c.Passes) != 0 {
		t.Fatalf("before the first step: %+v", c)
	}
	r.do(play.StepController, name)
	if c = inspected(r, inspect.ControllerTarget(name), "").Controller; len(c.Passes) != 1 {
		t.Fatalf("after it: %+v", c)
	}
	wantText(
		t,
		fmt.Sprint(*c.Passes[0]),
		"apply ConfigMap hello",
		"Someone else changes",
		"the object has been modified",
	)
	r.do(play.StepController, name)
	c = inspected(r, inspect.ControllerTarget(name), "").Controller
	if len(c.Passes) != 2 || c.Passes[0].Failure != "" {
		t.Errorf("after the second: %+v", *c.Passes[0])
	}
}

func TestEveryObjectAndWriteCanBeInspectedHoweverOdd(t *testing.T) {
	t.Parallel()
	r := openPlayground(t)
	r.typeAndWait(`kubectl apply -f - <<'EOF'
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: odds.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Odd, plural: odds}
  versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
EOF
kubectl apply -f - <<'EOF'
{"apiVersion": "example.com/v1", "kind": "Odd", "metadata": {"name": "one", "finalizers": ["a.b/c"]},
 "spec": [[1, [2]], null, {}, "- x: y\n\n  z", {"": {"true": [], "a: b": 9007199254740993}}],
 "status": {"conditions": [7, {"type": 3}], "observedGeneration": "x"}}
EOF
kubectl patch odd one --type=json -p '[{"op": "replace", "path": "/status", "value": 5}]'
kubectl delete odd one --wait=false
kubectl create role 'a b; rm x' --verb=get --resource=pods
kubectl create --raw /nowhere -f /dev/null
kubectl run bare --image=oplab.example/starlark-operator -- --for=odds.example.com
kubectl run lost --image=oplab.example/starlark-operator`, time.Minute)
	view := r.view()
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			for _, tab := range []string{inspect.WhyTab, inspect.YAMLTab, inspect.FamilyTab, inspect.EventsTab} {
				shown := inspected(r, inspect.ObjectTarget(o.Ref()), tab).Object
				if shown == nil || !shown.Stored || shown.Listing.Cut && len(o.JSON) < 5000 {
					t.Errorf("%s, %s: %+v", o.Ref(), tab, shown)
				}
			}
		}
	}
	for _, request := range view.Requests {
		if inspected(r, inspect.WriteTarget(request.Seq), "").Trace == nil {
			t.Errorf("%s %s has no trace", request.Method, request.Path)
		}
	}
	wantText(t, diagnosis(r, "object/odds.example.com//one"), "RBAC refuses", "may not list odds.example.com")
	odd := inspected(r, "object/odds.example.com//one", inspect.YAMLTab).Object
	wantText(t, fmt.Sprint(odd.Listing.Lines), "9007199254740993")
	role := inspected(r, "object/roles.rbac.authorization.k8s.io/default/a b; rm x", "").Object
	wantText(t, fmt.Sprint(role.Checks), " 'a b; rm x' ")
	wantText(t, diagnosis(r, "object/nothings.example.com/default/x"), "The kind is unknown.")
}
