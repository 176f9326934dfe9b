package views

import (
	"fmt"
	"time"

	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

// lessonLength returns text such as " · about 10 minutes", or "" if the lesson does not say how long it takes.
func lessonLength(lesson *play.Lesson) string {
	if lesson.Minutes <= 0 {
		return ""
	}
	return fmt.Sprintf(" · about %d minutes", lesson.Minutes)
}

func minutesAndSeconds(d time.Duration) string {
	return fmt.Sprintf("%d min %02d s", d/time.Minute, d%time.Minute/time.Second)
}

// timeSince returns the whole minutes that have passed, in words.
func timeSince(start time.Time) string {
	if minutes := int(time.Since(start).Minutes()); minutes > 0 {
		return words.Count(minutes, "minute")
	}
	return "under a minute"
}

// stepLabel returns text such as "1.2, step 3: Delete a pod".
func stepLabel(lesson *play.Lesson, index int) string {
	return fmt.Sprintf("%s, step %d: %s", lesson.Number, index+1, lesson.Steps[index].Title)
}
