// Package star runs a learner's operator, in Starlark, inside a worker. docs/scripts.md is its manual.
package star

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"oplab/sim/internal/script"
	"oplab/sim/shell/internal/link"
)

// maxSteps is how many steps of the interpreter one pass may take.
const maxSteps = 1_000_000

// OverLimit is the status of a script that took more.
const OverLimit = 137

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}

// Run does a job's Reconcile. The result's Malformed is the script's error, with its line.
func Run(ctx context.Context, host link.Host, job link.Job) link.Result {
	a := api{ctx, host}
	thread := &starlark.Thread{
		Print: func(thread *starlark.Thread, text string) { _, _ = a.ask(thread, "log", map[string]any{"text": text}) }, // The next call meets the same error.
		Load: func(*starlark.Thread, string) (starlark.StringDict, error) {
			return nil, errors.New("a script is one file")
		},
	}
	thread.SetMaxExecutionSteps(maxSteps)
	thread.OnMaxSteps = func(thread *starlark.Thread) { thread.Cancel("") }
	err := reconcile(thread, a, *job.Reconcile)
	switch {
	case err == nil:
		return link.Result{}
	case thread.ExecutionSteps() >= maxSteps:
		return link.Result{Status: OverLimit, Malformed: fmt.Sprintf("%sit took more than %d steps in one pass", place(err), maxSteps)}
	}
	return link.Result{Status: 1, Malformed: place(err) + strings.TrimPrefix(err.Error(), "fail: ")}
}

func reconcile(thread *starlark.Thread, a api, job script.Job) error {
	globals, err := starlark.ExecFileOptions(dialect, thread, script.File, strings.TrimPrefix(job.Source, "\ufeff"), a.globals(job.Namespace))
	if mistake, found := errors.AsType[syntax.Error](err); found && strings.HasPrefix(mistake.Msg, "got newline") && mistake.Pos.Col == 1 {
		return fmt.Errorf("%s:%d: %s", script.File, mistake.Pos.Line-1, mistake.Msg) // The parser has gone on to the next line.
	} else if err != nil {
		return err
	}
	function, defined := globals["reconcile"].(*starlark.Function)
	switch {
	case !defined:
		return errors.New(script.File + ": it needs a function: def reconcile(name)")
	case function.NumParams() != 1:
		return fmt.Errorf("%s:%d: reconcile takes one parameter, the object's name", script.File, function.Position().Line)
	case job.Name == "":
		return nil
	}
	_, err = starlark.Call(thread, function, starlark.Tuple{starlark.String(job.Name)}, nil)
	return err
}

// place returns where a running script failed, to go before its message. A syntax error has that already.
func place(err error) string {
	if failure, ran := errors.AsType[*starlark.EvalError](err); ran {
		return fmt.Sprintf("%s:%d: ", script.File, lineOf(failure.CallStack))
	}
	return ""
}

// lineOf returns the innermost line that is the script's own.
func lineOf(stack starlark.CallStack) int {
	for i := range stack {
		if at := stack.At(i).Pos; at.Filename() == script.File {
			return int(at.Line)
		}
	}
	return 0
}
