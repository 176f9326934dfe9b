package lessons

import (
	"strings"
	"testing"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/inspect"
	"oplab/sim"
	"oplab/sim/shell"
)

func TestTheWholeCatalogInstallsSideBySide(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a while")
	}
	course, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	cluster := sim.New(sim.Options{})
	terminal := shell.New(cluster, nil)
	for _, offer := range course.outline.Playground.Catalog {
		for _, line := range append(offer.Install, offer.Try...) {
			var out strings.Builder
			if status, err := terminal.Run(t.Context(), line, &out, &out); status != 0 {
				t.Errorf("%s: %d, %v\n%s", line, status, err, &out)
			}
		}
		cluster.Inspect(func(c observe.Cluster) {
			view := c.View()
			for _, name := range offer.Adds {
				if kind, _ := view.Kind(name); !kind.Custom {
					t.Errorf("%s does not add %s", offer.Name, name)
				}
			}
		})
	}

	// They are all in good health, so the inspector must find no fault.
	r := openPlayground(t)
	cluster.Settle(settleTime)
	r.use(cluster)
	view := r.view()
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			if target := inspect.ObjectTarget(o.Ref()); (kind.Custom || kind.Kind == "Deployment") && cause(r, target) != "" {
				t.Errorf("%s: %s", target, cause(r, target))
			}
		}
	}
}
