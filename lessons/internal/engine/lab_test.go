package engine

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
)

func openLab(t *testing.T) player {
	return loadAndOpen(t, strings.Replace(smallLesson, "    goals:", "    lab: {}\n    goals:", 1))
}

func tiles(b board.Board) (n int) {
	for _, node := range b.Nodes {
		for _, cell := range node.Cells {
			n += len(cell.Tiles)
		}
	}
	return n
}

func TestATypedLineMeetsAGoal(t *testing.T) {
	t.Parallel()
	p := openLab(t)
	p.enter("kubectl get pods")
	p.enter("kubectl run web --image=nginx")
	journal := p.view().Journal
	if len(journal) != 1 || journal[0].Text != "kubectl run web --image=nginx" || p.progress().Done {
		t.Errorf("the journal has %+v, and done is %v", journal, p.progress().Done)
	}
	p.settle()
	if !p.progress().Done {
		t.Error("the step is not done")
	}
}

func TestALabPlaysTheFirstDecisionOfABurstAndStepPlaysEach(t *testing.T) {
	t.Parallel()
	for stepping, want := range map[bool]int{false: 1, true: 2} {
		p := openLab(t)
		p.workspace.SetPace(play.Pace{Stepping: stepping})
		p.enter("kubectl create deployment web --image=nginx")
		var played []int
		for _, busy := p.Next(); busy; _, busy = p.Next() {
			p.Tick()
			if p.step.pacer.playing != nil {
				if played = append(played, p.step.pacer.playing.Entry.Seq); p.workspace.RecordWrites("ls") {
					t.Errorf("stepping %v: a controller's write was recorded as the learner's", stepping)
				}
				if n := tiles(board.Build(p.Screen())); n > 0 {
					t.Errorf("stepping %v: %d tiles show before the dial has turned", stepping, n)
				}
			}
		}
		if got := len(slices.Compact(played)); got != want || tiles(board.Build(p.Screen())) != 1 {
			t.Errorf("stepping %v: %d decisions played, want %d", stepping, got, want)
		}
	}
}

func TestALabsBoardHasEverythingThatWasMade(t *testing.T) {
	t.Parallel()
	p := openLab(t)
	if loose := board.Build(p.Screen()).Loose; len(loose) > 0 {
		t.Errorf("a new cluster shows %+v", loose)
	}
	p.enter(`kubectl create namespace team; for n in a b c d; do kubectl create configmap $n -n team; done`)
	p.enter("kubectl run z --image=nginx")
	p.settle()
	p.enter("kubectl run m --image=nginx")
	got := board.Build(p.Screen()).Loose
	slices.SortFunc(got, func(a, b board.Pile) int { return strings.Compare(a.Kind, b.Kind) })
	want := []board.Pile{
		{Kind: "ConfigMap", Names: []string{"a", "b", "c"}, More: 1},
		{Kind: "Namespace", Names: []string{"team"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	p.enter("kubectl label pod z seen=yes")
	if p.lane().Name != "z" {
		t.Errorf("the lane in view is %s, not the one that was written last", p.lane().Name)
	}
}

func TestALongBurstIsDoneInBatches(t *testing.T) {
	t.Parallel()
	p := openLab(t)
	p.enter("kubectl create deployment web --image=nginx --replicas=150")
	batches := map[string]func(){"Tick": func() { p.Tick() }, "RunControllers": p.workspace.RunControllers}
	for name, runBatch := range batches {
		runBatch()
		if wait, busy := p.Next(); wait != 0 || !busy {
			t.Errorf("%s did it all, while the terminal waited", name)
		}
	}
}

func TestASecondInstallOfCertManagerSaysWhyItWaits(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it installs a chart twice")
	}
	const install = "helm install cert-manager cert-manager --repo https://charts.jetstack.io " +
		"-n cert-manager --create-namespace --timeout 30s"
	p := open(t, builtin(t, "install-with-helm"), "install")
	p.typeAndWait(install, time.Second)
	wantText(t, p.feedback(), "has no CRDs", "!Lease")
	p.typeAndWait("helm uninstall cert-manager -n cert-manager", 10*time.Second)
	p.typeAndWait(install+" --set crds.enabled=true", time.Second)
	wantText(t, p.feedback(), "still hold their Leases")
	p.typeAndWait("true", time.Minute)
	wantText(t, p.feedback(), "!Lease")
}
