package shell

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/host"
	"oplab/sim/shell/internal/link"
	"oplab/sim/shell/internal/sh"
)

const (
	// maxRunning is how many lines one learner may have running.
	maxRunning = 8
	// The history keeps the latest maxHistory lines, and at most maxHistoryLine bytes of each.
	maxHistory     = 500
	maxHistoryLine = 2 << 10
	// stoppedStatus is the exit status that a shell reports for a command that was killed.
	stoppedStatus = 137
)

// environment implements [console.Environment].
type environment struct {
	runJob   func(context.Context, link.Job, link.Host) (link.Result, error)
	world    World
	files    *memfs.FS
	schedule func() (release func())
	running  atomic.Int32
}

// InProcess is [Workers.Environment] with no workers. Commands run in this process, with the guards on files and flags
// but with no limit on their time or memory. Use it only where the process belongs to the one learner.
// It is for this module's own packages, because it takes and returns internal types.
func InProcess(world World, files *memfs.FS) console.Environment {
	runJob := func(ctx context.Context, job link.Job, host link.Host) (link.Result, error) {
		return sh.Run(ctx, host, job), nil
	}
	return &environment{runJob: runJob, world: world, files: files}
}

func (e *environment) Files() memfs.Files  { return e.files }
func (e *environment) Open() console.Shell { return &tab{environment: e} }

// run runs a job. The text of an error is written to follow "stopped: " in a message to the learner.
func (e *environment) run(
	ctx context.Context, job link.Job, line console.Line, history []string,
) (link.Result, error) {
	defer e.running.Add(-1)
	switch {
	case e.running.Add(1) > maxRunning:
		return link.Result{}, fmt.Errorf("you have %d commands running, which is the limit", maxRunning)
	case len(job.Text) > console.MaxScript:
		return link.Result{}, fmt.Errorf("it is longer than %d MiB, which is the limit", console.MaxScript>>20)
	}
	lineHost := &host.Line{Line: line, World: e.world, Files: e.files, History: history, Schedule: e.schedule}
	defer lineHost.Close()
	return e.runJob(ctx, job, lineHost.Answer)
}

// tab implements [console.Shell].
type tab struct {
	*environment
	mu      sync.Mutex
	state   link.State
	history []string
	exited  bool
	// bytes is the size of the state and the history.
	bytes int
}

func (t *tab) current() (link.State, []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state, slices.Clip(t.history)
}

func (t *tab) Dir() string {
	state, _ := t.current()
	return cmp.Or(state.Dir, memfs.Home)
}

// Exited implements [console.Shell].
func (t *tab) Exited() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.exited
}

func (t *tab) Run(ctx context.Context, line console.Line) (int, error) {
	state, history := t.current()
	if text := strings.TrimSpace(line.Text); line.Typed && text != "" {
		kept := history[max(0, len(history)+1-maxHistory):]
		history = append(kept, strings.Clone(text[:min(len(text), maxHistoryLine)]))
	}
	job := link.Job{
		Text:     line.Text,
		Args:     line.Args,
		State:    state,
		Columns:  line.Columns,
		AtPrompt: line.Typed,
		Script:   line.Script,
	}
	// On a real cluster the controllers work while the learner types, so let them do what is due.
	_ = t.world.Wait(ctx, 0, t.world.Cluster().Now())
	result, err := t.run(ctx, job, line, history)
	switch {
	case result.Incomplete:
		return 0, console.ErrIncomplete
	case err != nil && ctx.Err() != nil:
		result.Status = sh.Interrupted
	case err != nil:
		result.Status = stoppedStatus
		_, _ = fmt.Fprintf(line.Stderr, "\noplab: stopped: %v. Your files and cluster are kept.\n", err)
	case result.Malformed != "":
		_, _ = fmt.Fprintf(line.Stderr, "bash: syntax error at %s\n", result.Malformed)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if result.State != nil {
		t.state = *result.State
	}
	t.state.Status = result.Status
	t.history = history
	t.exited = result.Exited
	t.bytes = sizeOf(t.state, history)
	return result.Status, nil
}

func (t *tab) Complete(ctx context.Context, text string) console.Completion {
	state, _ := t.current()
	// Tab completion shows no errors. After an error, the result has no words.
	result, _ := t.run(ctx, link.Job{Text: text, State: state, Complete: true}, console.Line{}, nil)
	return console.Completion{Start: min(max(result.Start, 0), len(text)), Words: result.Words}
}

// Bytes implements [console.Shell].
func (t *tab) Bytes() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.bytes
}

func sizeOf(state link.State, history []string) int {
	size := len(state.Prelude)
	for _, line := range history {
		size += len(line)
	}
	for name, text := range state.Aliases {
		size += len(name) + len(text)
	}
	for name, variable := range state.Vars {
		size += len(name) + len(variable.Str)
		for _, item := range variable.List {
			size += len(item)
		}
		for key, item := range variable.Map {
			size += len(key) + len(item)
		}
	}
	return size
}
