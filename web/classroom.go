package web

import (
	"errors"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// classroom is the venue of a learner who has joined a class. It holds their pages to the teacher's pace.
type classroom struct {
	site
	class   *class.Class
	learner string
	// chosenIn is the latest round whose vote has become the learner's own prediction.
	chosenIn int
}

// seat returns nil outside a class.
func (v *visit) seat() *class.Seat {
	if room, ok := v.venue.(*classroom); ok {
		return room.seat()
	}
	return nil
}

func (c *classroom) seat() *class.Seat { return c.class.Seat(c.learner) }

func (c *classroom) detour(lessonID, stepID string) string {
	switch seat := c.seat(); {
	case seat == nil:
		return views.LeftURL
	case seat.Pace.Held() && (lessonID != seat.Pace.Lesson || stepID != seat.Pace.Step),
		seat.Pace.Mode == class.Examining && lessonID != play.ExamID,
		seat.Pace.Mode == class.Roaming && !slices.Contains(seat.Lessons, lessonID):
		return views.PaceURL(seat.Pace)
	}
	return ""
}

func (c *classroom) dress(page *views.Page) {
	if page.Seat = c.seat(); page.Seat != nil && page.Seat.Pace.Mode == class.Voting {
		voting := *page.Progress
		voting.Choice, voting.Hints = page.Seat.Vote, 0
		page.Progress = &voting
	}
}

func (c *classroom) follow(t *tab) func() { return c.class.Attend(c.learner, t.bell) }

func (c *classroom) prepare(t *tab) string {
	var at class.Position
	var committed bool
	var sitting *play.ExamState
	t.session.Show(func(screen play.Screen, _ live.Clock) {
		at, committed = class.Position{Lesson: screen.Lesson.ID, Step: screen.Step.ID.Value, Done: screen.Done}, screen.Prediction != nil
		if screen.Exam != nil {
			sitting = new(*screen.Exam)
		}
	})
	var exam class.Exam
	var counts bool
	if sitting != nil {
		exam, counts = c.class.RecordSitting(c.learner, sitting)
	}
	seat, elsewhere := c.seat(), c.detour(at.Lesson, at.Step)
	switch {
	case seat == nil || elsewhere != "":
		return elsewhere
	case sitting != nil && (!counts || exam.Serial != seat.Pace.Serial):
		return views.PaceURL(seat.Pace) // It is not the sitting that the teacher has set.
	// If one of these fails, another tab has moved the session, and this one is about to be drawn again.
	case seat.Pace.Mode == class.Voting && committed:
		_ = t.session.Do(play.Intent{Do: play.Reset, Step: at.Step})
	case seat.Pace.Mode == class.Revealing && seat.Vote != "" && c.chosenIn != seat.Pace.Round:
		c.chosenIn = seat.Pace.Round
		_ = t.session.Do(play.Intent{Do: play.Choose, Step: at.Step, Item: seat.Vote})
	}
	t.session.Rest(t.bell, seat.Paused)
	at.Trouble = t.session.Trouble()
	c.class.Report(c.learner, at)
	return ""
}

// showsAnswer lists the intents that could show a learner the answer while the room votes.
var showsAnswer = []string{play.Commit, play.Solve, play.Hint, play.Rewind, play.Branch, play.Undo}

func (c *classroom) take(t *tab, m message) (bool, error) {
	seat := c.seat()
	switch {
	case seat == nil:
		return false, nil
	case m.Do == views.Dismiss:
		return true, c.class.Tell(c.learner, class.Note{})
	case seat.Paused:
		return true, errors.New("Your teacher has paused the class.")
	case t.session.InExam() && seat.Pace.Mode != class.Examining:
		return true, errors.New("Your teacher has ended the exam.")
	case seat.Pace.Held() && (m.Do == play.Continue || m.Do == play.Open):
		return true, errors.New("Your teacher is keeping the class on this step.")
	case seat.Pace.Mode != class.Voting:
		return false, nil
	case m.Do == play.Choose:
		step := views.HeldStep(t.course, seat.Pace)
		if step == nil || step.Predict == nil || m.Step != step.ID.Value || step.Predict.Option(m.Item) == nil {
			return true, errors.New("That is not one of the answers in this vote.")
		}
		return true, c.class.Vote(c.learner, seat.Pace.Round, m.Item, step.Predict.Option(m.Item).Right)
	case slices.Contains(showsAnswer, m.Do):
		return true, errors.New("The class will find out together.")
	}
	return false, nil
}
