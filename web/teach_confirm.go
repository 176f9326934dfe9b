package web

import (
	"fmt"
	"net/http"
	"strconv"

	"oplab/web/internal/class"
)

// Two checks protect a teacher from a slip. A form says which state of the class it was drawn for, so a repeat or an
// old tab does nothing. An action that cannot be undone gets a question in reply, and has to be sent a second time.

// confirmHeader holds the value that the form must send back as "confirmed". static/js/class/main.js reads it.
const confirmHeader = "Oplab-Confirm"

var errOutOfDate = refusal{http.StatusConflict, "The class has changed since this page was drawn, so nothing was done."}

// meantFor returns an error if the form has a counter with this name, and the class's counter has another value.
func (l lectern) meantFor(name string, value int) error {
	if given := l.field(name); given != "" && given != strconv.Itoa(value) {
		return errOutOfDate
	}
	return nil
}

// changeFrom changes the state, unless the pace is no longer the one that the form and the room were made for.
func (l lectern) changeFrom(room class.Room, change func(*class.State) error) error {
	if err := l.meantFor("pace", room.Pace.Serial); err != nil {
		return err
	}
	return l.class.Change(func(s *class.State) error {
		if s.Pace.Serial != room.Pace.Serial {
			return errOutOfDate
		}
		return change(s)
	})
}

// countSending lets through only the first of several requests that one form of a hint or a drill has made.
func (l lectern) countSending() error {
	return l.class.Change(func(s *class.State) error {
		err := l.meantFor("sent", s.Sent) // The form has been read by now, so this does not wait.
		s.Sent++
		return err
	})
}

// confirm returns nil if the teacher has said yes. Otherwise its error is the question.
// A yes stops counting when the room moves, or when another learner starts the exam.
func (l lectern) confirm(room class.Room, question string) error {
	asked := fmt.Sprintf("%d.%d", room.Pace.Serial, len(room.Started()))
	if l.field("confirmed") == asked {
		return nil
	}
	l.w.Header().Set(confirmHeader, asked)
	return refusal{http.StatusPreconditionRequired, question}
}

// roomForQuestion returns the room. Before a question about an exam, it finds out who has started and who has finished.
func (l lectern) roomForQuestion() class.Room {
	room := l.class.Room()
	if room.Pace.Mode != class.Examining || l.field("confirmed") != "" {
		return room
	}
	l.server.collectExams(l.visit, l.class, awaited(room))
	return l.class.Room()
}
