package views

import (
	"fmt"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
)

// Journey is a learner's progress through the whole course.
type Journey struct {
	course *play.Course
	// places is keyed by the id of each lesson that the learner has opened.
	places  map[string]progress.Place
	lessons []*play.Lesson
	// current is the lesson that the learner should continue with. It is nil if all lessons are done.
	current *play.Lesson
}

// NewJourney returns a journey whose current lesson is the one that the learner visited last. If that lesson is done,
// the current lesson is the next one that is not.
func NewJourney(course *play.Course, places map[string]progress.Place) Journey {
	j := Journey{course: course, places: places, lessons: course.Lessons()}
	if len(j.lessons) > 0 {
		lastVisited := slices.MaxFunc(j.lessons, func(a, b *play.Lesson) int {
			return places[a.ID].Visited.Compare(places[b.ID].Visited)
		})
		j.current = j.firstUnfinishedFrom(lastVisited)
	}
	return j
}

// firstUnfinishedFrom returns the first lesson that is not done, or nil if all are done. The search begins with start,
// and continues from the first lesson after it reaches the last.
func (j Journey) firstUnfinishedFrom(start *play.Lesson) *play.Lesson {
	at := slices.Index(j.lessons, start)
	for _, lesson := range slices.Concat(j.lessons[at:], j.lessons[:at]) {
		if !j.done(lesson) {
			return lesson
		}
	}
	return nil
}

// nextAfter returns the lesson to offer at the end of a lesson, or nil if no other lesson is left.
func (j Journey) nextAfter(lesson *play.Lesson) *play.Lesson {
	following := j.lessons[(slices.Index(j.lessons, lesson)+1)%len(j.lessons)]
	if next := j.firstUnfinishedFrom(following); next != lesson {
		return next
	}
	return nil
}

// Done returns the lessons that have no step left.
func (j Journey) Done() []*play.Lesson { return j.doneOf(j.lessons) }

func (j Journey) doneOf(lessons []*play.Lesson) []*play.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l *play.Lesson) bool { return !j.done(l) })
}

// doneText returns text such as "3 of 20 lessons done".
func (j Journey) doneText() string {
	return fmt.Sprintf("%d of %d lessons done", len(j.Done()), len(j.lessons))
}

func (j Journey) done(lesson *play.Lesson) bool { return len(j.stepsLeft(lesson)) == 0 }

func (j Journey) started(lesson *play.Lesson) bool { return j.places[lesson.ID].Step != "" }

// reached reports whether the map draws its route as a solid line up to a lesson.
func (j Journey) reached(lesson *play.Lesson) bool { return j.done(lesson) || lesson == j.current }

// stepsLeft returns the indexes of the steps that have not been finished.
func (j Journey) stepsLeft(lesson *play.Lesson) (left []int) {
	for i, step := range lesson.Steps {
		if !j.places[lesson.ID].Finished[step.ID.Value] {
			left = append(left, i)
		}
	}
	return left
}

// StepIn returns the index of the step that a link to the lesson opens. That is the step that the learner was on.
// If they were on no step, or had finished the last step, it is the first unfinished step. If every step is
// finished, it is the first step.
func (j Journey) StepIn(lesson *play.Lesson) int {
	at := lesson.StepIndex(j.places[lesson.ID].Step)
	left := j.stepsLeft(lesson)
	finishedLastStep := at == len(lesson.Steps)-1 && !slices.Contains(left, at)
	switch {
	case at >= 0 && !finishedLastStep:
		return at
	case len(left) > 0:
		return left[0]
	}
	return 0
}

func (j Journey) examTaken() bool { return len(j.places[play.ExamID].Finished) > 0 }

func (j Journey) examRunning() bool {
	return j.course.Exam != nil && j.started(j.course.Exam.Lesson) && !j.examTaken()
}

// titleOf returns the title of a saved lesson. If the lesson is no longer in the course, it returns the id.
func (j Journey) titleOf(id string) string {
	if id == play.ExamID {
		return "The exam"
	}
	if lesson := j.course.Lesson(id); lesson != nil {
		return lesson.Title
	}
	return id
}

// workedInBoth returns the quoted titles of the lessons that have work in both journeys.
func workedInBoth(a, b Journey) (titles []string) {
	for id, place := range a.places {
		if place.Worked && b.places[id].Worked {
			titles = append(titles, "“"+a.titleOf(id)+"”")
		}
	}
	slices.Sort(titles)
	return titles
}
