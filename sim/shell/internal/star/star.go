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

// maxSteps is how many steps of the interpreter one reconcile may take.
const maxSteps = 1_000_000

// OverLimit is the status of a script that exceeded maxSteps.
const OverLimit = 137

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}

// Run runs job.Reconcile. If the script fails, the result's Malformed holds the error and its line number.
func Run(ctx context.Context, host link.Host, job link.Job) link.Result {
	a := api{ctx, host}
	thread := &starlark.Thread{
		Print: func(thread *starlark.Thread, text string) {
			_, _ = a.ask(thread, "log", map[string]any{"text": text}) // The script's next call gets the same error.
		},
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
		message := fmt.Sprintf("%sit took more than %d steps in one pass", position(err), maxSteps)
		return link.Result{Status: OverLimit, Malformed: message}
	}
	return link.Result{Status: 1, Malformed: position(err) + strings.TrimPrefix(err.Error(), "fail: ")}
}

func reconcile(thread *starlark.Thread, a api, job script.Job) error {
	source := strings.TrimPrefix(job.Source, "\ufeff")
	globals, err := starlark.ExecFileOptions(dialect, thread, script.File, source, a.globals(job.Namespace))
	syntaxErr, isSyntax := errors.AsType[syntax.Error](err)
	if isSyntax && strings.HasPrefix(syntaxErr.Msg, "got newline") && syntaxErr.Pos.Col == 1 {
		// The parser reports the start of the next line, so subtract one.
		return fmt.Errorf("%s:%d: %s", script.File, syntaxErr.Pos.Line-1, syntaxErr.Msg)
	}
	if err != nil {
		return err
	}
	function, defined := globals["reconcile"].(*starlark.Function)
	switch {
	case !defined:
		return errors.New(script.File + ": it needs a function: def reconcile(name)")
	case function.NumParams() != 1:
		line := function.Position().Line
		return fmt.Errorf("%s:%d: reconcile takes one parameter, the object's name", script.File, line)
	case job.Name == "":
		return nil
	}
	_, err = starlark.Call(thread, function, starlark.Tuple{starlark.String(job.Name)}, nil)
	return err
}

// position returns the file and line at which a running script failed, as a prefix for the error message.
// It returns "" for a syntax error, whose message already has them.
func position(err error) string {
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
