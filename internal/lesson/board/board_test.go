package board

import (
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/testutil/viewtest"
)

const runningPod = `{spec: {nodeName: worker, containers: [{image: nginx}]},
  status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`

// shopCluster returns a cluster with one node, and a Deployment named shop that has some running pods.
func shopCluster(t *testing.T, pods int) *viewtest.Cluster {
	c := viewtest.New(t)
	c.Add("Node", "worker", nil, `{}`)
	deployment := c.Add("Deployment", "shop", nil, fmt.Sprintf(`{spec: {replicas: %d}}`, pods))
	replicaSet := c.Add("ReplicaSet", "shop-1", deployment, fmt.Sprintf(`{spec: {replicas: %d}}`, pods))
	for i := range pods {
		c.Add("Pod", fmt.Sprint("shop-1-", i), replicaSet, runningPod)
	}
	return c
}

func screenOf(c *viewtest.Cluster, only ...string) play.Screen {
	return play.Screen{
		Step:     &play.Step{Board: play.BoardOptions{Only: only}},
		Progress: &play.Progress{},
		Cluster:  c.View(),
	}
}

func namesOf(lanes []*Lane) (names []string) {
	for _, lane := range lanes {
		names = append(names, lane.Name)
	}
	return names
}

func TestADeploymentGetsOneLaneWithItsPods(t *testing.T) {
	c := shopCluster(t, 2)
	b := Build(screenOf(c))
	if got := namesOf(b.Lanes); !slices.Equal(got, []string{"shop"}) {
		t.Fatalf("the lanes are %q", got)
	}
	if lane := b.Lanes[0]; lane.Sheet.Fact != "replicas: 2" || len(lane.Owned) != 1 {
		t.Errorf("the sheet is %+v, and it owns %+v", lane.Sheet, lane.Owned)
	}
	if len(b.Nodes) != 1 || len(b.Nodes[0].Cells[0].Tiles) != 2 {
		t.Errorf("the nodes are %+v", b.Nodes)
	}
}

func TestManyRunningPodsAreCounted(t *testing.T) {
	c := shopCluster(t, maxTiles+1)
	cell := Build(screenOf(c)).Nodes[0].Cells[0]
	if len(cell.Tiles) > 0 || !slices.Equal(cell.Counts, []Count{{maxTiles + 1, "Running"}}) {
		t.Errorf("the cell is %+v", cell)
	}
}

func TestTheChosenLaneStaysOpenWhenOthersFold(t *testing.T) {
	c := viewtest.New(t)
	var last *object.Object
	for _, name := range []string{"a", "b", "c", "d"} {
		last = c.Add("Deployment", name, nil, `{}`)
	}
	screen := screenOf(c)
	screen.Lane = string(last.UID)
	b := Build(screen)
	if !slices.Equal(namesOf(b.Lanes), []string{"a", "b", "d"}) || !slices.Equal(namesOf(b.Folded), []string{"c"}) {
		t.Errorf("the open lanes are %q, and the folded lanes are %q", namesOf(b.Lanes), namesOf(b.Folded))
	}
}

func TestAKindKeepsItsLaneFromMissingToHavingAnObject(t *testing.T) {
	c := viewtest.New(t)
	kite := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Kite"}
	check := func(tab Tab, name string) {
		t.Helper()
		screen := screenOf(c)
		screen.Refused = []observe.Manifest{{Kind: kite, Namespace: "default", Name: "mine"}}
		lanes := Build(screen).Lanes
		if lane := lanes[len(lanes)-1]; lane.ID != "kite.example.com" || lane.Tab != tab || lane.Name != name {
			t.Errorf("got the lane %+v, want the tab %s and the name %q", lane, tab, name)
		}
	}
	check(Missing, "")
	c.AddCustomKind(kite)
	check(Custom, "")
	c.Add("Kite", "mine", nil, `{}`)
	check(Custom, "mine")
}

func TestAStepsFocusLeavesOutOtherObjects(t *testing.T) {
	c := shopCluster(t, 1)
	c.Add("Deployment", "other", nil, `{}`)
	if got := namesOf(Build(screenOf(c, "Deployment/other")).Lanes); !slices.Equal(got, []string{"other"}) {
		t.Errorf("the lanes are %q", got)
	}
}

func TestADecisionsWritesAreHiddenWhileItPlays(t *testing.T) {
	c := shopCluster(t, 1)
	before := c.View()
	replicaSet := before.Get(object.ResourceOf[appsv1.ReplicaSet](), "default", "shop-1")
	pod := c.Add("Pod", "new", replicaSet, runningPod)
	screen := screenOf(c)
	screen.Playing = &play.Playing{Before: before.Reader, From: before.Revision, To: pod.Revision}
	if tiles := Build(screen).Nodes[0].Cells[0].Tiles; len(tiles) != 1 || tiles[0].Name != "shop-1-0" {
		t.Errorf("the tiles are %+v", tiles)
	}
}

func TestAPodsLookFollowsItsStatus(t *testing.T) {
	const crashing = `{status: {containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]}}`
	for manifest, want := range map[string]Look{
		runningPod:                     Running,
		crashing:                       Crashed,
		`{status: {phase: Pending}}`:   Creating,
		`{status: {phase: Succeeded}}`: Completed,
	} {
		pod := viewtest.New(t).Add("Pod", "p", nil, manifest)
		if got := tileOf(object.As[corev1.Pod](pod)).Look; got != want {
			t.Errorf("%s looks %s, want %s", manifest, got, want)
		}
	}
}
