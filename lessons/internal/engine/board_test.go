package engine

import (
	"maps"
	"strings"
	"testing"
	"time"

	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
)

func TestTheBoardFoldsManyLanes(t *testing.T) {
	t.Parallel()
	p := loadAndOpen(t, `setup: |
  kubectl create deployment a --image=nginx --replicas=24
  for name in b c d e; do kubectl run $name --image=nginx; done
`+smallLesson)
	b := board.Build(p.Screen())
	cell := b.Nodes[0].Cells[0]
	counted := len(cell.Tiles) == 0 && cell.Counts[0] == board.Count{Pods: 12, Word: "Running"}
	if len(b.Lanes) != 3 || len(b.Folded) != 2 || !counted {
		t.Fatalf("%d lanes are open, %d are folded, and the first cell is %+v", len(b.Lanes), len(b.Folded), cell)
	}
	p.do(play.Look, b.Folded[1].ID)
	if p.lane().Name != "e" {
		t.Errorf("the chosen lane is %s", p.lane().Name)
	}
}

func TestTheBoardDrawsWhatAStepNames(t *testing.T) {
	t.Parallel()
	const only = "    board: {only: [Secret/orders-credentials, Deployment/database-operator, Database]}\n"
	p := loadAndOpen(t, `setup: |
  kubectl apply -f https://oplab.example/database/crds.yaml -f https://oplab.example/database/operator.yaml
  kubectl apply -f https://oplab.example/database/sample.yaml
`+strings.Replace(smallLesson, "    goals:", only+"    goals:", 1))
	b := board.Build(p.Screen())
	var names []string
	for _, lane := range b.Lanes {
		names = append(names, lane.Name)
	}
	if got := strings.Join(names, " "); got != "database-operator orders-credentials orders" || tiles(b) != 3 {
		t.Errorf("the lanes are %q, with %d pods", got, tiles(b))
	}
}

func TestAfterARolloutTheDialShowsTheNewReplicaSet(t *testing.T) {
	t.Parallel()
	p := openPlayground(t)
	p.typeAndWait("kubectl create deployment web --image=nginx --replicas=2; sleep 10", time.Minute)
	p.typeAndWait("kubectl rollout restart deployment web; sleep 40", time.Minute)
	if dial := p.lane().Dial; dial.Want != "2 pods" {
		t.Errorf("the dial is %+v", dial)
	}
}

func TestAReplicationControllerGetsALaneWithItsPodsAndADial(t *testing.T) {
	t.Parallel()
	p := openPlayground(t)
	p.typeAndWait(`echo '{apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {replicas: 2,
		template: {metadata: {labels: {app: old}}, spec: {containers: [{name: web, image: nginx}]}}}}' |
		kubectl apply -f -`, time.Minute)
	b, lane := board.Build(p.Screen()), p.lane()
	if lane.Name != "old" || lane.Sheet.Fact != "replicas: 2" || tiles(b) != 2 || len(b.Loose) > 0 {
		t.Fatalf("the lane is %+v, with %d pods, and the piles are %+v", lane, tiles(b), b.Loose)
	}
	if dial := lane.Dial; dial == nil || dial.Name != "replicationcontroller" || dial.Want != "2 pods" {
		t.Errorf("the dial is %+v", dial)
	}
}

func TestTheBoardAndTheInspectorMarkWhatIsNotSimulated(t *testing.T) {
	t.Parallel()
	p := openPlayground(t)
	wantMarks := func(wanted string) {
		t.Helper()
		lane := p.lane()
		wantText(t, strings.Join(lane.Sheet.NotSimulated, " "), wanted)
		shown := inspected(p, "object/deployments.apps/default/web", "").Object
		wantText(t, strings.Join(shown.NotSimulated, " "), wanted)
		if len(lane.Owned) != 1 || lane.Owned[0].NotSimulated != nil {
			t.Errorf("want one ReplicaSet with no mark of its own, got %+v", lane.Owned)
		}
	}
	p.typeAndWait(`kubectl create deployment web --image=nginx
		kubectl patch deployment web -p 'spec: {template: {spec: {hostAliases: [{ip: 10.0.0.1, hostnames: [db]}]}}}'
		kubectl create configmap settings
		kubectl create ingress web --rule=/=web:80`, time.Minute)
	wantMarks("The field spec.template.spec.hostAliases is not simulated.")
	marked := map[string]bool{}
	for _, pile := range board.Build(p.Screen()).Loose {
		marked[pile.Kind] = len(pile.NotSimulated) > 0
	}
	if !maps.Equal(marked, map[string]bool{"ConfigMap": false, "Ingress": true}) {
		t.Errorf("the piles that have a mark are %v", marked)
	}

	p.typeAndWait(`kubectl patch deployment web -p 'spec: {template: {spec: {hostAliases: null}}}'`, time.Minute)
	wantMarks("!simulated")
}
