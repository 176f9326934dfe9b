package lessons

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/sim/shell"
)

const (
	// maxCommands is how many lines one learner may have running.
	maxCommands = 8
	// maxOutput is how much of a line's output is kept, in bytes.
	maxOutput = 32 << 10
)

// stopOnError comes before each of a lesson's scripts, so that one ends at its first failure.
const stopOnError = "set -e"

// command is a shell line that takes turns with its run. Whenever the line has to wait, it
// parks, and the run moves the cluster on at the learner's pace before it lets the line look again.
type command struct {
	result *play.Result
	// ofStep is false for the board's buttons, which hold nothing up.
	ofStep bool
	// quiet keeps the line out of the journal.
	quiet bool
	// shown is the line as the learner knows it, if that is not its text.
	shown string
	// files are the lesson's own, unless they are set before the line starts.
	files  *memfs.FS
	finish func(succeeded bool)

	// until is when the parked line wants to look again at the latest, and seen the revision that it last saw.
	until time.Time
	seen  int64
	// unstarted is true while it is parked before its first statement.
	unstarted bool

	parked, resumed, exited chan struct{}
	cancel                  context.CancelFunc
	succeeded               bool

	// mu guards what the commands of a pipeline may write at the same time.
	mu      sync.Mutex
	output  []play.Output
	written int
	offered []observe.Manifest
}

// execute starts a line, and returns when it has ended or parked. Values go in as arguments, never as shell text.
func (r *run) execute(c *command, script string, args ...string) {
	c.parked, c.resumed, c.exited = make(chan struct{}), make(chan struct{}), make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel, c.result.Outcome = cancel, play.Running
	if c.files == nil {
		c.files = memfs.Holding(r.lesson.files, r.made)
	}
	hooks := shellhook.Hooks{Files: c.files, Wait: func(until time.Time) error { return c.park(ctx, until) }, Offered: c.offer}
	if hooks.Shown = c.shown; c.quiet || r.rehearsal {
		hooks.By = object.Lesson
	}
	hooks.Typed = func(statement string) {
		if statement != stopOnError && c.ofStep && !c.quiet {
			r.remember()
			c.print(play.Output{Text: statement, Stream: play.Typed})
			r.record(observe.Entry{Kind: observe.Action, Text: statement})
		}
	}
	sh := shell.New(r.cluster, nil)
	c.unstarted = r.accepting && c.ofStep
	go func(parked bool) {
		defer close(c.exited)
		if parked && c.awaitTurn(ctx) != nil {
			return
		}
		status, err := sh.RunWith(ctx, hooks, stopOnError+"\n"+script, stream{c, play.Stdout}, stream{c, play.Stderr}, args...)
		c.succeeded = status == 0 && err == nil
	}(c.unstarted)
	if r.commands = append(r.commands, c); !c.unstarted {
		r.await(c)
	}
}

func (c *command) park(ctx context.Context, until time.Time) error {
	c.until = until
	select {
	case c.parked <- struct{}{}:
	case <-ctx.Done():
	}
	return c.awaitTurn(ctx)
}

func (c *command) awaitTurn(ctx context.Context) error {
	select {
	case <-c.resumed:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (r *run) resume(c *command) {
	c.unstarted = false
	select {
	case c.resumed <- struct{}{}:
	case <-c.exited:
	}
	r.await(c)
}

// await takes the turn back.
func (r *run) await(c *command) {
	over := false
	select {
	case <-c.parked:
	case <-c.exited:
		over = true
	}
	defer r.remember()
	_, c.seen = r.objects()
	c.mu.Lock()
	c.result.Output = slices.Clone(c.output)
	c.mu.Unlock()
	if !over {
		return
	}

	c.cancel()
	r.commands = slices.DeleteFunc(r.commands, func(other *command) bool { return other == c })
	if c.result.Outcome = play.Passed; !c.succeeded {
		c.result.Outcome = play.Failed
		r.progress.Refused, r.failure = slices.Clone(c.offered), play.Failure{Seq: r.failure.Seq + 1, RootCause: c.result.RootCause()}
		r.record(observe.Entry{Kind: observe.Problem, Actor: "kubectl", Label: "error", Text: "failed: " + c.result.RootCause()})
	}
	if c.finish != nil {
		c.finish(c.succeeded)
	}
}

// runLine runs one of the step's own lines. If it fails, failed decides what becomes of the plan.
func (r *run) runLine(id, title string, script play.Script, failed func(*play.Result)) *play.Result {
	c := &command{result: &play.Result{}, ofStep: true}
	c.finish = func(succeeded bool) {
		r.last = ended{id, c.result}
		r.keep(c.files)
		if succeeded {
			r.say(title + ": ran.")
			return
		}
		r.say(title + ": failed with " + c.result.RootCause() + ".")
		if failed != nil {
			failed(c.result)
		}
	}
	r.execute(c, script.Value)
	return c.result
}

// runUnseen runs a line that the learner is not shown.
func (r *run) runUnseen(script string) *play.Result {
	c := &command{result: &play.Result{}, ofStep: true, quiet: true}
	r.execute(c, script)
	return c.result
}

func (r *run) RunDrill(script play.Script) bool {
	_, before := r.objects()
	r.playing = nil // It would hide what the line writes.
	r.effort.disturbed = true
	result := &play.Result{}
	r.history.show(nil)
	forget := func(bool) { r.history = history{} } // Going back would be no repair.
	r.execute(&command{result: result, quiet: true, finish: forget}, script.Value)
	_, after := r.objects()
	r.judge()
	return after != before || result.Outcome == play.Running // kubectl scale waits a moment before it writes.
}

func (c *command) stop() {
	c.cancel()
	<-c.exited
}

func (c *command) offer(manifest observe.Manifest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offered = append(c.offered, manifest)
}

type stream struct {
	*command
	name play.Stream
}

func (s stream) Write(data []byte) (int, error) {
	s.print(play.Output{Text: string(data), Stream: s.name})
	return len(data), nil
}

func (c *command) print(part play.Output) {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := maxOutput - c.written
	if room <= 0 {
		return
	}
	if c.written += len(part.Text); len(part.Text) >= room {
		part.Text = strings.ToValidUTF8(part.Text[:room], "") + "\n(the rest is cut off)\n"
	}
	if last := len(c.output) - 1; last >= 0 && c.output[last].Stream == part.Stream && part.Stream != play.Typed {
		c.output[last].Text += part.Text
	} else {
		c.output = append(c.output, part)
	}
}
