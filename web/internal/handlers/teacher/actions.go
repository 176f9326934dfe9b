package teacher

import (
	"errors"
	"fmt"

	"oplab/web/internal/classroom"
	"oplab/web/internal/request"
	"oplab/web/internal/views"
)

// action carries out a form, and returns a sentence for the teacher, which may be empty.
type action func(Request) (string, error)

// actions are keyed by the form's field "do".
var actions = map[string]action{
	"hold":       holdOnStep,
	"roam":       releaseClass,
	"exam":       setExam,
	"vote-again": voteAgain,
	"run":        revealAnswer,
	"pause":      pause,
	"lock":       setting(func(s *classroom.State) *bool { return &s.Locked }),
	"names":      setting(func(s *classroom.State) *bool { return &s.ShowNames }),
	"hide-votes": setting(func(s *classroom.State) *bool { return &s.HideVotes }),
	"lessons":    chooseLessons,
	"hint":       sendHint,
	"drill":      runDrill,
	"rename":     renameMember,
	"remove":     removeMember,
	"delete":     deleteClass,
}

// Act carries out a form of the console or the projector, and answers in plain text.
func Act(r Request) error {
	do, known := actions[r.Field("do")]
	if !known {
		do = unknownAction
	}
	answer, err := do(r)
	r.W.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if err != nil {
		answer = err.Error()
		r.W.WriteHeader(request.FormStatus(err))
	}
	_, _ = r.W.Write([]byte(answer)) // A teacher who has left needs no answer.
	return nil
}

func unknownAction(r Request) (string, error) {
	return "", fmt.Errorf("There is no action called %.60q.", r.Field("do"))
}

// setting returns the action that turns one field of the state on or off.
func setting(field func(*classroom.State) *bool) action {
	return func(r Request) (string, error) {
		on := r.Field("on") == "true"
		return "", r.class.Change(func(s *classroom.State) error {
			*field(s) = on
			return nil
		})
	}
}

func pause(r Request) (string, error) {
	on := r.Field("on") == "true"
	return "", r.class.Change(func(s *classroom.State) error {
		if on && s.Pace.Mode == classroom.Examining {
			return errors.New("The exam's clock cannot be stopped, so its screens cannot be paused.")
		}
		s.Paused = on
		return nil
	})
}

func chooseLessons(r Request) (string, error) {
	chosen := chosenLessons(r.Request)
	if len(chosen) == 0 {
		return "", errNoLessons
	}
	return "The lessons are saved.", r.class.Change(func(s *classroom.State) error {
		s.Lessons = chosen
		return nil
	})
}

func renameMember(r Request) (string, error) {
	p, err := r.member(r.Field("member"))
	if err != nil {
		return "", err
	}
	return "Renamed.", r.class.Rename(p.Learner, r.Field("nickname"))
}

func removeMember(r Request) (string, error) {
	p, err := r.member(r.Field("member"))
	if err != nil {
		return "", err
	}
	question := "Remove " + p.Name + " from the class, with their votes and scores? This cannot be undone."
	if p.Attempt != nil && p.Attempt.Working() {
		question += " " + p.Name + " is still working on the exam."
	}
	if err := r.confirm(r.class.Room(), question); err != nil {
		return "", err
	}
	return p.Name + " is removed. Lock the class to keep them out.", r.App.Classes.Remove(r.class, p.Learner)
}

func deleteClass(r Request) (string, error) {
	room := r.roomForQuestion()
	question := "Delete the class, with its nicknames, votes and scores? This cannot be undone."
	if room.Pace.Mode == classroom.Examining {
		question += " It also ends the exam. " + views.StillWorking(room)
	}
	if err := r.confirm(room, question); err != nil {
		return "", err
	}
	return "", r.App.Classes.Delete(r.class)
}
