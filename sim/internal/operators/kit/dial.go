package kit

import (
	"fmt"
	"strings"

	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/loop"
)

// Changes collects what one pass did to the objects that it keeps, for the log, an Event and the dial.
type Changes struct {
	// Wanted is the number of objects that should exist.
	Wanted int

	created, updated []string
}

// Record notes what happened to one object. The name includes the kind, as in "Service orders".
func (ch *Changes) Record(name string, result OperationResult) {
	switch result {
	case OperationResultCreated:
		ch.created = append(ch.created, name)
	case OperationResultUpdated:
		ch.updated = append(ch.updated, name)
	}
}

// Summary returns a phrase such as "created Service orders". It is empty if nothing changed.
func (ch *Changes) Summary() string {
	switch {
	case len(ch.created) > 0:
		return "created " + listOrCount(ch.created)
	case len(ch.updated) > 0:
		return "updated " + listOrCount(ch.updated)
	}
	return ""
}

// Decision returns what the dial shows. If an error stopped the pass early, err is that error.
func (ch *Changes) Decision(err error) observe.Decision {
	d := observe.Decision{
		Want: words.Count(ch.Wanted, "object"),
		See:  words.Count(ch.Wanted-len(ch.created), "object"),
		Do:   "nothing",
		Did:  ch.Summary(),
	}
	switch {
	case len(ch.created) > 0:
		d.Do = fmt.Sprint("add ", len(ch.created))
		d.Write = "create " + words.Name(ch.created, "object")
	case len(ch.updated) > 0:
		d.See = fmt.Sprint(len(ch.updated), " out of step")
		d.Do = "update"
		d.Write = "patch " + words.Name(ch.updated, "object")
	case err != nil:
		d.See, d.Do = "an error", "retry"
	}
	return d
}

func listOrCount(names []string) string {
	if len(names) > 2 {
		return words.Count(len(names), "object")
	}
	return strings.Join(names, " and ")
}

// Act returns the result of a pass that took a step. If err is not nil, the step failed, and the dial shows a retry.
// The other arguments are the fields of an [observe.Decision].
func Act(want, see, do, write, did string, err error) (loop.Result, error) {
	if err != nil {
		return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: "retry"}}, err
	}
	return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: do, Write: write, Did: did}}, nil
}

// NothingToDo returns the result of a pass that has nothing to do.
func NothingToDo(want, see string) loop.Result {
	return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: "nothing"}}
}

// Wait returns the result of a pass that cannot reach the desired state yet.
func Wait(want, see string) loop.Result {
	return loop.Result{Decision: observe.Decision{Want: want, See: see, Do: "wait"}}
}
