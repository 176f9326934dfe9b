// Package shell runs shell lines against a simulated cluster, with the real kubectl library.
//
// It is for lines that you trust, such as a lesson author's. They run in this process.
// The commands are kubectl, cat, sleep and the shell's builtins, and the files are read-only.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/shellhook"
	"oplab/sim"
)

// Shell runs lines on one cluster.
type Shell struct {
	cluster *sim.Cluster
	files   files
}

// New returns a shell whose working folder is dir, which may be nil.
func New(cluster *sim.Cluster, dir fs.FS) *Shell { return &Shell{cluster, files{dir}} }

// Run runs a script, with args as $1 and on, and returns its exit status. An error means
// that the script did not parse or was cancelled.
//
// Commands take no time on the cluster's clock. One that waits, such as sleep or
// kubectl wait, moves the clock itself and returns at once.
func (s *Shell) Run(ctx context.Context, script string, stdout, stderr io.Writer, args ...string) (int, error) {
	program, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return 2, err
	}
	hooks := shellhook.From(ctx)
	line := &line{Shell: s, hooks: hooks, clock: newClock(s.cluster, hooks)}
	runner, err := interp.New(
		interp.Env(expand.ListEnviron("HOME="+home)), interp.StdIO(nil, stdout, stderr), interp.Params(append([]string{"--"}, args...)...),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return line.exec }),
		interp.OpenHandler(s.files.open), interp.StatHandler(s.files.stat), interp.ReadDirHandler2(s.files.readDir),
		func(r *interp.Runner) error { r.Dir = home; return nil },
	)
	if err != nil {
		return 2, err
	}
	for _, statement := range program.Stmts {
		if hooks.Typed != nil {
			hooks.Typed(script[statement.Pos().Offset():statement.End().Offset()])
		}
		if err = runner.Run(ctx, statement); runner.Exited() {
			break
		}
	}
	if hooks.Wait == nil {
		s.cluster.Advance(0)
	}
	if status, exited := errors.AsType[interp.ExitStatus](err); exited {
		return int(status), nil
	}
	if err != nil {
		return 1, err
	}
	return 0, nil
}

// line is one call of Run.
type line struct {
	*Shell
	hooks   shellhook.Hooks
	clock   *clock
	started atomic.Bool
}

// call is one command of a line.
type call struct {
	*line
	interp.HandlerContext
	args []string
}

var commands = map[string]func(context.Context, call) error{"kubectl": kubectl, "cat": cat, "sleep": sleep}

func (l *line) exec(ctx context.Context, args []string) error {
	c := call{l, interp.HandlerCtx(ctx), args[1:]}
	command := commands[args[0]]
	if command == nil {
		return c.fail(127, "%s: command not found", args[0])
	}
	// On a real cluster, the controllers react in the time that it takes to start the next command.
	if l.started.Swap(true) {
		if err := l.clock.wait(ctx, l.cluster.Now()); err != nil {
			return err
		}
	}
	return command(ctx, c)
}

// fail prints a message and gives the command's exit status.
func (c call) fail(status uint8, format string, args ...any) error {
	_, _ = fmt.Fprintf(c.Stderr, format+"\n", args...)
	return interp.ExitStatus(status)
}
