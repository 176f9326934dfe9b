package mode

import (
	"errors"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
	"oplab/web/internal/notify"
	"oplab/web/internal/protocol"
	"oplab/web/internal/views"
)

// Roster is what a member's page needs of a class. Package class implements and documents it.
type Roster interface {
	Membership(learner string) *classroom.Membership
	Attend(learner string, page notify.Notifier) (leave func())
	SetPosition(learner string, position classroom.Position)
	SetNote(learner string, note classroom.Note) error
	Vote(learner string, round int, option string, right bool) error
	RecordExam(learner string, taken *play.ExamState) (_ classroom.Exam, counts bool)
}

// Class is the mode of a learner who has joined a class. It holds their pages to the teacher's pace.
type Class struct {
	Site
	Roster  Roster
	Learner string
	Course  *play.Course

	// chosenIn is the latest round whose vote has become the learner's own prediction.
	chosenIn int
}

// showsAnswer lists the intents that could show a learner the answer while the class votes.
var showsAnswer = []string{play.Commit, play.Solve, play.Hint, play.Rewind, play.Branch, play.Undo}

// Redirect implements [Mode].
func (c *Class) Redirect(lessonID, stepID string) string {
	member := c.Roster.Membership(c.Learner)
	if member == nil {
		return views.LeftURL
	}
	switch pace := member.Pace; {
	case pace.Held() && (lessonID != pace.Lesson || stepID != pace.Step),
		pace.Mode == classroom.Examining && lessonID != play.ExamID,
		pace.Mode == classroom.SelfPaced && !slices.Contains(member.Lessons, lessonID):
		return views.PaceURL(pace)
	}
	return ""
}

// Decorate adds the class's bar. During a vote, the page shows the learner's vote as their choice, and no hints.
func (c *Class) Decorate(page *views.Page) {
	page.Membership = c.Roster.Membership(c.Learner)
	if page.Membership != nil && page.Membership.Pace.Mode == classroom.Voting {
		voting := *page.Progress
		voting.Choice = page.Membership.Vote
		voting.Hints = 0
		page.Progress = &voting
	}
}

// Attach implements [Mode].
func (c *Class) Attach(tab Tab) func() { return c.Roster.Attend(c.Learner, tab.Changed) }

// BeforeFrame makes the session follow the class, and tells the class where the learner is.
func (c *Class) BeforeFrame(tab Tab) string {
	var position classroom.Position
	var predicted bool
	var taken *play.ExamState
	tab.Session.Show(func(screen play.Screen, _ controls.State) {
		position = classroom.Position{Lesson: screen.Lesson.ID, Step: screen.Step.ID.Value, Done: screen.Done}
		predicted = screen.Prediction != nil
		if screen.Exam != nil {
			taken = new(*screen.Exam)
		}
	})
	var exam classroom.Exam
	var counts bool
	if taken != nil {
		exam, counts = c.Roster.RecordExam(c.Learner, taken)
	}
	member := c.Roster.Membership(c.Learner)
	if elsewhere := c.Redirect(position.Lesson, position.Step); member == nil || elsewhere != "" {
		return elsewhere
	}
	if taken != nil && (!counts || exam.Serial != member.Pace.Serial) {
		return views.PaceURL(member.Pace) // This is not the exam that the teacher has set.
	}
	c.followVote(tab, member, position.Step, predicted)
	tab.Session.SetPassive(tab.Changed, member.Paused)
	position.Repeated = tab.Session.RepeatedError()
	c.Roster.SetPosition(c.Learner, position)
	return ""
}

// followVote hides a prediction that has run while the class votes, and afterwards chooses the learner's vote.
// If an intent fails, another tab has moved the session, and this page is about to be drawn again.
func (c *Class) followVote(tab Tab, member *classroom.Membership, step string, predicted bool) {
	switch pace := member.Pace; {
	case pace.Mode == classroom.Voting && predicted:
		_ = tab.Session.Do(play.Intent{Do: play.Reset, Step: step})
	case pace.Mode == classroom.Revealing && member.Vote != "" && c.chosenIn != pace.Round:
		c.chosenIn = pace.Round
		_ = tab.Session.Do(play.Intent{Do: play.Choose, Step: step, Item: member.Vote})
	}
}

// Intercept refuses what the teacher's pace does not allow, and turns a choice into a vote.
func (c *Class) Intercept(tab Tab, m protocol.Message) (bool, error) {
	member := c.Roster.Membership(c.Learner)
	switch {
	case member == nil:
		return false, nil
	case m.Do == views.Dismiss:
		return true, c.Roster.SetNote(c.Learner, classroom.Note{})
	case member.Paused:
		return true, errors.New("Your teacher has paused the class.")
	case tab.Session.InExam() && member.Pace.Mode != classroom.Examining:
		return true, errors.New("Your teacher has ended the exam.")
	case member.Pace.Held() && (m.Do == play.Continue || m.Do == play.Open):
		return true, errors.New("Your teacher is keeping the class on this step.")
	case member.Pace.Mode != classroom.Voting:
		return false, nil
	case m.Do == play.Choose:
		return true, c.vote(member.Pace, m.Intent)
	case slices.Contains(showsAnswer, m.Do):
		return true, errors.New("The class will find out together.")
	}
	return false, nil
}

func (c *Class) vote(pace classroom.Pace, choice play.Intent) error {
	step := views.HeldStep(c.Course, pace)
	if step == nil || step.Predict == nil || choice.Step != step.ID.Value || step.Predict.Option(choice.Item) == nil {
		return errors.New("That is not one of the answers in this vote.")
	}
	return c.Roster.Vote(c.Learner, pace.Round, choice.Item, step.Predict.Option(choice.Item).Right)
}
