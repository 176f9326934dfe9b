package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"oplab/internal/play"
	"oplab/internal/words"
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
		return "", l.hold(l.field("step"))
	case "roam":
		return "", l.send(class.Pace{})
	case "exam":
		return "", l.setExam()
	case "vote-again":
		return "", l.voteAgain()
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
	case "rename", "remove":
		p, err := l.member(l.field("member"))
		if err != nil {
			return "", err
		}
		if action == "rename" {
			return "Renamed.", l.class.Rename(p.Learner, l.field("nickname"))
		}
		return p.Name + " is removed. Lock the class to keep them out.", l.server.classes.Remove(l.class, p.Learner)
	case "delete":
		return "", l.server.classes.Delete(l.class)
	}
	return "", fmt.Errorf("There is no action called %.60q.", action)
}

// send changes the pace. That ends an exam.
func (l lectern) send(pace class.Pace) error {
	if err := l.markExams(true); err != nil {
		return err
	}
	return l.class.Change(func(s *class.State) error { s.Send(pace); return nil })
}

// hold takes LESSON/STEP. On a prediction, it opens a vote, unless learners would be shown different cases of it.
func (l lectern) hold(at string) error {
	pace := class.Pace{Mode: class.Holding}
	pace.Lesson, pace.Step, _ = strings.Cut(at, "/")
	step := views.HeldStep(l.course, pace)
	if step == nil || strings.HasPrefix(pace.Lesson, "_") {
		return fmt.Errorf("There is no step called %.80q.", at)
	}
	if views.IsVote(step) {
		pace.Mode = class.Voting
	}
	return l.send(pace)
}

func (l lectern) setExam() error {
	switch {
	case l.course.Exam == nil:
		return errors.New("This course has no exam.")
	case l.class.State().Pace.Mode == class.Examining:
		return nil // A second press must not end it.
	}
	return l.send(class.Pace{Mode: class.Examining, Seed: l.server.examSeed()})
}

func (l lectern) voteAgain() error {
	room := l.class.Room()
	if room.Pace.Mode != class.Voting {
		return errors.New("No vote is open.")
	}
	if tally := room.Tally(); len(tally) > 0 {
		room.Pace.Before = tally
	}
	return l.send(room.Pace)
}

func (l lectern) reveal() error {
	step := views.HeldStep(l.course, l.class.State().Pace)
	if step == nil || step.Predict == nil {
		return errors.New("No vote is open.")
	}
	return l.class.Reveal()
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

func (l lectern) drill() (string, error) {
	at := slices.IndexFunc(l.course.Drills, func(d play.Drill) bool { return d.ID == l.field("fault") })
	room := l.class.Room()
	switch {
	case at < 0:
		return "", errors.New("Choose a fault.")
	case room.Pace.Mode == class.Examining || room.Pace.Mode == class.Voting:
		return "", errors.New("A drill must wait until the exam or the vote is over.")
	}
	drill, broken := l.course.Drills[at], 0
	for _, p := range room.Present() {
		if session := l.sessionOf(p); session == nil || session.InExam() || !session.Disturb(drill.Run) {
			continue
		}
		broken++
		if err := l.class.Tell(p.Learner, class.Note{Title: "A drill", Text: drill.Symptom + " Reset undoes it."}); err != nil && !errors.Is(err, class.ErrNoMember) {
			return "", err
		}
	}
	said := "Broke " + words.Count(broken, "cluster") + "."
	if spared := len(room.Present()) - broken; spared > 0 {
		said += " " + words.Count(spared, "learner") + " had nothing for this fault to break."
	}
	return said, nil
}

// markExams notes the scores of the sittings that are over. With handIn, it ends the others first.
func (l lectern) markExams(handIn bool) error {
	room := l.class.Room()
	for _, p := range room.Where(func(p class.Person) bool { return room.Pace.Mode == class.Examining && !p.Left }) {
		if err := l.bring(p.Learner); err != nil {
			return refusal{http.StatusServiceUnavailable, err.Error()}
		}
		session, err := l.server.sitting(l.course, p.Learner)
		if errors.Is(err, errNoSitting) {
			continue
		} else if err != nil {
			return refusal{http.StatusServiceUnavailable, err.Error()}
		}
		if at := seatIn(session); handIn && at.running() && !at.state.Started.Before(room.Pace.Since) {
			_ = session.Do(play.Intent{Do: play.HandIn}) // Its time may have run out just now.
		}
		if err := mark(l.class, p.Learner, seatIn(session)); err != nil && !errors.Is(err, class.ErrNoMember) {
			return err
		}
	}
	return nil
}
