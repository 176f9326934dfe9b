package engine

import (
	"strings"
	"testing"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/inspect"
	"oplab/internal/lesson/play"
	"oplab/sim"
	"oplab/sim/shell"
)

func TestTheWholeCatalogInstallsSideBySide(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it takes a while")
	}
	cluster := sim.New(sim.Options{})
	terminal := shell.New(cluster, nil)
	for _, entry := range builtin(t, play.PlaygroundID).Catalog {
		for _, line := range append(entry.Install, entry.Try...) {
			var out strings.Builder
			if status, err := terminal.Run(t.Context(), line, &out, &out); status != 0 {
				t.Errorf("%s: %d, %v\n%s", line, status, err, &out)
			}
		}
		cluster.Inspect(func(c observe.Cluster) {
			view := c.View()
			for _, name := range entry.Adds {
				if kind, _ := view.Kind(name); !kind.Custom {
					t.Errorf("%s does not add %s", entry.Name, name)
				}
			}
		})
	}

	// All the operators are healthy, so the inspector must find no fault.
	r := openPlayground(t)
	cluster.Settle(settleTime)
	r.step.begin(cluster)
	view := r.view()
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			target := inspect.ObjectTarget(o.Ref())
			if (kind.Custom || kind.Kind == "Deployment") && diagnosis(r, target) != "" {
				t.Errorf("%s: %s", target, diagnosis(r, target))
			}
		}
	}
}
