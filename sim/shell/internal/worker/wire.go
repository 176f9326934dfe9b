// Package worker runs learners' lines in other processes, so that one which exhausts memory,
// never ends or crashes a library harms no one else.
//
// A worker is this same program, with an empty environment and one pipe each way to the main
// process. It keeps nothing: a line asks its [link.Host] for all that it needs.
//
// Lines that are waiting share a worker, but one learner at a time has its turn, so whatever
// goes wrong there is that learner's doing. The main process keeps each line's answers. When a
// worker dies or is held up, the other lines start again in another, hear the same answers,
// and go on from where they were.
package worker

import (
	"encoding/gob"
	"io"
	"sync"

	"oplab/sim/shell/internal/link"
)

type kind uint8

const (
	// To a worker.
	start  kind = iota // Line, Job
	answer             // Line, Call, Reply
	cancel             // Line is to end as if by Ctrl-C.
	drop               // Line is to end, and will get no more answers.

	// From a worker.
	ask     // Line, Call, Request
	done    // Line, Result
	quiet   // Nothing is running, after Heard messages. Full means that the worker should get no new lines.
	stopped // The worker is about to exit, because Guilty have passed the limit that Limit names.
)

type message struct {
	Kind       kind
	Line, Call int64
	Job        *link.Job
	Request    *link.Request
	Reply      *link.Reply
	Result     *link.Result

	Heard  int64
	Full   bool
	Guilty []int64
	Limit  string
}

// sender is safe for concurrent use.
type sender struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func newSender(w io.Writer) *sender { return &sender{encoder: gob.NewEncoder(w)} }

// send reports no error: if the other process has gone, the reader of its pipe finds out.
func (s *sender) send(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.encoder.Encode(m)
}

// receive calls handle with each message, until the pipe closes.
func receive(r io.Reader, handle func(message)) {
	for decoder := gob.NewDecoder(r); ; {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		handle(m)
	}
}
