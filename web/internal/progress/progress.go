// Package progress has the plain values that describe what a learner has done and stored. The store reads and writes
// them, and sessions and views use them without linking a database.
package progress

import "time"

// Place is how far a learner is in one lesson. Steps are named by their ids, and some may no longer be in the lesson.
type Place struct {
	Step             string
	Finished, Missed map[string]bool
	// Visited is when the learner last opened the lesson or did something in it.
	Visited time.Time
	// Changed is when the learner last changed something in the lesson. Saving the zero time keeps the stored one.
	Changed time.Time
	// Worked is false while the learner has only looked at the lesson. Once it has been saved as true, it stays true.
	Worked bool
	// Arrived is when the learner first saved any lesson. It is set only in a place that was read from the store.
	Arrived time.Time
}

// RepeatedError is an error that a learner has met more than once in a step that they have not finished.
type RepeatedError struct {
	Error string
	// Since is when they first met it.
	Since time.Time
}

// QuestionID names a question of the review.
type QuestionID struct{ Lesson, Question string }

// Attempt is a learner's latest answer to a question of the review.
type Attempt struct {
	Knew bool
	At   time.Time
}
