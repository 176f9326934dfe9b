package loop

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/store"
)

// newCachedView computes the part of a view that depends only on the stored objects and the workers.
func newCachedView(l *Loop) *observe.View {
	view := &observe.View{
		Revision: l.Revision,
		Kinds:    *store.Summarize(l.Tree, store.Definitions, kindsIn),
		Watched:  watchedResources(l.workers),
	}
	view.Operators = operatorsOf(l.system.allPrograms(l.Tree), l.workers, view)
	return view
}

func kindsIn(cluster store.Tree) []observe.Kind {
	resources := apiserver.Resources(cluster)
	kinds := make([]observe.Kind, len(resources))
	for i, r := range resources {
		kinds[i] = observe.Kind{
			GroupVersionKind: r.GroupVersionKind(),
			Resource:         r.GroupResource(),
			ShortNames:       r.ShortNames,
			Namespaced:       r.Namespaced,
			Custom:           r.Custom,
		}
	}
	return kinds
}

func watchedResources(running workers) map[schema.GroupResource]bool {
	watched := map[schema.GroupResource]bool{}
	for _, w := range running {
		if w.elects {
			continue
		}
		watched[w.For] = true
		for _, watch := range w.Watches {
			watched[watch.Resource] = true
		}
	}
	return watched
}

// operatorsOf lists the programs' controllers that have a dial. It reads only the kinds of the view.
func operatorsOf(programs []*Program, running workers, view *observe.View) []observe.Operator {
	var found []observe.Operator
	for _, program := range programs {
		first := true
		for _, controller := range program.Controllers {
			operates := controller.Operates
			if controller.Scripted {
				kind, _ := view.Kind(controller.For.String())
				operates = kind.GroupVersionKind
			}
			if operates.Empty() {
				continue
			}
			operator := observe.Operator{Name: controller.Name, Kind: operates, Image: program.Image, Main: first}
			if i := slices.IndexFunc(running, func(w worker) bool { return w.runs(controller) }); i >= 0 {
				operator.Leader = running[i].id.Pod
			}
			found = append(found, operator)
			first = false
		}
	}
	return found
}
