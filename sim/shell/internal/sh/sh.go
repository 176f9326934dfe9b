// Package sh runs shell text with mvdan.cc/sh, over a [link.Host] in place of a machine.
//
// The interpreter was written for one trusted user, and a few of its features bypass its handlers
// and use the host machine directly. guards.go and prepare.go block each of those features.
package sh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"oplab/sim/shell/internal/link"
)

// Interrupted is the status of a line that was cancelled, as by Ctrl-C.
const Interrupted = 130

// line holds what all the shells and commands of one job share.
type line struct {
	host           link.Host
	stdout, stderr io.Writer
	stdin          *keyboard
	// scratch holds the files behind <(…) and source, which last as long as the line.
	scratch     sync.Map
	lastScratch atomic.Int64
	// usedCluster is true once a command has talked to the cluster.
	usedCluster atomic.Bool
}

// Run runs a job until it ends or ctx does.
func Run(ctx context.Context, host link.Host, job link.Job) link.Result {
	if job.Complete {
		return complete(ctx, host, job)
	}
	program, err := parse(job.Text)
	if job.AtPrompt && (endsEarly(err) || continued(job.Text)) {
		return link.Result{Incomplete: true}
	}
	if err != nil {
		return link.Result{Status: 2, Malformed: err.Error()}
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	screen := &screen{host: host, columns: job.Columns}
	defer screen.flush()
	l := &line{host: screen.ask, stdout: printer{screen, false}, stderr: printer{screen, true}}
	if l.stdin, err = newKeyboard(ctx, l.host); err != nil {
		return link.Result{Status: printError(l.stderr, 1, "%v", err)}
	}
	defer l.stdin.close()

	s := l.newShell(ctx, job.State, job.Args, l.stdin.file, l.stdout, l.stderr)
	result := link.Result{Status: s.run(ctx, program, func(statement *syntax.Stmt) {
		text := job.Text[statement.Pos().Offset():statement.End().Offset()]
		switch {
		case job.Script:
			l.host(ctx, link.Request{Op: link.Typed, Name: text})
		case statement.Pos().Line() > 1:
			l.host(ctx, link.Request{Op: link.Pasted, Name: text})
		}
	})}
	result.Exited = s.exited
	if !job.AtPrompt {
		s.exit(ctx)
	}
	if result.State, err = nextState(s, result.Status); err != nil {
		printError(l.stderr, 1, "%v", err)
	}
	return result
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

// endsEarly reports whether more lines could fix a syntax error.
// The parser's IsIncomplete misses a heredoc whose delimiter is quoted, so that error is recognized by its text.
func endsEarly(err error) bool {
	mistake, _ := errors.AsType[syntax.ParseError](err)
	return syntax.IsIncomplete(err) || strings.HasPrefix(mistake.Text, "unclosed here-document")
}

// continued reports whether text ends in a backslash that asks for another line.
func continued(text string) bool {
	text = strings.TrimSuffix(text, "\n")
	return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1
}

// printError prints one of the shell's own messages and returns status.
func printError(stderr io.Writer, status int, format string, args ...any) int {
	_, _ = fmt.Fprintf(stderr, "bash: "+format+"\n", args...)
	return status
}

// shell is one interpreter. It belongs to a terminal, or was started by a command such as bash or xargs.
type shell struct {
	*line
	runner  *interp.Runner
	aliases *aliases
	errors  io.Writer
	// streams gives the runner its standard streams.
	streams interp.RunnerOption
	// exited is true if the last run ended in exit, or in a failure under set -e.
	exited bool
}

// run runs a program one statement at a time, so that an alias that one statement defines works in the next.
func (s *shell) run(ctx context.Context, program *syntax.File, before func(*syntax.Stmt)) (status int) {
	for _, statement := range program.Stmts {
		if before != nil {
			before(statement)
		}
		prepared, err := prepare(s, statement)
		if err != nil {
			status = printError(s.errors, 2, "%v", err)
			break
		}
		for _, statement := range prepared {
			status = s.statusOf(ctx, s.runner.Run(ctx, statement))
			if s.runner.Exited() {
				break
			}
		}
		s.exited = s.runner.Exited() && ctx.Err() == nil
		if s.runner.Exited() {
			break
		}
	}
	// No job may outlive its line, so the line waits for its background jobs.
	capture(context.WithoutCancel(ctx), s, "builtin wait")
	if ctx.Err() != nil {
		return Interrupted
	}
	return status
}

// exit runs the EXIT trap, unless the exit builtin has already run it.
func (s *shell) exit(ctx context.Context) {
	if !s.exited {
		_ = s.runner.Run(ctx, &syntax.File{}) // A trap does not change the status.
	}
}

func (s *shell) statusOf(ctx context.Context, err error) int {
	status, exited := errors.AsType[interp.ExitStatus](err)
	switch {
	case err == nil || exited:
		return int(status)
	case ctx.Err() != nil:
		return Interrupted
	}
	return printError(s.errors, 1, "%v", err)
}
