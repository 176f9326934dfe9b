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
	"oplab/sim/internal/loop"
	"oplab/sim/internal/script"
)

const (
	// maxCalls is how many calls one pass may make, and maxShown how many of them are remembered.
	maxCalls, maxShown = 200, 30
	// maxWords is the length of a line on the dial, and maxText of any other that a script has a hand in.
	maxWords, maxText = 40, 300
)

// pass is one call of a script's reconcile function.
type pass struct {
	observe.Pass
	c     *loop.Context
	key   loop.Key
	trial loop.Trial

	calls  int
	line   int
	result loop.Result
	// did lists the gaps that it has closed, in words.
	did []string
	// stale is what it reads in place of the stored object, and lag what its own latest write replaced.
	stale, lag *loop.Earlier
	crashed    bool
}

func reconcile(c *loop.Context, controller *loop.Controller, key loop.Key) (loop.Result, error) {
	p := &pass{c: c, key: key, trial: c.Cluster().Trial(controller.Name)}
	if p.trial.Alone && key != p.trial.Subject {
		return loop.Result{}, nil
	}
	p.Controller, p.At, p.Key = controller.Name, c.Now(), object.Ref{Resource: controller.For, Namespace: key.Namespace, Name: key.Name}
	failedWith := p.lastFailure()
	p.begin()
	err := run(c, key, p.answer)
	if p.crashed {
		err = errCrashed
	}
	if p.end(err); err != nil {
		p.Failure = words.Cut(err.Error(), 2*maxText)
		err = errors.New(p.Failure)
	}
	if subject := p.Key.In(c.Network()); subject != nil && !p.crashed && p.Failure != "" && p.Failure != failedWith {
		c.Cluster().RecordFault(p.Controller, subject, "error", "failed: "+p.Failure)
	}
	c.Cluster().SetTrial(p.Controller, p.trial.With(new(p.Pass)))
	return p.decided(), err
}

func (p *pass) lastFailure() string {
	for _, earlier := range slices.Backward(p.trial.Passes) {
		if earlier.Key == p.Key {
			return earlier.Failure
		}
	}
	return ""
}

// decided fills in what the script has not said of Want, See and Do.
func (p *pass) decided() loop.Result {
	d := &p.result.Decision
	see, do := "no gap", "nothing"
	switch {
	case len(p.did) > 0:
		see, do, d.Did = "a gap", "write", words.Cut(words.And(p.did), maxText)
	case p.Failure != "":
		d.See, d.Do = "an error", "retry"
	}
	d.Want, d.See, d.Do = cmp.Or(d.Want, "its spec"), cmp.Or(d.See, see), cmp.Or(d.Do, do)
	return p.result
}

// answer implements [script.Host].
func (p *pass) answer(call script.Call) (any, error) {
	p.line = call.Line
	if p.calls++; p.calls > maxCalls {
		return nil, fmt.Errorf("one pass may make %d calls", maxCalls)
	}
	if p.crashed {
		return nil, errCrashed
	}
	said := words.Cut(call.Text, maxWords)
	switch call.Function {
	case "want":
		p.result.Decision.Want = said
	case "see":
		p.result.Decision.See = said
	case "do":
		p.result.Decision.Do = said
	case "log":
		p.c.Log("info", words.Cut(call.Text, 2*maxText), "name", p.key.Name)
	case "requeue":
		p.result.RequeueAfter = time.Duration(min(max(call.Seconds, 1), longestRequeue.Seconds())) * time.Second
		p.note("requeue in %v", p.result.RequeueAfter)
	default:
		if strings.HasPrefix(call.Function, "airline.") {
			return p.callAirline(call)
		}
		return p.callAPI(call)
	}
	return nil, nil
}

const longestRequeue = 365 * 24 * time.Hour

// note adds a line to the pass's account, and returns it. It returns a spare one past the limit.
func (p *pass) note(format string, args ...any) *observe.Call {
	call := observe.Call{Line: p.line, Text: words.Cut(fmt.Sprintf(format, args...), maxText)}
	if len(p.Calls) == maxShown {
		return &call
	}
	p.Calls = append(p.Calls, call)
	return &p.Calls[len(p.Calls)-1]
}

// closed notes a change that counts as a gap fixed.
func (p *pass) closed(write, did string) {
	p.result.Decision.Write, p.did = cmp.Or(p.result.Decision.Write, words.Cut(write, maxWords)), append(p.did, did)
}
