package sh

import (
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"oplab/internal/cluster/observe"
	"oplab/internal/terminal/console"
	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/link"
)

// brokenPipe is the exit status of a command whose output is no longer read.
const brokenPipe = 141

// exec runs every command that is not a function or a harmless builtin.
func (s *shell) exec(ctx context.Context, args []string) error {
	hc := interp.HandlerCtx(ctx)
	name := strings.TrimPrefix(args[0], diverted)
	args = slices.Concat([]string{name}, args[1:])
	asksForPath := len(args) > 1 && args[1] == "-v"
	runsOperand := name == "builtin" || name == "command" && !asksForPath
	if runsOperand && len(args) > 1 {
		return s.exec(ctx, args[1:])
	}
	if guard := guards[name]; guard != nil {
		guarded, err := guard(ctx, s, args)
		if err != nil {
			return exitWith(printError(hc.Stderr, 1, "%s: %v", strings.TrimPrefix(name, "oplab-"), err))
		}
		return hc.Builtin(ctx, guarded)
	}
	if slices.Contains(harmless, name) {
		return hc.Builtin(ctx, args)
	}

	run, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	call := s.newCall(run, args)
	call.Stdout = output{hc.Stdout, cancel}
	status := s.dispatch(run, call)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(context.Cause(run), io.ErrClosedPipe):
		status = brokenPipe
	}
	return exitWith(status)
}

func exitWith(status int) error {
	if status == 0 {
		return nil
	}
	return interp.ExitStatus(status)
}

func (s *shell) dispatch(ctx context.Context, c *command.Call) int {
	program, found := s.programs()[strings.TrimPrefix(c.Name, binDir+"/")]
	switch {
	case found:
	case strings.Contains(c.Name, "/"):
		return runFile(ctx, s, c)
	default:
		return printError(c.Stderr, 127, "%s", notFound(c.Name))
	}
	// On a real cluster, the controllers react in the time that it takes to start the next command.
	if program.usesCluster && s.usedCluster.Swap(true) {
		if err := c.Clock.Wait(ctx, c.Clock.Now()); err != nil {
			return Interrupted
		}
	}
	return program.run(ctx, c)
}

func (s *shell) newCall(ctx context.Context, args []string) *command.Call {
	hc := interp.HandlerCtx(ctx)
	c := baseCall(ctx, s.host, filepath.ToSlash(hc.Dir), hc.Env)
	c.Name = args[0]
	c.Args = args[1:]
	c.Files = s.files(ctx)
	c.Stdin = s.input(ctx)
	c.Stdout = hc.Stdout
	c.Stderr = hc.Stderr
	c.Columns = columnsOf(hc.Stdout)
	c.Shell = func(ctx context.Context, script string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
		child := *c
		child.Stdin, child.Stdout, child.Stderr = stdin, stdout, stderr
		return s.subshell(ctx, &child, script, args)
	}
	return c
}

// baseCall returns a call that can reach the host, but has empty input and discards its output.
func baseCall(ctx context.Context, host link.Host, dir string, env expand.Environ) *command.Call {
	c := &command.Call{
		Dir: dir, Env: map[string]string{}, Clock: host.Clock(),
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
		Fetch: func(url string) ([]byte, error) {
			reply := host(ctx, link.Request{Op: link.Fetch, Name: url})
			return reply.Data, reply.Err()
		},
		Edit: func(ctx context.Context, file console.Edit) error {
			return host(ctx, link.Request{Op: link.Edit, Name: file.Path, Flag: file.Vim}).Err()
		},
		Offered: func(manifest observe.Manifest) { host(ctx, link.Request{Op: link.Offered, Manifest: &manifest}) },
	}
	for name, variable := range maps.Collect(env.Each) {
		if variable.Exported && variable.IsSet() && variable.Kind == expand.String {
			c.Env[name] = variable.Str
		}
	}
	c.API = host.API(ctx, c)
	return c
}

// subshell runs text as a new process would: with the caller's exported variables and folder, and nothing else.
func (l *line) subshell(ctx context.Context, c *command.Call, text string, args []string) int {
	program, err := parse(text)
	if err != nil {
		return printError(c.Stderr, 2, "%v", err)
	}
	stdin, release, err := asPipe(c.Stdin)
	if err != nil {
		return printError(c.Stderr, 1, "%v", err)
	}
	defer release()
	s := l.newShell(ctx, link.State{Dir: c.Dir, Vars: exported(c.Env)}, args, stdin, c.Stdout, c.Stderr)
	defer s.exit(ctx)
	return s.run(ctx, program, nil)
}
