package loop

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/faults"
)

// The methods in this file only read a cluster.
var _ observe.Cluster = (*Loop)(nil)

// View implements [observe.Cluster].
func (l *Loop) View() observe.View {
	if l.cachedView == nil || l.cachedView.Revision != l.Revision {
		l.cachedView = newCachedView(l)
	}
	view := *l.cachedView
	view.Reader = l.Tree
	view.Now = l.Now()
	view.Outside = l.outside
	view.Paused = l.paused
	view.Dials = maps.Clone(l.journal.dials)
	view.Journal = slices.Clip(l.journal.entries)
	view.Since = l.journal.since
	view.Requests = l.traces.requests
	view.Catalog = l.system.Catalog
	objects, simulated := l.Tree, l.system.Simulated
	view.NotSimulated = func(o *object.Object) []string { return apiserver.NotSimulated(simulated(), objects, o) }
	return view
}

// Objects implements [observe.Cluster].
func (l *Loop) Objects() (object.Reader, int64) { return l.Tree, l.Revision }

// OutsideWorld implements [observe.Cluster].
func (l *Loop) OutsideWorld() observe.Outside { return l.outside }

// Activity implements [observe.Cluster].
func (l *Loop) Activity() int64 { return l.Revision + l.reconciles }

// LastEntry implements [observe.Cluster].
func (l *Loop) LastEntry() int { return l.journal.lastSeq }

// LastRequest implements [observe.Cluster].
func (l *Loop) LastRequest() int { return l.traces.lastSeq }

// LastCommand implements [observe.Cluster].
func (l *Loop) LastCommand() *object.Command { return l.traces.lastCommand }

// Diagnose implements [observe.Cluster].
func (l *Loop) Diagnose(o *object.Object) observe.Diagnosis {
	d := newDiagnoser(l, o)
	return observe.Diagnosis{Webhooks: d.webhooks(), Watchers: d.watchers()}
}

// May implements [observe.Cluster].
func (l *Loop) May(name string, p observe.Permission) bool {
	var who user.Info = &user.DefaultInfo{Name: name, Groups: []string{user.AllAuthenticated}}
	if namespace, account, err := serviceaccount.SplitUsername(name); err == nil {
		who = ServiceAccount(namespace, account)
	}
	return rbac.Permits(l.Tree, authorizer.AttributesRecord{
		User:            who,
		Verb:            p.Verb,
		ResourceRequest: true,
		APIGroup:        p.Resource.Group,
		Resource:        p.Resource.Resource,
		Subresource:     p.Subresource,
		Namespace:       p.Namespace,
	})
}

// ControllerState implements [observe.Cluster].
func (l *Loop) ControllerState(controller string) observe.ControllerState {
	injector := l.Injector(controller)
	state := observe.ControllerState{
		Scripted:      hasProgram(l.system.configuredPrograms(l.Tree), controller),
		EnabledFaults: injector.Enabled,
		Passes:        injector.Passes,
	}
	for _, w := range l.workers {
		if w.Name == controller {
			state.Running = true
			state.Reconciles += l.queue.runsOf(w.id)
			state.Queue = append(state.Queue, l.queue.keysOf(w)...)
		}
	}
	return state
}

// Injector returns a copy of the fault injector of a scripted controller.
func (l *Loop) Injector(controller string) faults.Injector { return l.injectors[controller] }

// ScriptedController describes a learner's controller that is running.
type ScriptedController struct {
	For schema.GroupResource
	// Scope is the only namespace that the controller works in, or empty for all namespaces.
	Scope string
	Pod   Key
	// ConfigMaps names the ConfigMaps that are mounted in the pod.
	ConfigMaps []string
}

// ScriptedControllers returns the learner's controllers that are running, by name.
func (l *Loop) ScriptedControllers() map[string]ScriptedController {
	found := map[string]ScriptedController{}
	for _, w := range l.workers {
		if w.Scripted {
			c := containerContext(l, &l.containers[w.pod][w.container])
			found[w.Name] = ScriptedController{For: w.For, Scope: w.scope, Pod: w.pod, ConfigMaps: c.ConfigMaps()}
		}
	}
	return found
}
