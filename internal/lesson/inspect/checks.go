package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

// The checks go so many levels down from an object, and look at so many children of each.
const maxDepth, maxChildren = 3, 12

// State is how a check, or a stage of a write, has gone.
type State string

// The states.
const (
	Passed State = "passed"
	Failed State = "failed"
	// Waiting is on its way with no help.
	Waiting State = "waiting"
	// Skipped does not apply, or was not reached.
	Skipped State = "skipped"
)

// Check is one question on the way from "it is stored" to "it works".
type Check struct {
	State         State
	Title, Detail string
	// Command shows the same on a real cluster.
	Command string
	Link    Link
	// Stopped names a controller that is not running.
	Stopped string
}

// check asks the questions in the order of the loop. It ends at the first that fails, which is the cause.
func (in inspector) check(o *object.Object, depth int) (checks []Check) {
	checkup := in.cluster.Diagnose(o)
	watcher := in.pick(checkup.Watchers)
	for _, ask := range []func() Check{
		func() Check { return in.checkKind(o.Ref()) },
		func() Check { return in.checkStored(o) },
		func() Check { return in.checkWebhooks(checkup.Webhooks) },
		func() Check { return in.checkController(o, watcher) },
		func() Check { return checkRBAC(watcher) },
		func() Check { return in.checkLastPass(o, watcher) },
		func() Check { return checkGeneration(o, watcher) },
		func() Check { return checkFinalizers(o) },
		func() Check { return in.checkChildren(o, depth) },
		func() Check { return in.checkReport(o, slices.ContainsFunc(checks, is(Waiting))) },
	} {
		if check := ask(); check.Title != "" {
			if checks = append(checks, check); check.State == Failed {
				break
			}
		}
	}
	// A deletion that hangs is the symptom, whatever the cause.
	if held := checkFinalizers(o); o.Deleting && !slices.Contains(checks, held) {
		checks = append(checks, held)
	}
	return checks
}

func is(state State) func(Check) bool { return func(c Check) bool { return c.State == state } }

func (in inspector) checkMissing(ref object.Ref) []Check {
	kind := in.checkKind(ref)
	if kind.State == Failed {
		return []Check{kind}
	}
	missing := Check{State: Failed, Title: "It is not stored.", Detail: "It has been deleted, or was never created.", Command: kubectl("get", ref)}
	if refused := in.lastWrite(ref, func(r *observe.Request) bool { return r.Verb == "create" || r.Writes > 0 }); refused != nil && refused.Refusal != "" {
		missing.Detail, missing.Link = "It was refused: "+refused.Refusal, traceLink(refused)
	}
	return []Check{kind, missing}
}

func (in inspector) checkKind(ref object.Ref) Check {
	kind, served := in.kindOf(ref.Resource)
	crd := in.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", ref.Resource.String())
	check := Check{State: Passed, Title: "The kind is known.", Detail: "Its CRD is installed.", Command: "kubectl get crd " + quote(ref.Resource.String())}
	switch {
	case !served && crd == nil:
		check.State, check.Title, check.Detail = Failed, "The kind is unknown.", "No CRD defines it."
	case !served:
		check.State, check.Title, check.Detail = Failed, "The kind is not served.", "Its CRD serves no version, or its names clash with another's."
	case !kind.Custom:
		check.Detail, check.Command = "It is built in.", "kubectl api-resources --api-group="+quote(ref.Resource.Group)
	case crd.Deleting:
		check.Detail = "Its CRD is being deleted, and takes every " + kind.Kind + " with it."
	}
	return check
}

func (in inspector) checkStored(o *object.Object) Check {
	check := Check{State: Passed, Title: "It is stored.", Command: kubectl("get", o.Ref()) + " -o yaml"}
	if generation := numberAt(o, "metadata", "generation"); generation > 0 {
		check.Detail = fmt.Sprintf("Its spec is at generation %d.", generation)
	}
	last := in.lastWrite(o.Ref(), func(r *observe.Request) bool {
		return r.Origin.Controller == "" && r.Origin.Command.By != object.Lesson
	})
	if last == nil {
		return check
	}
	check.Link = traceLink(last)
	switch dropped, _ := shaping(last); {
	case last.Refusal != "" && last.Revision == 0 && (last.Verb != "create" || last.RefusedBy != observe.Store):
		check.State, check.Title, check.Detail = Failed, "Your last change was not stored.", last.Refusal
	case len(dropped) > 0:
		check.State, check.Title, check.Detail = Failed, "Part of your change was dropped.", "The API server did not keep "+words.And(dropped)+"."
	case last.Refusal == "":
		check.Title = "Your change is stored."
	}
	return check
}

