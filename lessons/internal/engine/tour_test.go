package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/podstate"
	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
)

func (p player) pods(namespace, prefix string) (names []string) {
	for _, pod := range object.List[corev1.Pod](p.view(), namespace) {
		if strings.HasPrefix(pod.Name, prefix) && podstate.Serving(pod) {
			names = append(names, pod.Name)
		}
	}
	return names
}

func (p player) lane() *board.Lane {
	lanes := board.Build(p.Screen()).Lanes
	return lanes[slices.IndexFunc(lanes, func(l *board.Lane) bool { return l.Current })]
}

// tiles returns each node's pods on the board as words, such as "dev-worker: Running Creating".
func (p player) tiles() (rows []string) {
	for _, node := range board.Build(p.Screen()).Nodes {
		row := node.Name + ":"
		for _, cell := range node.Cells {
			for _, tile := range cell.Tiles {
				row += " " + tile.Word
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func TestAllOrdersOfTheSetUpCards(t *testing.T) {
	t.Parallel()
	type outcome struct{ cards, error, feedback string }
	const (
		unknownKind = `no matches for kind "Cluster" in version "postgresql.cnpg.io/v1"`
		unknownType = `the server doesn't have a resource type "cluster"`
		notFound    = `clusters.postgresql.cnpg.io "ledger" not found`
		noWebhook   = `connection refused`
		timedOut    = "timed out waiting for the condition on clusters/ledger"
	)
	tooEarly := outcome{"failed - - -", unknownKind, "Look at the shelf."}
	nothingYet := outcome{"failed - - -", unknownType, "There is nothing to wait for."}
	// C is the CRD, O the operator, D the database's object, and B the wait for it to be built.
	want := map[string]outcome{
		"CODB": {"passed passed passed passed", "", "Kind, controller, object."},
		"CDOB": {"passed passed passed passed", "", "That works too."},
		"COBD": {"passed passed failed -", notFound, "There is nothing to build."},
		"CDBO": {"passed passed failed -", timedOut, "Two minutes passed"},
		"CBOD": {"passed failed - -", notFound, "There is nothing to build."},
		"CBDO": {"passed failed - -", notFound, "There is nothing to build."},
		"OCDB": {"warned passed failed -", noWebhook, "The operator was still down"},
		"OCBD": {"warned passed failed -", notFound, "There is nothing to build."},
		"ODCB": {"warned failed - -", unknownKind, "Look at the shelf."},
		"ODBC": {"warned failed - -", unknownKind, "Look at the shelf."},
		"OBCD": {"warned failed - -", unknownType, "There is nothing to wait for."},
		"OBDC": {"warned failed - -", unknownType, "There is nothing to wait for."},
		"DCOB": tooEarly, "DCBO": tooEarly, "DOCB": tooEarly, "DOBC": tooEarly, "DBCO": tooEarly, "DBOC": tooEarly,
		"BCOD": nothingYet, "BCDO": nothingYet, "BOCD": nothingYet,
		"BODC": nothingYet, "BDCO": nothingYet, "BDOC": nothingYet,
	}
	if len(want) != 24 {
		t.Fatalf("%d orders are pinned", len(want))
	}
	cards := map[rune]string{'C': "crd", 'O': "operator", 'D': "database", 'B': "build"}
	for order, want := range want {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			p := tour(t, "install-order")
			for i, letter := range order {
				p.do(play.Move, cards[letter], fmt.Sprint(i))
			}
			p.do(play.RunOrder).settle()

			var outcomes []string
			got := outcome{feedback: p.feedback()[:min(len(want.feedback), len(p.feedback()))]}
			for _, letter := range order {
				result := p.progress().Results[cards[letter]]
				if result == nil {
					outcomes = append(outcomes, "-")
					continue
				}
				if outcomes = append(outcomes, string(result.Outcome)); result.Outcome == play.Failed {
					got.error = result.RootCause()
				}
			}
			got.cards = strings.Join(outcomes, " ")
			if got != want || p.progress().Done != (want.error == "") {
				t.Errorf("done is %v\n got %q\nwant %q", p.progress().Done, got, want)
			}
		})
	}
}

func TestTheBoardShowsWhatAWrongOrderMet(t *testing.T) {
	t.Parallel()
	p := tour(t, "install-order")
	for p.do(play.RunOrder); p.progress().Busy; {
		p.Tick()
	}
	lane := p.lane()
	refused := lane.Refused != nil && lane.Refused.Name == "ledger"
	if lane.Tab != board.Missing || !refused || lane.Dial.State != board.Stopped {
		t.Errorf("the lane is %+v", lane)
	}
	if tiles := strings.Join(p.tiles(), " "); !strings.Contains(tiles, "CrashLoopBackOff") {
		t.Errorf("the nodes show %s", tiles)
	}
}

func TestADecisionPlaysBeforeItsPodAppears(t *testing.T) {
	t.Parallel()
	p := tour(t, "self-heal")
	p.do(play.DeletePod, "default/"+p.pods("default", "shop")[0])
	count := func(word string) int { return strings.Count(strings.Join(p.tiles(), " "), word) }
	for beat := play.BeatEvent; beat <= play.BeatWrite; beat++ {
		p.Tick()
		dial := p.lane().Dial
		playing := dial.State == board.Acting && dial.Beat == beat && dial.Fixed == 0 && dial.See == "2 pods"
		noNewPod := count("Terminating") == 1 && len(p.tiles()) == 2 && count("Creating") == 0
		if !playing || !noNewPod {
			t.Fatalf("at beat %d the dial is %+v and the nodes show %v", beat, dial, p.tiles())
		}
	}
	if stop := p.Tick(); !stop || p.lane().Dial.Fixed != 1 || count("Creating") != 1 || p.progress().Done {
		t.Fatalf("after the decision the dial is %+v and the nodes show %v", p.lane().Dial, p.tiles())
	}
	p.settle()
	if !p.progress().Done || count("Running") != 3 {
		t.Errorf("in the end the nodes show %v", p.tiles())
	}
}

func TestClosingAndReopeningWorkers(t *testing.T) {
	t.Parallel()
	p := tour(t, "self-heal")
	for _, move := range []struct{ do, node, tiles, feedback string }{
		{play.Drain, "dev-worker", "dev-worker:|dev-worker2: Running Running Running", "Evicted pods"},
		{play.Uncordon, "dev-worker", "dev-worker:|dev-worker2: Running Running Running", "No pod moves back."},
		{play.Drain, "dev-worker2", "dev-worker: Running Running Running|dev-worker2:", "Evicted pods"},
		{play.Drain, "dev-worker", "dev-worker:|dev-worker2:|: Pending Pending Pending", "Nowhere to run."},
		{play.Uncordon, "dev-worker2", "dev-worker:|dev-worker2: Running Running Running", "Evicted pods"},
	} {
		p.do(move.do, move.node).settle()
		if got := strings.Join(p.tiles(), "|"); got != move.tiles || !strings.HasPrefix(p.feedback(), move.feedback) {
			t.Errorf("after %s %s the board shows %q and the feedback is %q", move.do, move.node, got, p.feedback())
		}
	}
}

func TestTheFeedbackFollowsWhatIsDoneToTheDatabase(t *testing.T) {
	t.Parallel()
	says := func(p player, want string) {
		t.Helper()
		if !strings.HasPrefix(p.feedback(), want) {
			t.Errorf("the feedback is %q, want %q", p.feedback(), want)
		}
	}
	p := tour(t, "install-order")
	p.do(play.Solve).settle()
	p.do(play.DeletePod, "default/ledger-1").settle()
	says(p, "That was a failover.")

	p = tour(t, "operator-gone")
	p.do(play.Choose, "unnoticed").do(play.Commit).settle()
	says(p, "Two pods serve")
	p.do(play.DeletePod, "default/ledger-2").settle()
	says(p, "Nobody replaces that one either")
	says(p.do(play.Press, "restore"), "The operator is coming back.")
	p.settle()
	says(p, "It caught up")
}

func TestEveryPodIsReplacedHoweverQuicklyTheyAreDeleted(t *testing.T) {
	t.Parallel()
	for ticks := range 8 {
		p := tour(t, "recap")
		for i := range 10 {
			var targets []string
			for _, pod := range object.List[corev1.Pod](p.view(), "") {
				if pod.DeletionTimestamp == nil {
					targets = append(targets, pod.Namespace+"/"+pod.Name)
				}
			}
			if len(targets) > 0 { // The first is the operator's own.
				p.do(play.DeletePod, targets[i*ticks%len(targets)])
			}
			for range ticks {
				p.Tick()
			}
		}
		p.settle()
		shop, ledger, operator := p.pods("default", "shop"), p.pods("default", "ledger"), p.pods("cnpg-system", "")
		if got := fmt.Sprint(len(shop), len(ledger), len(operator)); got != "3 3 1" {
			t.Errorf("with %d ticks between deletions, shop, ledger and the operator have %s pods", ticks, got)
		}
	}
}

func TestBadIntentsChangeNothing(t *testing.T) {
	t.Parallel()
	for step, intents := range map[string][][]string{
		"sort-kinds": {
			{play.Place, "pod", "bin"},
			{play.Place, "toad", "taught"},
			{play.Move, "pod", "0"},
			{play.RunOrder},
			{play.Commit},
		},
		"self-heal": {
			{"explode"},
			{play.Open, "nowhere"},
			{play.DeletePod, "default/--all"},
			{play.DeletePod, "$(kubectl delete ns argocd)"},
			{play.Drain, "mars"},
			{play.Press, "x"},
			{play.Place, "pod"},
			{play.Choose, "x"},
		},
		"install-order": {
			{play.Move, "crd", "4"},
			{play.Move, "crd", "-1"},
			{play.Move, "crd", "up"},
			{play.Move, "x", "0"},
			{play.Drain, "dev-worker"},
		},
		"operator-gone": {
			{play.Commit},
			{play.Choose, "x"},
			{play.Press, "restore"},
			{play.DeletePod, "default/ledger-1"},
		},
		"recap": {{play.Continue}, {play.Hint}},
	} {
		p := tour(t, step)
		state := func() string { return fmt.Sprint(p.view().Revision, p.step.variant.Index, *p.progress()) }
		before := state()
		for _, intent := range intents {
			if err := p.try(intent[0], intent[1:]...); err == nil || state() != before {
				t.Errorf("%s: %v gave %v, and left %s", step, intent, err, state())
			}
		}
		if err := p.Do(play.Intent{Do: play.Solve, Step: "unknown-kind"}); err == nil || state() != before {
			t.Errorf("%s: an intent for another step gave %v", step, err)
		}
	}
}

func TestASortIsDoneOnlyWhenEveryCardIsRight(t *testing.T) {
	t.Parallel()
	p := tour(t, "sort-kinds")
	for _, card := range p.step.variant.Sort.Cards {
		p.do(play.Place, card.ID.Value, "built-in")
	}
	if p.progress().Done {
		t.Error("one box for every card passes")
	}
	for _, card := range p.step.variant.Sort.Cards {
		p.do(play.Place, card.ID.Value, card.Box.Value)
	}
	if !p.progress().Done || p.do(play.Place, "pod", "").progress().Done {
		t.Error("done should follow the cards")
	}
}
