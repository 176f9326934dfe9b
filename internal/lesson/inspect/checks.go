package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

const (
	// maxDepth is how many levels of dependents are checked below an object.
	maxDepth = 3
	// maxChildren is how many direct dependents are checked. Deeper levels check fewer.
	maxChildren = 12
)

// State is the result of a check, or of one stage of a write.
type State string

// The states.
const (
	Passed State = "passed"
	Failed State = "failed"
	// Waiting means that the check is expected to pass later, without any help.
	Waiting State = "waiting"
	// Skipped means that the check does not apply, or was not reached.
	Skipped State = "skipped"
)

// Check is one of the questions between "the object is stored" and "the object works", with its answer.
type Check struct {
	State         State
	Title, Detail string
	// Command shows the same information on a real cluster.
	Command string
	Link    Link
	// Stopped names a controller that is not running.
	Stopped string

	// past marks a failure of an earlier write. It does not keep the controller from working on what is stored.
	past bool
}

// checker finds out why an object does not work. A check that does not apply returns a Check without a Title.
type checker struct{ inspector }

// check runs the checks in the order of the control loop. It stops at the first failure that is still in the
// way, which is the cause.
func (in checker) check(o *object.Object, depth int) (checks []Check) {
	diagnosis := in.cluster.Diagnose(o)
	watcher := in.mainWatcher(diagnosis.Watchers)
	for _, ask := range []func() Check{
		func() Check { return in.checkKind(o.Ref()) },
		func() Check { return in.checkStored(o) },
		func() Check { return in.checkWebhooks(diagnosis.Webhooks) },
		func() Check { return in.checkController(o, watcher) },
		func() Check { return checkRBAC(watcher) },
		func() Check { return in.checkLastPass(o, watcher) },
		func() Check { return checkGeneration(o, watcher) },
		func() Check { return checkFinalizers(o) },
		func() Check { return in.checkChildren(o, depth) },
		func() Check { return in.checkStatus(o, slices.ContainsFunc(checks, hasState(Waiting))) },
	} {
		check := ask()
		if check.Title == "" {
			continue
		}
		checks = append(checks, check)
		if check.State == Failed && !check.past {
			break
		}
	}
	// A deletion that does not finish is always shown, even if an earlier check has found the cause.
	if held := checkFinalizers(o); o.Deleting && !slices.Contains(checks, held) {
		checks = append(checks, held)
	}
	return checks
}

func hasState(state State) func(Check) bool { return func(c Check) bool { return c.State == state } }

func (in checker) checkMissing(ref object.Ref) []Check {
	kind := in.checkKind(ref)
	if kind.State == Failed {
		return []Check{kind}
	}
	missing := Check{
		State:   Failed,
		Title:   "It is not stored.",
		Detail:  "It has been deleted, or was never created.",
		Command: kubectl("get", ref),
	}
	refused := in.lastWrite(ref, func(r *observe.Request) bool { return r.Verb == "create" || r.Writes > 0 })
	if refused != nil && refused.Refusal != "" {
		missing.Detail = "It was refused: " + refused.Refusal
		missing.Link = traceLink(refused)
	}
	return []Check{kind, missing}
}

func (in checker) checkKind(ref object.Ref) Check {
	kind, served := in.kindOf(ref.Resource)
	crd := in.Get(object.ResourceOf[apiextensionsv1.CustomResourceDefinition](), "", ref.Resource.String())
	check := Check{
		State:   Passed,
		Title:   "The kind is known.",
		Detail:  "Its CRD is installed.",
		Command: "kubectl get crd " + quote(ref.Resource.String()),
	}
	switch {
	case !served && crd == nil:
		check.State = Failed
		check.Title = "The kind is unknown."
		check.Detail = "No CRD defines it."
	case !served:
		check.State = Failed
		check.Title = "The kind is not served."
		check.Detail = "Its CRD serves no version, or its names clash with another's."
	case !kind.Custom:
		check.Detail = "It is built in."
		check.Command = "kubectl api-resources --api-group=" + quote(ref.Resource.Group)
	case crd.Deleting:
		check.Detail = "Its CRD is being deleted, and takes every " + kind.Kind + " with it."
	}
	return check
}

func (in checker) checkStored(o *object.Object) Check {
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
	switch dropped, _ := prunedAndDefaulted(last); {
	case last.Refusal != "" && last.Revision == 0 && (last.Verb != "create" || last.RefusedBy != observe.Store):
		check.State = Failed
		check.past = true
		check.Title = "Your last change was not stored."
		check.Detail = last.Refusal
	case len(dropped) > 0:
		check.State = Failed
		check.past = true
		check.Title = "Part of your change was dropped."
		check.Detail = "The API server did not keep " + words.And(dropped) + "."
	case last.Refusal == "":
		check.Title = "Your change is stored."
	}
	return check
}

