// Package link is the only connection between a running line and its files, cluster and terminal.
//
// A line sends a [Request], and its [Host] returns a [Reply]. Both are plain data, so that a line runs
// the same way in the main process and in a worker.
package link

import (
	"context"
	"errors"
	"net/http"
	"time"

	"mvdan.cc/sh/v3/expand"

	"oplab/internal/cluster/observe"
	"oplab/internal/terminal/memfs"
	"oplab/sim/internal/script"
)

// Op is what a request asks for.
type Op uint8

// The operations. Each comment lists the fields of the Request, then an arrow, then the fields of the Reply.
const (
	Stat       Op = iota // Name → Entries[0]
	ReadDir              // Name → Entries
	ReadFile             // Name → Data
	WriteFile            // Name, Data
	AppendFile           // Name, Data
	Mkdir                // Name
	Remove               // Name
	Rename               // Name, To
	Fetch                // Name, an address of the offline web → Data
	Send                 // Method, Name, Header, Data, To (the command that writes) → Status, Header, Data or Stream
	Next                 // Stream, Until → Data, EOF, Now
	Release              // Stream
	Look                 // → Now
	Wait                 // Seen, Until → Activity, Now
	Print                // Data, Flag for the standard error
	Input                // → Data, EOF
	Edit                 // Name, Flag for Vim's keys
	History              // → Data
	Typed                // Name, a statement that is about to run
	Pasted               // Name, a statement of a pasted text. Unlike [Typed], it does not renew the limits of the line
	Offered              // Manifest
	Shake                // Name (an operator), Seen (a seed), To (faults to replay) → Data, Status
	Call                 // Name, a script's function; Data → Data
)

// Blocks reports whether the answer may have to wait for the learner or for the cluster's clock.
func (op Op) Blocks() bool {
	return op == Next || op == Wait || op == Input || op == Edit || op == Shake
}

// Request is what a line asks of its host. Its Op decides which other fields are used.
type Request struct {
	Op               Op
	Method, Name, To string
	Header           http.Header
	Data             []byte
	Flag             bool
	Stream           int
	Seen             int64
	// Until is zero for a stream that is followed for as long as it lasts.
	Until    time.Time
	Manifest *observe.Manifest
}

// Changes reports whether the request may change the cluster or the files.
func (r Request) Changes() bool {
	switch r.Op {
	case WriteFile, AppendFile, Mkdir, Remove, Rename, Shake, Call:
		return true
	case Send:
		return r.Method != http.MethodGet
	}
	return false
}

// Reply is the answer to a [Request].
type Reply struct {
	Data     []byte
	EOF      bool
	Entries  []memfs.Entry
	Status   int
	Header   http.Header
	Stream   int
	Now      time.Time
	Activity int64
	// Failure is the text of an error, or empty.
	Failure string
}

// Failed returns the reply that carries err, which may be nil.
func Failed(err error) Reply {
	if err == nil {
		return Reply{}
	}
	return Reply{Failure: err.Error()}
}

// Err returns the reply's error, or nil.
func (r Reply) Err() error {
	if r.Failure == "" {
		return nil
	}
	return errors.New(r.Failure)
}

// Host answers one line's requests, and may be called concurrently. It fails a request whose ctx has ended.
type Host func(ctx context.Context, request Request) Reply

// Job is a line to run.
type Job struct {
	Text string
	Args []string
	// State is the shell's state before the line. The zero value is a new shell.
	State State
	// Columns is the terminal's width, or zero.
	Columns int
	// AtPrompt means that text which ends inside a quote, a loop or a heredoc is incomplete, not a syntax error.
	AtPrompt bool
	// Script means that each statement is a command of its own, and is announced with [Typed].
	Script bool
	// Complete asks for the completions of the last word of Text. Nothing runs.
	Complete bool
	// Reconcile, if set, asks for one reconcile of a learner's operator instead of a line.
	Reconcile *script.Job
}

// Result is how a [Job] ended.
type Result struct {
	Status int
	// State is nil if the shell keeps the state that it had.
	State *State
	// Incomplete and Malformed mean that nothing ran. Malformed is the syntax error.
	Incomplete bool
	Malformed  string
	// Exited is true if the line asked the shell to exit.
	Exited bool
	// Start and Words answer a Job's Complete.
	Start int
	Words []string
}

// State is what a shell keeps from line to line.
type State struct {
	Dir     string
	Status  int
	Vars    map[string]expand.Variable
	Aliases map[string]string
	// Prelude is shell text that defines the functions and sets the options again.
	Prelude string
}
