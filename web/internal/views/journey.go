package views

import (
	"slices"

	"oplab/internal/play"
)

// Place is how far a learner is in one lesson.
type Place struct {
	Begun    bool
	Step     int
	Finished map[string]bool
}

// Journey is a learner's way through the course.
type Journey struct {
	course *play.Course
	places map[string]Place
	all    []*play.Lesson
	// here is the lesson to go on with.
	here *play.Lesson
}

// NewJourney goes on with the lesson that was opened last, or if that is done, the first that is not.
func NewJourney(course *play.Course, places map[string]Place, last string) Journey {
	j := Journey{course: course, places: places, here: course.Lesson(last)}
	for _, chapter := range course.Chapters {
		j.all = append(j.all, chapter.Lessons...)
	}
	if j.here == nil || j.done(j.here) {
		if open := slices.IndexFunc(j.all, func(l *play.Lesson) bool { return !j.done(l) }); open >= 0 {
			j.here = j.all[open]
		}
	}
	return j
}

func (j Journey) done(lesson *play.Lesson) bool { return j.stepsDone(lesson) == len(lesson.Steps) }

func (j Journey) stepsDone(lesson *play.Lesson) int { return len(j.places[lesson.ID].Finished) }

func (j Journey) lessonsDone(lessons []*play.Lesson) int {
	return len(slices.DeleteFunc(slices.Clone(lessons), func(l *play.Lesson) bool { return !j.done(l) }))
}

// nextStep is where Continue leads: the current step, or from the end, the first that was skipped.
func (j Journey) nextStep() int {
	place := j.places[j.here.ID]
	if place.Step < len(j.here.Steps)-1 {
		return place.Step
	}
	return max(0, slices.IndexFunc(j.here.Steps, func(s *play.Step) bool { return !place.Finished[s.ID.Value] }))
}

func (j Journey) invitation() string {
	switch {
	case j.done(j.here):
		return "Play it again"
	case j.places[j.here.ID].Begun:
		return "Continue"
	}
	return "Start"
}