const listWebhooksCommand = "kubectl get mutatingwebhookconfigurations,validatingwebhookconfigurations"

func (in checker) checkWebhooks(calls []observe.WebhookCall) Check {
	check := Check{State: Skipped, Title: "No webhook checks it.", Command: listWebhooksCommand}
	for _, call := range calls {
		check.State = Passed
		check.Title = "Its webhooks answer."
		if call.Unreachable == "" {
			continue
		}
		if call.Ignored {
			return Check{
				State:   Skipped,
				Title:   "A webhook is down, and ignored.",
				Detail:  call.Name + " has the failure policy Ignore.",
				Command: check.Command,
			}
		}
		cause := in.whyNoAnswer(call)
		cause.State = Failed
		cause.Title = "Its webhook is down."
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
		return Check{
			State:   Passed,
			Title:   "RBAC allows it.",
			Detail:  "It runs as " + account + ".",
			Command: "kubectl auth can-i --list --as=" + quote(w.Account),
		}
	}
	what := p.Resource.String()
	command := fmt.Sprintf("kubectl auth can-i %s %s", p.Verb, quote(p.Resource.String()))
	if p.Subresource != "" {
		what = p.Resource.Resource + "/" + p.Subresource
		command = command + " --subresource=" + quote(p.Subresource)
	}
	return Check{
		State: Failed,
		Title: "RBAC refuses the controller.",
		Detail: fmt.Sprintf("The ServiceAccount %s may not %s %s. A role or a binding is missing.",
			account, p.Verb, what),
		Command: command + " --as=" + quote(w.Account) + cmp.Or(inNamespace(p.Namespace), " -A"),
	}
}

func checkGeneration(o *object.Object, w *observe.Watcher) Check {
	generation := numberAt(o, "metadata", "generation")
	observed := numberAt(o, "status", "observedGeneration")
	for _, condition := range conditionsOf(o) {
		observed = max(observed, condition.ObservedGeneration)
	}
	check := Check{Command: kubectl("get", o.Ref()) + " -o yaml | grep -i generation"}
	switch {
	case w == nil || generation == 0 || o.Deleting:
	case w.Due && observed < generation:
		check.State = Waiting
		check.Title = "It is in the controller's queue."
		check.Detail = "It has its turn when the clock runs."
	case observed == 0:
	case observed < generation:
		check.State = Waiting
		check.Title = "The status is out of date."
		check.Detail = fmt.Sprintf("It speaks of generation %d, and the spec is at %d.", observed, generation)
	default:
		check.State = Passed
		check.Title = "The controller has seen it."
		check.Detail = fmt.Sprintf("The status speaks of generation %d.", observed)
	}
	return check
}

func checkFinalizers(o *object.Object) Check {
	check := Check{Command: kubectl("get", o.Ref()) + " -o jsonpath='{.metadata.finalizers}'"}
	switch {
	case o.Deleting && len(o.Finalizers) > 0:
		check.State = Failed
		check.Title = "A finalizer holds up its deletion."
		check.Detail = "It stays until a controller takes off " + words.Cut(words.And(o.Finalizers), maxMessage) + "."
	case o.Deleting:
		check.State = Waiting
		check.Title = "It is being deleted."
		check.Detail = "What it runs or holds has to stop first."
	}
	return check
}

// checkChildren returns the first failure among an object's dependents, or else the first check that is waiting.
func (in checker) checkChildren(o *object.Object, depth int) Check {
	children := in.Dependents(o.UID)
	if len(children) == 0 || depth == 0 {
		return Check{}
	}
	slices.SortFunc(children, func(a, b *object.Object) int { return cmp.Compare(b.Revision, a.Revision) })
	found := Check{
		State:  Passed,
		Title:  "Its children are well.",
		Detail: "It owns " + words.Count(len(children), "object") + ".",
	}
	for _, child := range children[:min(len(children), maxChildren/(1+maxDepth-depth))] {
		for _, check := range in.check(child, depth-1) {
			isFirstWait := check.State == Waiting && found.State != Waiting && !child.Deleting
			if check.past || check.State != Failed && !isFirstWait {
				continue
			}
			found = check
			if !strings.HasPrefix(check.Title, childTitlePrefix) {
				found.Title = childTitlePrefix + child.Ref().String() + ":"
				found.Detail = check.Title + " " + check.Detail
				found.Link = linkTo(child.Ref())
			}
			if found.State == Failed {
				return found
			}
		}
	}
	return found
}

const childTitlePrefix = "Below it, "

func traceLink(request *observe.Request) Link { return Link{"the request", WriteTarget(request.Seq)} }
