package loop

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/store"
)

// Objects returns the objects as they are now, and their revision.
func (l *Loop) Objects() (object.Reader, int64) { return l.Tree, l.Revision }

// OutsideWorld returns the outside world as it is now.
func (l *Loop) OutsideWorld() observe.Outside { return l.outside }

// View returns the cluster as it is now.
func (l *Loop) View() observe.View {
	if l.known == nil || l.known.Revision != l.Revision {
		l.known = &observe.View{Revision: l.Revision, Kinds: *store.Summarize(l.Tree, store.Definitions, kindsIn), Watched: l.watched()}
		l.known.Operators = l.operators(l.known)
	}
	view := *l.known
	view.Reader, view.Now, view.Outside, view.Paused = l.Tree, l.Now(), l.outside, l.paused
	view.Dials, view.Journal, view.Since, view.Requests = maps.Clone(l.journal.dials), slices.Clip(l.journal.entries), l.journal.since, l.traces.requests
	view.Catalog = l.system.Catalog
	return view
}

func kindsIn(cluster store.Tree) []observe.Kind {
	resources := apiserver.Resources(cluster)
	kinds := make([]observe.Kind, len(resources))
	for i, r := range resources {
		kinds[i] = observe.Kind{
			GroupVersionKind: r.GroupVersionKind(), Resource: r.GroupResource(), ShortNames: r.ShortNames, Namespaced: r.Namespaced, Custom: r.Custom,
		}
	}
	return kinds
}

func (l *Loop) watched() map[schema.GroupResource]bool {
	watched := map[schema.GroupResource]bool{}
	for _, w := range l.workers {
		watched[w.For] = true
		for _, watch := range w.Watches {
			watched[watch.Resource] = true
		}
	}
	return watched
}

// operators needs only the kinds of the view.
func (l *Loop) operators(view *observe.View) (found []observe.Operator) {
	for _, program := range l.programs() {
		main := true
		for _, controller := range program.Controllers {
			operates := controller.Operates
			if controller.Scripted {
				kind, _ := view.Kind(controller.For.String())
				operates = kind.GroupVersionKind
			}
			if operates.Empty() {
				continue
			}
			operator := observe.Operator{Name: controller.Name, Kind: operates, Image: program.Image, Main: main}
			if i := slices.IndexFunc(l.workers, func(w worker) bool { return w.Name == controller.Name && w.For == controller.For }); i >= 0 {
				operator.Leader = l.workers[i].id.Pod
			}
			found, main = append(found, operator), false
		}
	}
	return found
}
