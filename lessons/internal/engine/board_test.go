package engine

import (
	"strings"
	"testing"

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