func (in inspector) checkWebhooks(calls []observe.WebhookCall) Check {
	check := Check{State: Skipped, Title: "No webhook checks it.", Command: "kubectl get mutatingwebhookconfigurations,validatingwebhookconfigurations"}
	for _, call := range calls {
		check.State, check.Title = Passed, "Its webhooks answer."
		if call.Unreachable == "" {
			continue
		}
		if call.Ignored {
			return Check{State: Skipped, Title: "A webhook is down, and ignored.", Detail: call.Name + " has the failure policy Ignore.", Command: check.Command}
		}
		cause := in.whyNoAnswer(call)
		cause.State, cause.Title = Failed, "Its webhook is down."
		cause.Detail += " So every write to it is refused, the controller's too."
		return cause
	}
	return check
}

func checkRBAC(w *observe.Watcher) Check {
	if w == nil || w.Account == "" {
		return Check{}
	}
	account := w.Account[strings.LastIndex(w.Account, ":")+1:]
	p := w.Denied
	if p == nil {
		return Check{State: Passed, Title: "RBAC allows it.", Detail: "It runs as " + account + ".", Command: "kubectl auth can-i --list --as=" + quote(w.Account)}
	}
	what, command := p.Resource.String(), fmt.Sprintf("kubectl auth can-i %s %s", p.Verb, quote(p.Resource.String()))
	if p.Subresource != "" {
		what, command = p.Resource.Resource+"/"+p.Subresource, command+" --subresource="+quote(p.Subresource)
	}
	return Check{
		State: Failed, Title: "RBAC refuses the controller.", Detail: fmt.Sprintf("The ServiceAccount %s may not %s %s. A role or a binding is missing.", account, p.Verb, what),
		Command: command + " --as=" + quote(w.Account) + cmp.Or(inNamespace(p.Namespace), " -A"),
	}
}

func checkGeneration(o *object.Object, w *observe.Watcher) Check {
	generation, observed := numberAt(o, "metadata", "generation"), numberAt(o, "status", "observedGeneration")
	for _, condition := range conditionsOf(o) {
		observed = max(observed, condition.ObservedGeneration)
	}
	check := Check{Command: kubectl("get", o.Ref()) + " -o yaml | grep -i generation"}
	switch {
	case w == nil || generation == 0 || o.Deleting:
	case w.Due && observed < generation:
		check.State, check.Title, check.Detail = Waiting, "It is in the controller's queue.", "It has its turn when the clock runs."
	case observed == 0:
	case observed < generation:
		check.State, check.Title = Waiting, "The status is out of date."
		check.Detail = fmt.Sprintf("It speaks of generation %d, and the spec is at %d.", observed, generation)
	default:
		check.State, check.Title, check.Detail = Passed, "The controller has seen it.", fmt.Sprintf("The status speaks of generation %d.", observed)
	}
	return check
}

func checkFinalizers(o *object.Object) Check {
	check := Check{Command: kubectl("get", o.Ref()) + " -o jsonpath='{.metadata.finalizers}'"}
	switch {
	case o.Deleting && len(o.Finalizers) > 0:
		check.State, check.Title = Failed, "A finalizer holds up its deletion."
		check.Detail = "It stays until a controller takes off " + words.Cut(words.And(o.Finalizers), maxMessage) + "."
	case o.Deleting:
		check.State, check.Title, check.Detail = Waiting, "It is being deleted.", "What it runs or holds has to stop first."
	}
	return check
}

// checkChildren gives the first failure among them, or else the first that is still on its way.
func (in inspector) checkChildren(o *object.Object, depth int) Check {
	children := in.Dependents(o.UID)
	if len(children) == 0 || depth == 0 {
		return Check{}
	}
	slices.SortFunc(children, func(a, b *object.Object) int { return cmp.Compare(b.Revision, a.Revision) })
	found := Check{State: Passed, Title: "Its children are well.", Detail: "It owns " + words.Count(len(children), "object") + "."}
	for _, child := range children[:min(len(children), maxChildren/(1+maxDepth-depth))] {
		for _, check := range in.check(child, depth-1) {
			if check.State != Failed && (check.State != Waiting || found.State == Waiting) || child.Deleting && check.State == Waiting {
				continue
			}
			if found = check; !strings.HasPrefix(check.Title, childLead) {
				found.Title, found.Detail = childLead+child.Ref().String()+":", check.Title+" "+check.Detail
				found.Link = linkTo(child.Ref())
			}
			if found.State == Failed {
				return found
			}
		}
	}
	return found
}

const childLead = "Below it, "

func traceLink(request *observe.Request) Link { return Link{"the request", WriteTarget(request.Seq)} }

func kubectl(verb string, ref object.Ref) string {
	return fmt.Sprintf("kubectl %s %s %s%s", verb, quote(ref.Resource.String()), quote(ref.Name), inNamespace(ref.Namespace))
}

func inNamespace(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " -n " + quote(namespace)
}

// quote keeps a name one word, since a command can be run with a click.
func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // Only a NUL cannot be quoted, and gives no word.
	return quoted
}
