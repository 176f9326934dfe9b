package loop

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
)

// Diagnose implements [observe.Cluster].
func (l *Loop) Diagnose(o *object.Object) (found observe.Diagnosis) {
	if l.mayHaveWebhooks(o.Resource) {
		found.Webhooks = l.Fork().webhooksOf(o)
	}
	served := apiserver.ResourceFor(l.Tree, schema.GroupKind{Group: o.Resource.Group, Kind: o.Kind})
	if served != nil && !served.Custom {
		for _, controller := range l.system.Controllers {
			if controller.For == o.Resource {
				found.Watchers = append(found.Watchers, l.watcher(controller.Name, o, controller))
			}
		}
		return found
	}
	for _, program := range l.programs() {
		controllers := slices.DeleteFunc(slices.Clone(program.Controllers), func(c *Controller) bool { return c.For != o.Resource })
		if len(controllers) > 0 {
			w := l.watcher(program.Name, o, controllers...)
			l.examinePod(&w, program, o, served)
			found.Watchers = append(found.Watchers, w)
		}
	}
	return found
}

// mayHaveWebhooks saves most objects the cost of a write.
func (l *Loop) mayHaveWebhooks(resource schema.GroupResource) bool {
	mutating, validating := object.ResourceOf[registrationv1.MutatingWebhookConfiguration](), object.ResourceOf[registrationv1.ValidatingWebhookConfiguration]()
	for _, stored := range append(l.List(mutating, ""), l.List(validating, "")...) {
		for _, hook := range object.As[registrationv1.MutatingWebhookConfiguration](stored).Webhooks { // The rules are alike in both.
			for _, rule := range hook.Rules {
				if slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, resource.Group) {
					return true
				}
			}
		}
	}
	return false
}

// webhooksOf sends a write that changes nothing, and sees whom the API server asks.
func (l *Loop) webhooksOf(o *object.Object) []observe.WebhookCall {
	l.traces.requests = nil
	c := l.As(apiserver.Admin, "inspector")
	_ = c.tell(request{method: http.MethodPatch, path: c.urlOfStored(o), format: string(types.MergePatchType)}, struct{}{}) // Its trace has the error.
	if len(l.traces.requests) == 0 {
		return nil
	}
	return l.traces.requests[0].Webhooks
}

func (l *Loop) watcher(name string, o *object.Object, controllers ...*Controller) observe.Watcher {
	found := observe.Watcher{Name: name, Controller: controllers[0].Name}
	for _, w := range l.workers {
		if !slices.ContainsFunc(controllers, func(c *Controller) bool { return c.Name == w.Name && c.For == w.For }) {
			continue
		}
		if w.scope != "" && w.scope != o.Namespace {
			found.Elsewhere = w.scope
			continue
		}
		it := item{w.id, KeyOf(o)}
		found.Running = true
		if failure := l.queue.errors[it]; failure != "" && found.Failure == "" {
			found.Failure, found.Controller = failure, w.Name
		}
		found.Due = found.Due || l.queue.isDue[it]
	}
	return found
}

// examinePod adds what the container that runs a program, or last did, has to say.
func (l *Loop) examinePod(w *observe.Watcher, program *Program, o *object.Object, served *registry.Resource) {
	w.Image = program.Image
	for _, container := range l.allContainers() {
		if running := l.programIn(container); running == nil || running.Name != program.Name || container.Scope != "" && container.Scope != o.Namespace {
			continue
		}
		w.Crash = cmp.Or(w.Crash, container.Current.Failure)
		if w.Account == "" {
			w.Account = serviceaccount.MakeUsername(container.Pod.Namespace, container.ServiceAccount)
			w.Denied = l.denied(w.Account, program, container.Scope, o, served, w.Failure)
		}
	}
}

var forbidden = regexp.MustCompile(`cannot (\w+) resource "([^"/]+)/?([^"]*)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?`)

// denied returns the first thing that a program may not do: what it was last refused, listing what it watches, or writing a status.
func (l *Loop) denied(account string, program *Program, scope string, o *object.Object, served *registry.Resource, failure string) *observe.Permission {
	may := func(p observe.Permission) bool { return l.May(account, p) }
	var needs []observe.Permission
	if m := forbidden.FindStringSubmatch(failure); m != nil {
		needs = append(needs, observe.Permission{Verb: m[1], Resource: schema.GroupResource{Group: m[4], Resource: m[2]}, Subresource: m[3], Namespace: m[5]})
	}
	needs = append(needs, observe.Permission{Verb: "list", Resource: o.Resource, Namespace: scope})
	for _, controller := range program.Controllers {
		for _, owned := range controller.Owns {
			needs = append(needs, observe.Permission{Verb: "list", Resource: owned, Namespace: scope})
		}
	}
	status := observe.Permission{Verb: "patch", Resource: o.Resource, Subresource: "status", Namespace: o.Namespace}
	reports := served != nil && slices.ContainsFunc(served.Subresources, func(s registry.Subresource) bool { return s.Name == "status" })
	if reports && !may(status) {
		status.Verb = "update"
		needs = append(needs, status)
	}
	if i := slices.IndexFunc(needs, func(p observe.Permission) bool { return !may(p) }); i >= 0 {
		return &needs[i]
	}
	return nil
}

// May implements [observe.Cluster].
func (l *Loop) May(name string, p observe.Permission) bool {
	var who user.Info = &user.DefaultInfo{Name: name, Groups: []string{user.AllAuthenticated}}
	if namespace, account, err := serviceaccount.SplitUsername(name); err == nil {
		who = ServiceAccount(namespace, account)
	}
	return rbac.Permits(l.Tree, authorizer.AttributesRecord{
		User: who, Verb: p.Verb, ResourceRequest: true, APIGroup: p.Resource.Group, Resource: p.Resource.Resource, Subresource: p.Subresource, Namespace: p.Namespace,
	})
}

// ControllerState implements [observe.Cluster].
func (l *Loop) ControllerState(controller string) observe.ControllerState {
	trial := l.trials[controller]
	found := observe.ControllerState{On: trial.On, Passes: trial.Passes}
	found.Scripted = slices.ContainsFunc(l.configured(), func(p *Program) bool { return p.Name == controller })
	for _, w := range l.workers {
		if w.Name != controller {
			continue
		}
		found.Running = true
		for it, runs := range l.queue.runs {
			if it.Worker == w.id && it.Key.Name != "" {
				found.Reconciles += runs
			}
		}
		for _, it := range l.queue.due {
			if it.Worker == w.id && it.Key.Name != "" {
				found.Queue = append(found.Queue, observe.Queued{Key: w.refOf(it.Key), Failure: l.queue.errors[it]})
			}
		}
		for _, timer := range entriesOf(l.queue.timers, item.compare) {
			if it := timer.Key; it.Worker == w.id && !l.queue.isDue[it] {
				found.Queue = append(found.Queue, observe.Queued{Key: w.refOf(it.Key), At: timer.Value, Failure: l.queue.errors[it]})
			}
		}
	}
	return found
}
