package teacher

import (
	"fmt"
	"net/http"
	"strconv"

	"oplab/web/internal/classroom"
	"oplab/web/internal/request"
)

// Two checks protect a teacher from a mistake. A form says which state of the class it was drawn for, so a repeat or
// an old tab does nothing. An action that cannot be undone gets a question in reply, and has to be sent a second time.

// ConfirmHeader holds the value that the form must send back as "confirmed". static/js/class/main.js reads it.
const ConfirmHeader = "Oplab-Confirm"

var errOutOfDate = request.Refuse(http.StatusConflict,
	"The class has changed since this page was drawn, so nothing was done.")

// checkCounter returns an error if the form has a counter with a name, and the class's counter has another value.
func (r Request) checkCounter(name string, value int) error {
	if given := r.Field(name); given != "" && given != strconv.Itoa(value) {
		return errOutOfDate
	}
	return nil
}

// changeFrom changes the state, unless the pace is no longer the one that the form and the room were made for.
func (r Request) changeFrom(room classroom.Room, change func(*classroom.State) error) error {
	if err := r.checkCounter("pace", room.Pace.Serial); err != nil {
		return err
	}
	return r.class.Change(func(s *classroom.State) error {
		if s.Pace.Serial != room.Pace.Serial {
			return errOutOfDate
		}
		return change(s)
	})
}

// countSending lets through only the first of several requests that one form of a hint or a drill has made.
func (r Request) countSending() error {
	return r.class.Change(func(s *classroom.State) error {
		err := r.checkCounter("sent", s.Sent) // The form has been read by now, so this does no I/O.
		s.Sent++
		return err
	})
}

// confirm returns nil if the teacher has said yes. Otherwise its error is the question.
// A yes stops counting when the class moves, or when another learner starts the exam.
func (r Request) confirm(room classroom.Room, question string) error {
	asked := fmt.Sprintf("%d.%d", room.Pace.Serial, len(room.Started()))
	if r.Field("confirmed") == asked {
		return nil
	}
	r.W.Header().Set(ConfirmHeader, asked)
	return request.Refuse(http.StatusPreconditionRequired, question)
}

// roomForQuestion returns the room. Before a question about an exam, it finds out who has started and who has finished.
func (r Request) roomForQuestion() classroom.Room {
	room := r.class.Room()
	if room.Pace.Mode != classroom.Examining || r.Field("confirmed") != "" {
		return room
	}
	r.collectMarks(room)
	return r.class.Room()
}
