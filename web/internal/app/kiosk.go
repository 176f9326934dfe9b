package app

import (
	"slices"
	"time"

	"oplab/internal/lesson/play"
)

// Kiosk is the set-up of a shared touch screen.
type Kiosk struct {
	// LessonIDs may be empty.
	LessonIDs []string
	Idle      time.Duration
}

// Lessons returns the lessons on offer. If none are named, they are the lessons that need no typing.
func (k *Kiosk) Lessons(course *play.Course) []*play.Lesson {
	if len(k.LessonIDs) == 0 {
		return slices.DeleteFunc(course.Lessons(), (*play.Lesson).NeedsTyping)
	}
	var chosen []*play.Lesson
	for _, id := range k.LessonIDs {
		if lesson := course.Lesson(id); lesson != nil && !slices.Contains(chosen, lesson) {
			chosen = append(chosen, lesson)
		}
	}
	return chosen
}
