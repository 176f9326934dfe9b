package views

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
	"oplab/web/internal/class"
)

// MaxHint is how many characters a teacher's hint may have.
const MaxHint = 300

// Lifetimes maps a form's choices to how many days a class is kept. Zero is for good.
var Lifetimes = map[string]int{"": 7, "1": 1, "7": 7, "90": 90, "never": 0}

// Room is a class as the teacher's pages show it.
type Room struct {
	class.Room
	Course *play.Course
}

// LessonsOf returns those of the course's lessons whose ids are listed.
func LessonsOf(course *play.Course, ids []string) []*play.Lesson {
	return slices.DeleteFunc(course.Lessons(), func(l *play.Lesson) bool { return !slices.Contains(ids, l.ID) })
}

// offered is LessonsOf with the playground, if that is listed.
func offered(course *play.Course, ids []string) []*play.Lesson {
	if slices.Contains(ids, play.PlaygroundID) {
		return append(LessonsOf(course, ids), course.Playground)
	}
	return LessonsOf(course, ids)
}

// HeldStep returns the step that a room is held on, or nil if there is none, or the course has lost it.
func HeldStep(course *play.Course, pace class.Pace) *play.Step {
	return stepOf(course, pace.Lesson, pace.Step)
}

func stepOf(course *play.Course, lessonID, stepID string) *play.Step {
	if lesson := course.Lesson(lessonID); lesson != nil && lesson.StepIndex(stepID) >= 0 {
		return lesson.Steps[lesson.StepIndex(stepID)]
	}
	return nil
}

// IsVote reports whether a room votes on a step. It cannot if each learner is drawn a case of their own.
func IsVote(step *play.Step) bool { return step.Predict != nil && step.Case == nil }

// ConsoleFragments returns the parts of the console that change.
func (r Room) ConsoleFragments() []templ.Component {
	return []templ.Component{
		consoleSwitches(r), saveWarning(r), consolePace(r), stepPicker(r), consoleJams(r), scores(r), roster(r),
		hintForm(r, "all"), drills(r),
	}
}

// LookFragments returns the parts that change in the look at one learner. page is nil if they have no step open.
func (r Room) LookFragments(who class.Person, page *Page) []templ.Component {
	return []templ.Component{looking(r, who, page), hintForm(r, "one", "member", who.ID)}
}

// joinURL returns the link that the QR code holds.
func (r Room) joinURL(origin string) string {
	return origin + "/join?code=" + r.Code + "&invitation=" + r.Invitation()
}

// paceSerial and sentCount go in a form, to say which state of the class it is meant for.
func (r Room) paceSerial() string { return strconv.Itoa(r.Pace.Serial) }
func (r Room) sentCount() string  { return strconv.Itoa(r.Sent) }

// ProjectorFragments returns the parts of the projector that change. run is nil unless a prediction is being shown.
func (r Room) ProjectorFragments(run *Page) []templ.Component {
	if run != nil {
		run.projected = true
	}
	return []templ.Component{attendance(r), stageOf(r, run), floor(r, run)}
}

func (r Room) step() *play.Step { return HeldStep(r.Course, r.Pace) }

func (r Room) isPoll() bool { return r.Pace.Polling() && r.step() != nil && r.step().Predict != nil }

// neighbour returns the step so many after the one that is held, as LESSON/STEP, or "".
func (r Room) neighbour(offset int) string {
	if r.step() == nil {
		return ""
	}
	lesson := r.Course.Lesson(r.Pace.Lesson)
	if at := lesson.StepIndex(r.Pace.Step) + offset; at >= 0 && at < len(lesson.Steps) {
		return lesson.ID + "/" + lesson.Steps[at].ID.Value
	}
	return ""
}

func (r Room) heading() string {
	return fmt.Sprintf("Lesson %s · %s", r.Course.Lesson(r.Pace.Lesson).Number, play.Phases[r.step().Phase.Value])
}

// headway says how far the room is with what it has been set.
func (r Room) headway() string {
	count := func(holds func(class.Person) bool) string {
		return fmt.Sprintf("%d of %d", len(r.Where(holds)), len(r.Where(func(p class.Person) bool { return p.Present || holds(p) })))
	}
	switch {
	case r.isPoll():
		return count(func(p class.Person) bool { return p.Vote != "" }) + " have voted"
	case r.Pace.Mode == class.Examining:
		return r.handedIn()
	case r.step() != nil && r.step().HasTask():
		return count(func(p class.Person) bool { return p.Present && p.Done && p.Step == r.Pace.Step }) + " are done"
	}
	return ""
}

// whereIs says where a person is, in a few words.
func (r Room) whereIs(p class.Person) string {
	switch step := stepOf(r.Course, p.Lesson, p.Step); {
	case p.Left:
		return "Left the class"
	case !p.Present:
		return "Away"
	case p.Lesson == play.ExamID:
		return "Exam, task " + p.Step
	case step == nil:
		return "Not in a lesson"
	case p.Lesson == play.PlaygroundID:
		return "Playground"
	default:
		lesson := r.Course.Lesson(p.Lesson)
		return fmt.Sprintf("%s, step %d: %s", lesson.Number, lesson.StepIndex(p.Step)+1, step.Title)
	}
}

// column is the people in one phase of a lesson.
type column struct {
	name   string
	people []class.Person
}

func (r Room) columns() []column {
	all := []column{{name: "Waiting"}, {name: "Problem"}, {name: "Watch"}, {name: "Try it"}, {name: "Predict"}, {name: "Recap"}, {name: "Exam"}}
	for _, p := range r.Present() {
		name := "Waiting"
		if p.Lesson == play.ExamID {
			name = "Exam"
		} else if step := stepOf(r.Course, p.Lesson, p.Step); step != nil {
			name = play.Phases[step.Phase.Value]
		}
		at := &all[max(0, slices.IndexFunc(all, func(c column) bool { return c.name == name }))]
		at.people = append(at.people, p)
	}
	return slices.DeleteFunc(all, func(c column) bool { return len(c.people) == 0 })
}

func namesOf(people []class.Person, limit int) string {
	var names []string
	for _, p := range people[:min(len(people), limit)] {
		names = append(names, p.Name)
	}
	if len(people) > limit {
		names = append(names, fmt.Sprintf("%d more", len(people)-limit))
	}
	return words.And(names)
}

func waited(since time.Time) string {
	if minutes := int(time.Since(since).Minutes()); minutes > 0 {
		return words.Count(minutes, "minute")
	}
	return "under a minute"
}

func stuckCount(n int) string {
	return fmt.Sprintf("%d %s stuck", n, map[bool]string{true: "is", false: "are"}[n == 1])
}

// boardStyles are those of a teacher's page that shows a board, in columns.
func boardStyles(own string) []style {
	return []style{
		{file: "css/lesson.css"}, {file: "css/cards.css"}, {file: "css/board.css"}, {file: "css/board-compact.css"},
		{"css/board-columns.css", templ.Attributes{"media": "(min-width: 760px)"}}, {file: "css/class.css"}, {file: own},
	}
}
