package views

import (
	"context"
	"fmt"
	"strings"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/inspect"
)

// inspects is false of a board that is only to be looked at.
func (p Page) inspects() bool { return p.MayInspect && !p.projected }

type inspectedKey struct{}

// withInspector tells the parts of a board that they can be inspected, and which of them is.
func (p Page) withInspector(ctx context.Context) context.Context {
	if !p.inspects() {
		return ctx
	}
	return context.WithValue(ctx, inspectedKey{}, p.Inspecting().Target)
}

func inspectedIn(ctx context.Context) (target string, allowed bool) {
	target, allowed = ctx.Value(inspectedKey{}).(string)
	return target, allowed
}

var objectTabs = []struct{ id, label string }{
	{inspect.WhyTab, "Why"}, {inspect.YAMLTab, "YAML"}, {inspect.FamilyTab, "Family"}, {inspect.EventsTab, "Events"},
}

var stateMarks = map[inspect.State]verdict{
	inspect.Passed: {icon: "check", text: "Passed"}, inspect.Failed: {icon: "x", text: "Failed"},
	inspect.Waiting: {icon: "creating", text: "Waiting"}, inspect.Skipped: {icon: "dash", text: "Skipped"},
}

var mishapLabels = map[observe.Fault]string{
	observe.Crash: "Crash between two writes", observe.StaleRead: "Stale read", observe.Conflict: "Conflict", observe.Duplicate: "Duplicate event",
}

func keyOf(ref object.Ref) string { return strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/") }

// checksTitle asks the question that fits the answer.
func checksTitle(checks []inspect.Check) string {
	for _, check := range checks {
		if check.State == inspect.Failed {
			return "Why is nothing happening?"
		}
	}
	return "Is anything in its way?"
}

// queuedFor says when a key has its turn.
func (p Page) queuedFor(queued observe.Queued) string {
	if queued.At.IsZero() {
		return "due now"
	}
	return fmt.Sprintf("%s at %s", map[bool]string{true: "again", false: "retry"}[queued.Failure == ""], p.elapsed(queued.At))
}

// passesShown is enough for one that wrote, and the one that its write set off.
const passesShown = 2

func nextTurn(c *inspect.Controller) string {
	if len(c.Queue) > 0 && c.Queue[0].At.IsZero() {
		return "Reconcile"
	}
	return "Next key"
}
