package inspect

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/testutil/viewtest"
)

// fakeCluster gives the same diagnosis for every object. It has only the methods that the inspector calls.
type fakeCluster struct {
	observe.Cluster
	diagnosis observe.Diagnosis
}

func (c fakeCluster) Diagnose(*object.Object) observe.Diagnosis { return c.diagnosis }

func (fakeCluster) ControllerState(string) observe.ControllerState { return observe.ControllerState{} }

func newInspector(c *viewtest.Cluster, watchers ...observe.Watcher) inspector {
	return inspector{new(c.View()), fakeCluster{diagnosis: observe.Diagnosis{Watchers: watchers}}}
}

func byLearner(statement string) *object.Origin {
	return &object.Origin{Command: &object.Command{By: object.Learner, Statement: statement}}
}

func TestTheChecksEndAtTheCause(t *testing.T) {
	const deleting = `{metadata: {deletionTimestamp: "2030-01-01T00:00:00Z", finalizers: [example.com/hold]}}`
	const notReady = `{status: {conditions: [{type: Available, status: "False", message: No pods}]}}`
	running := observe.Watcher{Name: "deployment", Running: true}
	denied := running
	denied.Account = "system:serviceaccount:default:operator"
	denied.Denied = &observe.Permission{Verb: "list", Resource: schema.GroupResource{Resource: "pods"}}
	failing := running
	failing.Failure = "no space"

	for _, test := range []struct {
		watcher        observe.Watcher
		manifest, want string
	}{
		{observe.Watcher{Name: "deployment"}, notReady, "No controller is watching."},
		{denied, notReady, "RBAC refuses the controller."},
		{failing, notReady, "The controller's last pass failed."},
		{running, deleting, "A finalizer holds up its deletion."},
		{running, notReady, "It reports that it is not ready."},
	} {
		c := viewtest.New(t)
		o := c.Add("Deployment", "shop", nil, test.manifest)
		checks := buildObject(newInspector(c, test.watcher), o.Ref(), WhyTab).Checks
		if last := checks[len(checks)-1]; last.State != Failed || last.Title != test.want {
			t.Errorf("got %+v, want the failure %q", last, test.want)
		}
	}
}

func TestAFailedChildIsReportedOnItsOwner(t *testing.T) {
	c := viewtest.New(t)
	owner := c.Add("ReplicaSet", "shop", nil, `{}`)
	pod := c.Add("Pod", "shop-1", owner,
		`{status: {containerStatuses: [{image: typo, state: {waiting: {reason: ImagePullBackOff}}}]}}`)
	checks := buildObject(newInspector(c), owner.Ref(), WhyTab).Checks
	last := checks[len(checks)-1]
	if last.State != Failed || last.Link != linkTo(pod.Ref()) || !strings.Contains(last.Detail, "typo") {
		t.Errorf("the last check is %+v", last)
	}
}

func TestCausesLeadBackToTheLearnersCommand(t *testing.T) {
	c := viewtest.New(t)
	deployment := c.Add("Deployment", "shop", nil, `{}`)
	deployment.Origin = byLearner("kubectl apply -f shop.yaml")
	replicaSet := c.Add("ReplicaSet", "shop-1", deployment, `{}`)
	replicaSet.Origin = &object.Origin{Controller: "deployment", For: deployment.Ref()}
	causes := causesOf(newInspector(c), replicaSet)
	if len(causes) != 3 || causes[0].Link != linkTo(deployment.Ref()) {
		t.Fatalf("the causes are %+v", causes)
	}
	if causes[1].Command != "kubectl apply -f shop.yaml" {
		t.Errorf("the second cause is %+v", causes[1])
	}
}

func TestALessonsCommandIsNeverShown(t *testing.T) {
	c := viewtest.New(t)
	o := c.Add("ConfigMap", "settings", nil, `{}`)
	o.Origin = &object.Origin{Command: &object.Command{By: object.Lesson, Statement: "the hidden fault"}}
	for _, cause := range causesOf(newInspector(c), o) {
		if strings.Contains(cause.Text+cause.Command, "hidden fault") {
			t.Errorf("got %+v", cause)
		}
	}
}

func TestTheIndexListsChangedObjectsUnlessItIsFiltered(t *testing.T) {
	c := viewtest.New(t)
	c.AddCustomKind(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Kite"})
	c.Add("Node", "worker", nil, `{}`).Origin = &object.Origin{Controller: "kube-apiserver"}
	c.Add("ConfigMap", "settings", nil, `{}`).Origin = &object.Origin{Command: &object.Command{By: object.Learner}}
	c.Add("Kite", "mine", nil, `{}`)
	for filter, want := range map[string][]string{"": {"mine", "settings"}, "NODE work": {"worker"}} {
		var got []string
		for _, row := range buildIndex(newInspector(c), filter).Rows {
			got = append(got, row.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the filter %q lists %q, want %q", filter, got, want)
		}
	}
}

func TestAListingNamesTheManagerOfEachField(t *testing.T) {
	c := viewtest.New(t)
	o := c.Add("ConfigMap", "settings", nil, `{data: {a: one, b: two}, metadata: {managedFields: [
  {manager: kubectl, fieldsV1: {"f:data": {"f:a": {}}}}, {manager: helm, fieldsV1: {"f:data": {"f:b": {}}}}]}}`)
	managers := map[string]string{}
	for _, line := range buildListing(newInspector(c), o).Lines {
		managers[line.Key] = line.Managers
	}
	if managers["a:"] != "kubectl" || managers["b:"] != "helm" || managers["kind:"] != noManager {
		t.Errorf("the managers are %v", managers)
	}
}

func TestPrunedAndDefaultedFieldsAreNamed(t *testing.T) {
	pruned, defaulted := prunedAndDefaulted(&observe.Request{
		Method: http.MethodPost,
		Sent:   []byte(`{"spec": {"colour": "red", "tales": 2}}`),
		After:  []byte(`{"metadata": {"uid": "1"}, "spec": {"colour": "red", "tails": 1}}`),
	})
	if !slices.Equal(pruned, []string{"spec.tales"}) || !slices.Equal(defaulted, []string{"spec.tails = 1"}) {
		t.Errorf("it pruned %q, and defaulted %q", pruned, defaulted)
	}
}

func TestATraceSkipsTheStagesAfterARefusal(t *testing.T) {
	in := newInspector(viewtest.New(t))
	in.Requests = []*observe.Request{{
		Seq:       1,
		Origin:    byLearner("kubectl apply -f kite.yaml"),
		Refusal:   "spec.colour: Required value",
		Reached:   observe.Validate,
		RefusedBy: observe.Validate,
	}}
	var got []State
	for _, stage := range (tracer{in}).trace(1).Stages {
		got = append(got, stage.State)
	}
	want := []State{Passed, Passed, Passed, Passed, Passed, Failed, Skipped, Skipped, Skipped}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
