package tools_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/tools"
)

// A lab is the minimal shell that the tools need: files, a clock and one file on the web.
type lab struct {
	files memfs.Files
	clock *clock
}

func newLab() lab {
	return lab{memfs.New(), &clock{now: time.Date(2030, time.March, 9, 14, 5, 6, 0, time.UTC)}}
}

func runInLab(t *testing.T, files []txtar.File, script string) result {
	l := newLab()
	for _, file := range files {
		must(t, memfs.MkdirAll(l.files, path.Dir(file.Name)))
		must(t, l.files.WriteFile(file.Name, file.Data))
	}
	var stdout, stderr lockedBuffer
	status := l.shell(nil)(t.Context(), script, nil, nil, &stdout, &stderr)
	return result{stdout.text.String(), stderr.text.String(), status}
}

func (l lab) call(args ...string) *command.Call {
	return &command.Call{
		Name: args[0], Args: args[1:], Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
		Dir: memfs.Home, Files: l.files, Clock: l.clock, Env: map[string]string{}, Fetch: fetch, Shell: l.shell(nil),
	}
}

func fetch(url string) ([]byte, error) {
	const known = "https://oplab.example/greeting/crds.yaml"
	if url != known {
		return nil, fmt.Errorf("%s is not on the offline web, which has %s", url, known)
	}
	return []byte("kind: CustomResourceDefinition\n"), nil
}

func (l lab) shell(env []string) func(context.Context, string, []string, io.Reader, io.Writer, io.Writer) int {
	return func(ctx context.Context, script string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
		program, err := syntax.NewParser().Parse(strings.NewReader(script), "")
		if err != nil {
			panic(err)
		}
		runner, err := interp.New(interp.StdIO(stdin, stdout, stderr), interp.Env(expand.ListEnviron(env...)),
			interp.Params(append([]string{"--"}, args...)...), interp.OpenHandler(l.open),
			interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return l.exec }))
		if err != nil {
			panic(err)
		}
		var status interp.ExitStatus
		if err := runner.Run(ctx, program); err != nil && !errors.As(err, &status) {
			return 130
		}
		return int(status)
	}
}

// exec runs a tool. The variable TERMINAL stands for a terminal 40 columns wide.
func (l lab) exec(ctx context.Context, args []string) error {
	handler, c := interp.HandlerCtx(ctx), l.call(args...)
	c.Stdout, c.Stderr = handler.Stdout, handler.Stderr
	if handler.Stdin != nil {
		c.Stdin = handler.Stdin
	}
	var env []string
	for name := range handler.Env.Each {
		if variable := handler.Env.Get(name); variable.Exported {
			c.Env[name] = variable.String()
			env = append(env, name+"="+variable.String())
		}
	}
	c.Shell = l.shell(env)
	if c.Env["TERMINAL"] != "" {
		c.Columns = 40
	}
	tool, found := tools.All[c.Name]
	if !found {
		return interp.ExitStatus(c.Fail(127, "%s: command not found", c.Name))
	}
	if status := tool.Run(ctx, c); status != 0 {
		return interp.ExitStatus(status)
	}
	return nil
}

type file struct {
	io.Reader
	write func([]byte) error
}

func (f file) Write(p []byte) (int, error) { return len(p), f.write(p) }
func (file) Close() error                  { return nil }

func (l lab) open(_ context.Context, name string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
	if name == "/dev/null" {
		return file{strings.NewReader(""), func([]byte) error { return nil }}, nil
	}
	if flag&os.O_TRUNC != 0 {
		if err := l.files.WriteFile(name, nil); err != nil {
			return nil, err
		}
	}
	data, _ := l.files.ReadFile(name)
	return file{bytes.NewReader(data), func(p []byte) error { return l.files.AppendFile(name, p) }}, nil
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// A clock jumps to the end of each wait, or to the deadline that comes before it.
type clock struct {
	mu  sync.Mutex
	now time.Time
}

type deadline struct {
	at     time.Time
	expire context.CancelCauseFunc
}

type deadlineKey struct{}

func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *clock) Wait(ctx context.Context, until time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if d, set := ctx.Value(deadlineKey{}).(deadline); set && !d.at.After(until) {
		until = d.at
		d.expire(command.ErrTimeout)
	}
	c.now = until
	return context.Cause(ctx)
}

func (c *clock) WithDeadline(ctx context.Context, at time.Time) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	return context.WithValue(ctx, deadlineKey{}, deadline{at, cancel}), func() { cancel(nil) }
}
