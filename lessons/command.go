package lessons

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"oplab/internal/observe"
	"oplab/internal/play"
	"oplab/internal/shellhook"
	"oplab/sim/shell"
)

const (
	// maxCommands is how many lines one learner may have running.
	maxCommands = 8
	// maxOutput is how much of a line's output is kept, in bytes.
	maxOutput = 32 << 10
)

// command is a shell line that takes turns with its run. Whenever the line has to wait, it
// parks, and the run moves the cluster on at the learner's pace before it lets the line look again.
type command struct {
	result *play.Result
	// ofStep is false for the board's buttons, which hold nothing up.
	ofStep bool
	finish func(succeeded bool)

	// until is when the parked line wants to look again at the latest, and seen the revision that it last saw.
	until time.Time
	seen  int64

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
	hooks := shellhook.Hooks{Wait: func(until time.Time) error { return c.park(ctx, until) }, Offered: c.offer}
	sh := shell.New(r.cluster, r.lesson.files)
	go func() {
		defer close(c.exited)
		status, err := sh.Run(shellhook.With(ctx, hooks), "set -e\n"+script, c.stream(false), c.stream(true), args...)
		c.succeeded = status == 0 && err == nil
	}()
	r.commands = append(r.commands, c)
	r.await(c)
}

func (c *command) park(ctx context.Context, until time.Time) error {
	c.until = until
	select {
	case c.parked <- struct{}{}:
		select {
		case <-c.resumed:
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (r *run) resume(c *command) {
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
		r.progress.Refused = slices.Clone(c.offered)
		r.record(observe.Entry{Kind: observe.Fault, Actor: "kubectl", Text: "failed: " + gist(c.result)})
	}
	if c.finish != nil {
		c.finish(c.succeeded)
	}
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
	isError bool
}

func (c *command) stream(isError bool) io.Writer { return stream{c, isError} }

func (s stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.written >= maxOutput {
		return len(data), nil
	}
	text := string(data)
	if s.written += len(data); s.written >= maxOutput {
		text = strings.ToValidUTF8(text[:len(text)-(s.written-maxOutput)], "") + "\n(the rest is cut off)\n"
	}
	if last := len(s.output) - 1; last >= 0 && s.output[last].IsError == s.isError {
		s.output[last].Text += text
	} else {
		s.output = append(s.output, play.Output{Text: text, IsError: s.isError})
	}
	return len(data), nil
}

// printed returns all that a line printed.
func printed(result *play.Result) string {
	var text strings.Builder
	for _, part := range result.Output {
		text.WriteString(part.Text)
	}
	return text.String()
}

// gist returns the root cause in a failed line's last error: Go wraps errors from left to right.
func gist(result *play.Result) string {
	for _, part := range slices.Backward(result.Output) {
		if part.IsError {
			line, _, _ := strings.Cut(strings.TrimSpace(part.Text), "\n")
			causes := strings.Split(line, ": ")
			return causes[len(causes)-1]
		}
	}
	return "it printed no error"
}
