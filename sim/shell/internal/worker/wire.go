// Package worker runs learners' lines in other processes, so that a line which exhausts memory,
// never ends or crashes a library does not affect anyone else.
//
// A worker is this same program, with an empty environment and one pipe in each direction to the main
// process. It keeps no state between lines. A line asks its [link.Host] for everything that it needs.
//
// Waiting lines share a worker, but the worker runs only one learner's lines at a time. That period is called
// a time slice. If the worker exceeds a limit, the learner who has the time slice is the cause.
//
// The main process logs the replies that each line has received. When a worker exits or stays busy, the other
// lines are retried in another worker. They get the same replies from the log, and so reach the point where they
// were without repeating a write.
package worker

import (
	"encoding/gob"
	"io"
	"sync"

	"oplab/sim/shell/internal/link"
)

type kind uint8

const (
	// These go to a worker. Each comment names the fields that the message uses.
	start  kind = iota // Line, Job
	answer             // Line, Call, Reply
	cancel             // Line is to end as if by Ctrl-C.
	drop               // Line is to end, and will get no more answers.

	// These come from a worker.
	ask     // Line, Call, Request
	done    // Line, Result
	idle    // Nothing is running, after Received messages. Full means that the worker should get no new lines.
	stopped // The worker is about to exit, because the lines in Offenders exceeded the limit that Limit names.
)

type message struct {
	Kind       kind
	Line, Call int64
	Job        *link.Job
	Request    *link.Request
	Reply      *link.Reply
	Result     *link.Result

	Received  int64
	Full      bool
	Offenders []int64
	Limit     string
}

// sender is safe for concurrent use.
type sender struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func newSender(w io.Writer) *sender { return &sender{encoder: gob.NewEncoder(w)} }

// send reports no error. If the other process has exited, the goroutine that reads its pipe notices that.
func (s *sender) send(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.encoder.Encode(m)
}

// receive calls handle with each message, until the pipe closes.
func receive(r io.Reader, handle func(message)) {
	decoder := gob.NewDecoder(r)
	for {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		handle(m)
	}
}
