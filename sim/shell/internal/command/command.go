// Package command defines everything that a command of the lab's shell can use: its streams, the learner's files,
// and the cluster's API and clock. None of these gives access to the host machine.
package command

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
)

// Func runs a command and returns its exit status. It returns soon after ctx ends. It also
// returns, with no message, when a write to Stdout fails, because that means that the reader has exited.
type Func func(ctx context.Context, c *Call) int

// Call is one run of a command.
type Call struct {
	Name string
	Args []string
	// Stdin is never nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Columns is the terminal's width if Stdout is a terminal, and otherwise zero.
	Columns int

	// Dir is the working folder, where the relative names of Files start.
	Dir   string
	Files memfs.Files
	// Env holds the exported variables.
	Env   map[string]string
	Clock Clock

	// Fetch returns a file of the offline web. Its error lists the addresses that exist.
	Fetch func(url string) ([]byte, error)
	// API reaches the learner's cluster, whatever host a request names.
	API http.RoundTripper
	// Edit returns when the learner has closed the editor.
	Edit func(ctx context.Context, file console.Edit) error
	// Offered is called with each manifest that is about to be sent.
	Offered func(observe.Manifest)
	// Shell runs shell text in a subshell and returns its status. args are the positional parameters, starting at $1.
	// To run args as one command, pass the script `"$@"`.
	Shell func(ctx context.Context, script string, args []string, stdin io.Reader, stdout, stderr io.Writer) int
}

// UntilHeader is a header for requests to a Call's API. It holds the cluster time at which a watch or a log must end.
const UntilHeader = "Oplab-Until"

// Fail prints a line on Stderr and returns status.
func (c *Call) Fail(status int, format string, args ...any) int {
	_, _ = fmt.Fprintf(c.Stderr, format+"\n", args...)
	return status
}

// Read returns a file, or the standard input for "-".
func (c *Call) Read(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(c.Stdin)
	}
	return c.Files.ReadFile(name)
}

// Clock is the cluster's time. A command never reads or waits on the wall clock.
type Clock interface {
	Now() time.Time
	// Wait returns after the next activity in the cluster, or when the clock reaches until.
	Wait(ctx context.Context, until time.Time) error
	// WithDeadline returns a context that ends, with the cause [ErrTimeout], when a wait under it reaches at.
	WithDeadline(ctx context.Context, at time.Time) (context.Context, context.CancelFunc)
}
