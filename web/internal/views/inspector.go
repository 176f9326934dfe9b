package views

import (
	"context"
	"strings"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/inspect"
)

type inspectedKey struct{}

// withInspector returns a context that tells the parts of the board that they can be inspected, and which part the
// inspector shows now. It returns ctx unchanged if the page has no inspector.
func withInspector(ctx context.Context, p Page) context.Context {
	if !p.canInspect() {
		return ctx
	}
	return context.WithValue(ctx, inspectedKey{}, p.Inspecting().Target)
}

// inspectedTarget returns what [withInspector] has stored. allowed is false if the page has no inspector.
func inspectedTarget(ctx context.Context) (target string, allowed bool) {
	target, allowed = ctx.Value(inspectedKey{}).(string)
	return target, allowed
}

var objectTabs = []struct{ id, label string }{
	{inspect.WhyTab, "Why"},
	{inspect.YAMLTab, "YAML"},
	{inspect.FamilyTab, "Family"},
	{inspect.EventsTab, "Events"},
}

var checkStatuses = map[inspect.State]status{
	inspect.Passed:  {icon: "check", text: "Passed"},
	inspect.Failed:  {icon: "x", text: "Failed"},
	inspect.Waiting: {icon: "creating", text: "Waiting"},
	inspect.Skipped: {icon: "dash", text: "Skipped"},
}

var faultLabels = map[observe.Fault]string{
	observe.Crash:     "Crash between two writes",
	observe.StaleRead: "Stale read",
	observe.Conflict:  "Conflict",
	observe.Duplicate: "Duplicate event",
}

// queueKey returns NAMESPACE/NAME, or only the name for an object that has no namespace.
func queueKey(ref object.Ref) string { return strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/") }

// checksTitle returns the heading above an object's checks. It depends on whether any check has failed.
func checksTitle(checks []inspect.Check) string {
	for _, check := range checks {
		if check.State == inspect.Failed {
			return "Why is nothing happening?"
		}
	}
	return "Is anything in its way?"
}

// dueText says when the controller will reconcile a key in its queue.
func dueText(p Page, queued observe.Queued) string {
	switch {
	case queued.At.IsZero():
		return "due now"
	case queued.Failure != "":
		return "retry at " + p.elapsed(queued.At)
	}
	return "again at " + p.elapsed(queued.At)
}

// passesShown is how many reconciles the inspector shows before it collapses the rest. Two are enough to see a
// reconcile that wrote, and the reconcile that the write caused.
const passesShown = 2

func stepControllerLabel(c *inspect.Controller) string {
	if len(c.Queue) > 0 && c.Queue[0].At.IsZero() {
		return "Reconcile"
	}
	return "Next key"
}
