package command

import (
	"bytes"
	"context"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/sim"
	"oplab/sim/shell"
)

// stopOnError is put before every script.
const stopOnError = "set -e"

// Options describe a shell line and where it runs.
type Options struct {
	Cluster *sim.Cluster
	Files   *memfs.FS
	Script  string
	// Args are the script's $1, $2 and so on. Pass a value from the learner here, and never as part of Script.
	Args []string
	// By is the actor that the cluster records for the line's writes. The zero value is the learner.
	By object.Actor
	// Shown, if set, is recorded for the line's writes in place of its text.
	Shown string
	// OnStatement, if set, is called before each top-level statement. The statements then appear in the output too.
	OnStatement func(statement string)
}

// Command is a shell line that runs only during calls of [Command.Run]. It is not safe for concurrent use.
type Command struct {
	options Options
	output  output
	// cancel is nil until the line starts.
	cancel context.CancelFunc
	// The line's goroutine sends on suspended and receives on resumed. It closes exited when it ends.
	suspended, resumed, exited chan struct{}
	wakeAt                     time.Time
	succeeded                  bool
}

// New returns a command that has not started.
func New(options Options) *Command {
	return &Command{
		options:   options,
		suspended: make(chan struct{}),
		resumed:   make(chan struct{}),
		exited:    make(chan struct{}),
	}
}

// Run starts or resumes the line. It returns true when the line has ended, and false when the line has to wait.
func (c *Command) Run() (ended bool) {
	if c.Started() {
		select {
		case c.resumed <- struct{}{}:
		case <-c.exited:
		}
	} else {
		c.start()
	}
	select {
	case <-c.suspended:
		return false
	case <-c.exited:
		c.cancel()
		return true
	}
}

// Stop ends the line, and waits for its goroutine to exit. Run must not be called afterwards.
func (c *Command) Stop() {
	if c.Started() {
		c.cancel()
		<-c.exited
	}
}

// Started reports whether Run has been called.
func (c *Command) Started() bool { return c.cancel != nil }

// WakeAt returns the time on the cluster's clock by which the line must be resumed, even if nothing has changed.
// It is the zero time for a line that has not started.
func (c *Command) WakeAt() time.Time { return c.wakeAt }

// Succeeded reports whether the line has ended with status 0.
func (c *Command) Succeeded() bool { return c.succeeded }

// Output returns a copy of what the line has printed so far.
func (c *Command) Output() []play.Output { return c.output.copyParts() }

// Manifests returns a copy of the manifests that kubectl has tried to store so far.
func (c *Command) Manifests() []observe.Manifest { return c.output.copyManifests() }

func (c *Command) start() {
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel = cancel
	hooks := shellhook.Hooks{
		Files:   c.options.Files,
		By:      c.options.By,
		Shown:   c.options.Shown,
		Wait:    func(until time.Time) error { return c.suspend(ctx, until) },
		Typed:   c.beforeStatement,
		Offered: c.output.addManifest,
	}
	sh := shell.New(c.options.Cluster, nil)
	script := stopOnError + "\n" + c.options.Script
	stdout, stderr := c.output.writer(play.Stdout), c.output.writer(play.Stderr)
	go func() {
		defer close(c.exited)
		status, err := sh.RunWith(ctx, hooks, script, stdout, stderr, c.options.Args...)
		c.succeeded = status == 0 && err == nil
	}()
}

// suspend runs on the line's goroutine. It makes Run return, and blocks until the next call of Run or Stop.
func (c *Command) suspend(ctx context.Context, until time.Time) error {
	c.wakeAt = until
	select {
	case c.suspended <- struct{}{}:
	case <-ctx.Done():
	}
	select {
	case <-c.resumed:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (c *Command) beforeStatement(statement string) {
	if statement != stopOnError && c.options.OnStatement != nil {
		c.output.add(play.Output{Text: statement, Stream: play.Typed})
		c.options.OnStatement(statement)
	}
}

// RunSetup runs one of the lesson's scripts to its end, on the caller's goroutine. Nobody watches a set-up, so
// the script moves the cluster's clock itself whenever it has to wait.
func RunSetup(cluster *sim.Cluster, files *memfs.FS, script string) (output string, status int, err error) {
	var printed bytes.Buffer
	hooks := shellhook.Hooks{Files: files, By: object.Lesson}
	script = stopOnError + "\n" + script
	status, err = shell.New(cluster, nil).RunWith(context.Background(), hooks, script, &printed, &printed)
	return printed.String(), status, err
}
