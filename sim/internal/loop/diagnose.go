package loop

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
)

// diagnoser finds out what may keep one object from being reconciled. It does not change the cluster.
type diagnoser struct {
	loop    *Loop
	subject *object.Object
	// served is discovery's entry for the subject's kind, or nil.
	served *registry.Resource
}

func newDiagnoser(l *Loop, subject *object.Object) diagnoser {
	kind := schema.GroupKind{Group: subject.Resource.Group, Kind: subject.Kind}
	return diagnoser{loop: l, subject: subject, served: apiserver.ResourceFor(l.Tree, kind)}
}

// webhooks sends an empty patch to a fork of the cluster, and returns the webhooks that the API server called.
func (d diagnoser) webhooks() []observe.WebhookCall {
	if !d.mayHaveWebhooks() {
		return nil
	}
	fork := d.loop.Fork()
	fork.traces.requests = nil
	c := fork.As(apiserver.Admin, "inspector")
	patch := request{method: http.MethodPatch, path: c.urlOfStored(d.subject), format: mergePatch}
	_ = patch.sendJSON(c, struct{}{}) // If the request fails, its trace has the error.
	if len(fork.traces.requests) == 0 {
		return nil
	}
	return fork.traces.requests[0].Webhooks
}

// mayHaveWebhooks reports whether any webhook has a rule for the subject's API group. It is much cheaper than a write.
func (d diagnoser) mayHaveWebhooks() bool {
	mutating := d.loop.List(object.ResourceOf[registrationv1.MutatingWebhookConfiguration](), "")
	validating := d.loop.List(object.ResourceOf[registrationv1.ValidatingWebhookConfiguration](), "")
	for _, stored := range append(mutating, validating...) {
		// The rules have the same fields in both kinds, so one Go type can decode them.
		for _, hook := range object.As[registrationv1.MutatingWebhookConfiguration](stored).Webhooks {
			for _, rule := range hook.Rules {
				if slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, d.subject.Resource.Group) {
					return true
				}
			}
		}
	}
	return false
}

// watchers returns the built-in controllers for a built-in kind, and the programs that can reconcile any other kind.
func (d diagnoser) watchers() []observe.Watcher {
	var found []observe.Watcher
	if d.served != nil && !d.served.Custom {
		for _, controller := range d.loop.system.Controllers {
			if controller.For == d.subject.Resource {
				found = append(found, d.watcher(controller.Name, controller))
			}
		}
		return found
	}
	for _, program := range d.loop.system.allPrograms(d.loop.Tree) {
		var controllers []*Controller
		for _, controller := range program.Controllers {
			if controller.For == d.subject.Resource {
				controllers = append(controllers, controller)
			}
		}
		if len(controllers) > 0 {
			watcher := d.watcher(program.Name, controllers...)
			d.addContainerState(&watcher, program)
			found = append(found, watcher)
		}
	}
	return found
}

// watcher reports whether some controllers are running, and what their queues hold for the subject.
func (d diagnoser) watcher(name string, controllers ...*Controller) observe.Watcher {
	found := observe.Watcher{Name: name, Controller: controllers[0].Name}
	for _, w := range d.loop.workers {
		if !slices.ContainsFunc(controllers, w.runs) {
			continue
		}
		if !d.inScope(w.scope) {
			found.Elsewhere = w.scope
			continue
		}
		it := item{w.id, KeyOf(d.subject)}
		found.Running = true
		found.Due = found.Due || d.loop.queue.isDue[it]
		if failure := d.loop.queue.errors[it]; failure != "" && found.Failure == "" {
			found.Failure = failure
			found.Controller = w.Name
		}
	}
	return found
}

func (d diagnoser) inScope(scope string) bool { return scope == "" || scope == d.subject.Namespace }

// addContainerState adds what is known from the containers that run a program, or last ran it.
func (d diagnoser) addContainerState(w *observe.Watcher, program *Program) {
	w.Image = program.Image
	for _, container := range d.loop.containers.withPrograms() {
		running := d.loop.system.programIn(container)
		if running == nil || running.Name != program.Name || !d.inScope(container.Scope) {
			continue
		}
		w.Crash = cmp.Or(w.Crash, container.Current.Failure)
		candidate := d.loop.candidates.in(container)
		if candidate.Identity != "" && !candidate.leads() {
			key := candidate.Lease
			lease := object.Ref{Resource: leaseResource(), Kind: "Lease", Namespace: key.Namespace, Name: key.Name}
			w.Standby = &observe.Standby{Lease: lease, Failure: candidate.Failure}
		}
		if w.Account != "" {
			continue
		}
		w.Account = serviceaccount.MakeUsername(container.Pod.Namespace, container.ServiceAccount)
		w.Denied = d.missingPermission(w, program, container.Scope)
		if refused, found := parseForbidden(candidate.Failure); found && w.Denied == nil {
			w.Denied = &refused
		}
	}
}

// missingPermission returns the first permission that a program needs and does not have, or nil. It checks the request
// that was last refused, then listing the kinds that the program watches, and then writing the subject's status.
func (d diagnoser) missingPermission(w *observe.Watcher, program *Program, scope string) *observe.Permission {
	var needed []observe.Permission
	if refused, found := parseForbidden(w.Failure); found {
		needed = append(needed, refused)
	}
	needed = append(needed, observe.Permission{Verb: "list", Resource: d.subject.Resource, Namespace: scope})
	for _, controller := range program.Controllers {
		for _, owned := range controller.Owns {
			needed = append(needed, observe.Permission{Verb: "list", Resource: owned, Namespace: scope})
		}
	}
	// Either patch or update is enough to write a status.
	status := observe.Permission{
		Verb:        "patch",
		Resource:    d.subject.Resource,
		Subresource: "status",
		Namespace:   d.subject.Namespace,
	}
	if d.hasStatusSubresource() && !d.loop.May(w.Account, status) {
		status.Verb = "update"
		needed = append(needed, status)
	}
	for _, permission := range needed {
		if !d.loop.May(w.Account, permission) {
			return &permission
		}
	}
	return nil
}

func (d diagnoser) hasStatusSubresource() bool {
	isStatus := func(s registry.Subresource) bool { return s.Name == "status" }
	return d.served != nil && slices.ContainsFunc(d.served.Subresources, isStatus)
}

var forbiddenMessage = regexp.MustCompile(
	`cannot (\w+) resource "([^"/]+)/?([^"]*)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?`)

// parseForbidden returns the permission that the message of a Forbidden error names.
func parseForbidden(message string) (observe.Permission, bool) {
	match := forbiddenMessage.FindStringSubmatch(message)
	if match == nil {
		return observe.Permission{}, false
	}
	return observe.Permission{
		Verb:        match[1],
		Resource:    schema.GroupResource{Group: match[4], Resource: match[2]},
		Subresource: match[3],
		Namespace:   match[5],
	}, true
}
