package views

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
)

// MaxHint is how many characters a teacher's hint may have.
const MaxHint = 300

// Lifetimes maps each choice in the form for a new class to how many days the class is kept. Zero means no limit.
var Lifetimes = map[string]int{"": 7, "1": 1, "7": 7, "90": 90, "never": 0}

// lifetimeOptions are the choices that the form offers. Each value is a key of [Lifetimes].
var lifetimeOptions = []struct{ value, label string }{
	{"1", "after a day"},
	{"7", "after a week"},
	{"90", "after 90 days"},
	{"never", "only when I say"},
}

// Room is a class as the teacher's pages show it.
type Room struct {
	classroom.Room
	Course *play.Course
}

// LessonsOf returns the course's lessons whose ids are listed, in the order of the course.
func LessonsOf(course *play.Course, ids []string) []*play.Lesson {
	return slices.DeleteFunc(course.Lessons(), func(l *play.Lesson) bool { return !slices.Contains(ids, l.ID) })
}

// offeredLessons is like [LessonsOf], but also returns the playground if its id is listed.
func offeredLessons(course *play.Course, ids []string) []*play.Lesson {
	if slices.Contains(ids, play.PlaygroundID) {
		return append(LessonsOf(course, ids), course.Playground)
	}
	return LessonsOf(course, ids)
}

// HeldStep returns the step that a class is held on. It returns nil if the class is not held, or if the step is no
// longer in the course.
func HeldStep(course *play.Course, pace classroom.Pace) *play.Step {
	return findStep(course, pace.Lesson, pace.Step)
}

// findStep returns nil if the course has no such lesson or step.
func findStep(course *play.Course, lessonID, stepID string) *play.Step {
	lesson := course.Lesson(lessonID)
	if lesson == nil {
		return nil
	}
	index := lesson.StepIndex(stepID)
	if index < 0 {
		return nil
	}
	return lesson.Steps[index]
}

// IsVote reports whether a class votes on a step. A class cannot vote if each learner gets a different case.
func IsVote(step *play.Step) bool { return step.Predict != nil && step.Case == nil }

// ConsoleFragments returns the parts of the console that change.
func (r Room) ConsoleFragments() []templ.Component {
	return []templ.Component{
		consoleSwitches(r), saveWarning(r), consolePace(r), stepPicker(r), stuckGroups(r), scores(r), roster(r),
		hintForm(r, "all"), drills(r),
	}
}

// LookFragments returns the parts that change on the page where the teacher looks at one learner.
// page is nil if the learner has no step open.
func (r Room) LookFragments(who classroom.Person, page *Page) []templ.Component {
	return []templ.Component{learnerView(r, who, page), hintForm(r, "one", "member", who.ID)}
}

// ProjectorFragments returns the parts of the projector that change. run is nil unless a prediction is being shown.
func (r Room) ProjectorFragments(run *Page) []templ.Component {
	if run != nil {
		run.forTeacher = true
	}
	return []templ.Component{attendance(r), projectorStage(r, run), projectorFooter(r, run)}
}

// joinURL returns the link that the QR code holds.
func (r Room) joinURL(origin string) string {
	return origin + "/join?code=" + r.Code + "&invitation=" + r.Invitation()
}

// paceSerial goes in a form, so that the server can tell whether the class has moved since the form was drawn.
func (r Room) paceSerial() string { return strconv.Itoa(r.Pace.Serial) }

// sentCount goes in the form for a hint or a drill, so that the server can recognize a form that is sent twice.
func (r Room) sentCount() string { return strconv.Itoa(r.Sent) }

func (r Room) heldStep() *play.Step { return HeldStep(r.Course, r.Pace) }

// isPoll reports whether the class has votes to show for the step that it is held on.
func (r Room) isPoll() bool {
	if !r.Pace.Polling() {
		return false
	}
	step := r.heldStep()
	return step != nil && step.Predict != nil
}

// adjacentStep returns the step that is offset steps after the held step, as LESSON/STEP. It returns "" if there is
// no such step.
func (r Room) adjacentStep(offset int) string {
	if r.heldStep() == nil {
		return ""
	}
	lesson := r.Course.Lesson(r.Pace.Lesson)
	index := lesson.StepIndex(r.Pace.Step) + offset
	if index < 0 || index >= len(lesson.Steps) {
		return ""
	}
	return lesson.ID + "/" + lesson.Steps[index].ID.Value
}

// heading names the lesson and the phase of the held step, which must exist.
func (r Room) heading() string {
	lesson := r.Course.Lesson(r.Pace.Lesson)
	return fmt.Sprintf("Lesson %s · %s", lesson.Number, play.Phases[r.heldStep().Phase.Value])
}
