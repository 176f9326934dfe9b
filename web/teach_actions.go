package web

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

var errNoLessons = errors.New("Choose at least one lesson.")

// act carries out a form of the console or the projector, and answers with a sentence for the teacher, or none.
func (l lectern) act() error {
	said, err := l.carryOut(l.field("do"))
	l.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if err != nil {
		said = err.Error()
		l.w.WriteHeader(statusOf(err))
	}
	_, _ = l.w.Write([]byte(said)) // A teacher who has left needs no answer.
	return nil
}

func (l lectern) carryOut(action string) (said string, err error) {
	switch action {
	case "hold":
		return l.hold(l.field("step"))
	case "roam":
		return l.send(class.Pace{})
	case "exam":
		return l.setExam()
	case "vote-again":
		room := l.class.Room()
		return "", l.changeFrom(room, func(s *class.State) error { return s.VoteAgain(room.Tally()) })
	case "run":
		return "", l.reveal()
	case "pause", "lock", "names", "hide-votes":
		return "", l.flip(action, l.field("on") == "true")
	case "lessons":
		return "The lessons are saved.", l.chooseLessons()
	case "hint":
		return l.hint()
	case "drill":
		return l.drill()
	case "rename":
		p, err := l.member(l.field("member"))
		if err != nil {
			return "", err
		}
		return "Renamed.", l.class.Rename(p.Learner, l.field("nickname"))
	case "remove":
		return l.remove()
	case "delete":
		return "", l.deleteClass()
	}
	return "", fmt.Errorf("There is no action called %.60q.", action)
}

// send changes the pace. If that ends an exam, it asks first.
func (l lectern) send(pace class.Pace) (string, error) {
	room := l.roomForQuestion()
	if err := l.meantFor("pace", room.Pace.Serial); err != nil {
		return "", err
	}
	endsExam := room.Pace.Mode == class.Examining
	if endsExam {
		if err := l.confirm(room, views.EndExamQuestion(room)); err != nil {
			return "", err
		}
	}
	err := l.changeFrom(room, func(s *class.State) error {
		s.Send(pace)
		return nil
	})
	if err != nil || !endsExam {
		return "", err
	}
	// The room has moved first, so everyone stops at the same moment, however long the marking takes.
	l.server.collectExams(l.visit, l.class, awaited(room))
	return strings.TrimSpace("The exam has ended. " + views.Unmarked(l.class.Room(), room.Pace.Serial)), nil
}

// hold takes LESSON/STEP. On a prediction, it opens a vote, unless learners would be shown different cases of it.
func (l lectern) hold(at string) (string, error) {
	pace := class.Pace{Mode: class.Holding}
	pace.Lesson, pace.Step, _ = strings.Cut(at, "/")
	step := views.HeldStep(l.course, pace)
	if step == nil || strings.HasPrefix(pace.Lesson, "_") {
		return "", fmt.Errorf("There is no step called %.80q.", at)
	}
	if views.IsVote(step) {
		pace.Mode = class.Voting
	}
	return l.send(pace)
}

func (l lectern) setExam() (string, error) {
	switch state := l.class.State(); {
	case l.course.Exam == nil:
		return "", errors.New("This course has no exam.")
	case state.Pace.Mode == class.Examining:
		return "", nil // A second press must not end it.
	case len(state.Exams) >= class.MaxExams:
		return "", fmt.Errorf("This class has had %d exams, which is the limit. Create another class.", class.MaxExams)
	}
	return l.send(class.Pace{Mode: class.Examining, Seed: l.server.examSeed()})
}

func (l lectern) reveal() error {
	room := l.class.Room()
	if step := views.HeldStep(l.course, room.Pace); step == nil || step.Predict == nil {
		return errors.New("No vote is open.")
	}
	return l.changeFrom(room, (*class.State).Reveal)
}

func (l lectern) remove() (string, error) {
	p, err := l.member(l.field("member"))
	if err != nil {
		return "", err
	}
	question := "Remove " + p.Name + " from the class, with their votes and scores? This cannot be undone."
	if p.Attempt != nil && p.Attempt.Working() {
		question += " " + p.Name + " is still working on the exam."
	}
	if err := l.confirm(l.class.Room(), question); err != nil {
		return "", err
	}
	return p.Name + " is removed. Lock the class to keep them out.", l.server.classes.Remove(l.class, p.Learner)
}

func (l lectern) deleteClass() error {
	room := l.roomForQuestion()
	question := "Delete the class, with its nicknames, votes and scores? This cannot be undone."
	if room.Pace.Mode == class.Examining {
		question += " It also ends the exam. " + views.StillWorking(room)
	}
	if err := l.confirm(room, question); err != nil {
		return err
	}
	return l.server.classes.Delete(l.class)
}

func (l lectern) flip(name string, on bool) error {
	return l.class.Change(func(s *class.State) error {
		if name == "pause" && on && s.Pace.Mode == class.Examining {
			return errors.New("The exam's clock cannot be stopped, so its screens cannot be paused.")
		}
		*map[string]*bool{"pause": &s.Paused, "lock": &s.Locked, "names": &s.ShowNames, "hide-votes": &s.HideVotes}[name] = on
		return nil
	})
}

func (l lectern) chooseLessons() error {
	return l.class.Change(func(s *class.State) error {
		if s.Lessons = l.chosenLessons(); len(s.Lessons) == 0 {
			return errNoLessons
		}
		return nil
	})
}

// hint goes to one member, to those who keep meeting an error, or else to the whole room.
// With no text, each gets the next hint of their own step.
func (l lectern) hint() (string, error) {
	text, member, trouble := strings.TrimSpace(l.field("text")), l.field("member"), l.field("error")
	if utf8.RuneCountInString(text) > views.MaxHint {
		return "", fmt.Errorf("A hint may have %d characters at most.", views.MaxHint)
	}
	people := l.class.Room().Where(func(p class.Person) bool {
		return p.Present && (member == "" || p.ID == member) && (trouble == "" || p.Trouble.Error == trouble)
	})
	if err := l.countSending(); err != nil {
		return "", err
	}
	sent := 0
	for _, p := range people {
		note := class.Note{Title: "A hint from your teacher", Text: text}
		if session := l.sessionOf(p); text == "" && session != nil {
			session.Show(func(screen play.Screen, _ live.Clock) { note.Text = hintAfter(screen, p.Note.Text) })
		}
		if note.Text == "" {
			continue
		}
		if err := l.class.Tell(p.Learner, note); err != nil && !errors.Is(err, class.ErrNoMember) {
			return "", err
		}
		sent++
	}
	switch {
	case len(people) == 0:
		return "", errors.New("Nobody is there to get it.")
	case sent == 0:
		return "", errors.New("Their step has no hints. Type one in the console.")
	}
	return "Sent to " + words.Count(sent, "learner") + ".", nil
}

// hintAfter returns the first hint that a learner has neither asked for nor just been sent, or else the last.
func hintAfter(screen play.Screen, sent string) string {
	hints := screen.Step.Hints
	if len(hints) == 0 {
		return ""
	}
	next := max(screen.Hints, 1+slices.IndexFunc(hints, func(hint play.Prose) bool { return hint.Plain == sent }))
	return hints[min(next, len(hints)-1)].Plain
}
