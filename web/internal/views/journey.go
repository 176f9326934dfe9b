package views

import (
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/store"
)

// Journey is a learner's way through the course.
type Journey struct {
	course *play.Course
	places map[string]store.Place
	all    []*play.Lesson
	// here is the lesson to go on with, or nil if all are done.
	here *play.Lesson
}

// NewJourney goes on with the lesson that was visited last, or if that is done, the next that is not.
func NewJourney(course *play.Course, places map[string]store.Place) Journey {
	j := Journey{course: course, places: places, all: course.Lessons()}
	if len(j.all) > 0 {
		j.here = j.openFrom(slices.MaxFunc(j.all, func(a, b *play.Lesson) int { return places[a.ID].Visited.Compare(places[b.ID].Visited) }))
	}
	return j
}

// openFrom returns the first lesson that is not done, starting at one and going round.
func (j Journey) openFrom(lesson *play.Lesson) *play.Lesson {
	at := slices.Index(j.all, lesson)
	for _, next := range slices.Concat(j.all[at:], j.all[:at]) {
		if !j.done(next) {
			return next
		}
	}
	return nil
}

// after returns the lesson to offer at the end of one, or nil if no other is left.
func (j Journey) after(lesson *play.Lesson) *play.Lesson {
	if next := j.openFrom(j.all[(slices.Index(j.all, lesson)+1)%len(j.all)]); next != lesson {
		return next
	}
	return nil
}

// Done returns the lessons that have no step left.
func (j Journey) Done() []*play.Lesson { return j.doneOf(j.all) }

func (j Journey) doneOf(lessons []*play.Lesson) []*play.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l *play.Lesson) bool { return !j.done(l) })
}

func (j Journey) done(lesson *play.Lesson) bool { return len(j.stepsLeft(lesson)) == 0 }

func (j Journey) begun(lesson *play.Lesson) bool { return j.places[lesson.ID].Step != "" }

// stepsLeft returns the indexes of the steps that have not been finished.
func (j Journey) stepsLeft(lesson *play.Lesson) (left []int) {
	for i, step := range lesson.Steps {
		if !j.places[lesson.ID].Finished[step.ID.Value] {
			left = append(left, i)
		}
	}
	return left
}

// StepIn is where a lesson's link leads: the learner's step, or from the end, the first that is left, or else the first of all.
func (j Journey) StepIn(lesson *play.Lesson) int {
	at, left := lesson.StepIndex(j.places[lesson.ID].Step), j.stepsLeft(lesson)
	if at >= 0 && (at < len(lesson.Steps)-1 || slices.Contains(left, at) || at == 0) {
		return at
	}
	return append(left, 0)[0]
}

func (j Journey) examTaken() bool { return len(j.places[play.ExamID].Finished) > 0 }

func (j Journey) examRunning() bool {
	return j.course.Exam != nil && j.begun(j.course.Exam.Lesson) && !j.examTaken()
}

// passed reports whether the route is drawn solid up to a lesson.
func (j Journey) passed(lesson *play.Lesson) bool { return j.done(lesson) || lesson == j.here }
