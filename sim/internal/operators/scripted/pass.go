package scripted

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
	"oplab/sim/internal/faults"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/script"
)

const (
	// maxCalls is how many calls one pass may make, and maxRecordedCalls is how many of them are remembered.
	maxCalls         = 200
	maxRecordedCalls = 30
	// maxDialText is the length of a line on the dial, and maxText is the length of any other text from a script.
	maxDialText = 40
	maxText     = 300

	longestRequeue = 365 * 24 * time.Hour
)

// pass is one call of a script's reconcile function.
type pass struct {
	observe.Pass
	c        *loop.Context
	key      loop.Key
	injector faults.Injector

	// calls counts the script's calls, and line is where the script made the latest call.
	calls  int
	line   int
	result loop.Result
	// actions describes what the pass did to reach the desired state, such as "created Pod web".
	actions []string
	// stale is what the pass reads in place of a stored object, and replaced is what its own latest write replaced.
	stale, replaced *faults.OldVersion
	crashed         bool
}

// reconcile runs the script for one key, with any injected faults, and records the pass for the inspector.
func reconcile(c *loop.Context, controller *loop.Controller, key loop.Key) (loop.Result, error) {
	cluster := c.Cluster()
	p := &pass{c: c, key: key, injector: cluster.Injector(controller.Name)}
	if p.injector.Ignores(key) {
		return loop.Result{}, nil
	}
	p.Controller = controller.Name
	p.At = c.Now()
	p.Key = object.Ref{Resource: controller.For, Namespace: key.Namespace, Name: key.Name}

	p.injectStaleRead()
	err := runScript(c, key, p.answer)
	if p.crashed {
		// The next process fills its cache with a new list, so it cannot have a stale read.
		err = faults.ErrCrashed
	} else if p.replaced != nil {
		p.injector.RecordWrite(key, p.replaced)
	}
	if err == nil {
		p.injectDuplicate()
	} else {
		p.Failure = words.Cut(err.Error(), 2*maxText)
		err = errors.New(p.Failure)
	}

	isNewFailure := p.Failure != "" && !p.crashed && p.Failure != p.previousFailure()
	if subject := p.Key.In(c.Network()); subject != nil && isNewFailure {
		cluster.RecordProblem(p.Controller, subject, "error", "failed: "+p.Failure)
	}
	p.injector.RecordPass(new(p.Pass))
	cluster.SetInjector(p.Controller, p.injector)
	p.completeDecision()
	return p.result, err
}

// previousFailure returns the error of the previous pass for the same key, or "".
func (p *pass) previousFailure() string {
	for _, earlier := range slices.Backward(p.injector.Passes) {
		if earlier.Key == p.Key {
			return earlier.Failure
		}
	}
	return ""
}

// completeDecision fills in the parts of the decision that the script has not set.
func (p *pass) completeDecision() {
	d := &p.result.Decision
	d.Want = cmp.Or(d.Want, "its spec")
	switch {
	case len(p.actions) > 0:
		d.See = cmp.Or(d.See, "a gap")
		d.Do = cmp.Or(d.Do, "write")
		d.Did = words.Cut(words.And(p.actions), maxText)
	case p.Failure != "":
		d.See = "an error"
		d.Do = "retry"
	default:
		d.See = cmp.Or(d.See, "no gap")
		d.Do = cmp.Or(d.Do, "nothing")
	}
}

// answer implements [script.Host].
func (p *pass) answer(call script.Call) (any, error) {
	p.line = call.Line
	p.calls++
	if p.calls > maxCalls {
		return nil, fmt.Errorf("one pass may make %d calls", maxCalls)
	}
	if p.crashed {
		return nil, faults.ErrCrashed
	}
	dialText := words.Cut(call.Text, maxDialText)
	switch call.Function {
	case "want":
		p.result.Decision.Want = dialText
	case "see":
		p.result.Decision.See = dialText
	case "do":
		p.result.Decision.Do = dialText
	case "log":
		p.c.Log("info", words.Cut(call.Text, 2*maxText), "name", p.key.Name)
	case "requeue":
		p.result.RequeueAfter = time.Duration(min(max(call.Seconds, 1), longestRequeue.Seconds())) * time.Second
		p.recordCall("requeue in %v", p.result.RequeueAfter)
	default:
		if strings.HasPrefix(call.Function, "airline.") {
			return p.callAirline(call)
		}
		return p.callAPI(call)
	}
	return nil, nil
}

// recordCall adds a line to the record of the pass, and returns the line so that the caller can add to it.
func (p *pass) recordCall(format string, args ...any) *observe.Call {
	return p.appendCall(observe.Call{Line: p.line, Text: words.Cut(fmt.Sprintf(format, args...), maxText)})
}

// appendCall returns the recorded call. If the record is full, it returns a call that is not recorded.
func (p *pass) appendCall(call observe.Call) *observe.Call {
	if len(p.Calls) == maxRecordedCalls {
		return &call
	}
	p.Calls = append(p.Calls, call)
	return &p.Calls[len(p.Calls)-1]
}

// recordAction records a change that the dial shows. The arguments are for the fields Write and Did of the decision.
func (p *pass) recordAction(write, did string) {
	p.result.Decision.Write = cmp.Or(p.result.Decision.Write, words.Cut(write, maxDialText))
	p.actions = append(p.actions, did)
}
