package tools

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"time"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/command"
)

// The statuses of a program that SIGINT or SIGPIPE has ended.
const (
	interrupted = 130
	brokenPipe  = 141
)

const bufferSize = 32 << 10

// A run is one call of a tool. Its context also ends when a write to Stdout fails, and after
// that nothing more is read or printed. So a tool need not check its writes.
type run struct {
	*command.Call
	ctx      context.Context
	stop     context.CancelCauseFunc
	tool     string
	operands []string
	// out is flushed before each wait, so a reader always has all the output so far while the tool waits.
	out      *bufio.Writer
	writeErr error
	stdin    *bufio.Reader
	// status is the exit status so far, and failure is the status that an error sets.
	status, failure int
}

func newRun(ctx context.Context, c *command.Call, tool string, failure int) *run {
	r := &run{Call: c, tool: tool, failure: failure}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	r.out = bufio.NewWriterSize(writerFunc(r.writeStdout), bufferSize)
	return r
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (r *run) writeStdout(p []byte) (n int, err error) {
	if r.stopped() {
		return 0, r.ctx.Err()
	}
	n, r.writeErr = r.Stdout.Write(p)
	if r.writeErr != nil {
		r.stop(r.writeErr)
	}
	return n, r.writeErr
}

func (r *run) stopped() bool { return r.ctx.Err() != nil }

func (r *run) print(texts ...string) {
	for _, text := range texts {
		_, _ = r.out.WriteString(text)
	}
}

func (r *run) printf(format string, args ...any) { _, _ = fmt.Fprintf(r.out, format, args...) }

func (r *run) flush() { _ = r.out.Flush() }

// sleep flushes the output and waits on the cluster's clock.
func (r *run) sleep(d time.Duration) error {
	r.flush()
	if r.stopped() {
		return r.ctx.Err()
	}
	return command.Sleep(r.ctx, r.Clock, d)
}

// note prints a line on Stderr, after all that has been printed on Stdout.
func (r *run) note(format string, args ...any) {
	r.flush()
	if !r.stopped() {
		r.Fail(0, format, args...)
	}
}

// warn reports an error and sets the exit status. The tool then continues.
func (r *run) warn(format string, args ...any) {
	r.note(r.tool+": "+format, args...)
	r.status = r.failure
}

// finish reports an action's error, and returns the exit status.
func (r *run) finish(err error) int {
	if err != nil {
		r.warn("%v", err)
	}
	if usage := usageError(""); errors.As(err, &usage) {
		r.note("Try '%s --help' for more information.", r.tool)
	}
	r.flush()
	switch {
	case errors.Is(r.writeErr, memfs.ErrFull):
		return r.Fail(r.failure, "%s: write error: %v", r.tool, memfs.ErrFull)
	case r.writeErr != nil:
		return brokenPipe
	case r.stopped():
		return interrupted
	}
	return r.status
}

// many stands for no upper limit on operands.
const many = int(^uint(0) >> 1)

// expect checks the number of operands.
func (r *run) expect(least, most int) error {
	switch n := len(r.operands); {
	case n > most:
		return usageErrorf("extra operand %s", quote(r.operands[most]))
	case n >= least:
		return nil
	case n > 0:
		return usageErrorf("missing operand after %s", quote(r.operands[n-1]))
	}
	return usageErrorf("missing operand")
}

// shift removes and returns the first operand. There must be at least one.
func (r *run) shift() (first string) {
	first, r.operands = r.operands[0], r.operands[1:]
	return first
}
