package request

import (
	"errors"
	"fmt"
	"net/http"

	"oplab/internal/lesson/play"
	"oplab/web/internal/learners"
	"oplab/web/internal/store"
)

// InternalError is what a visitor is told of any failure that is not theirs.
const InternalError = "The lab could not prepare this page. The fault is ours, and it is in the server's log."

// ErrAnswered means that the request has been answered already, usually by another replica.
var ErrAnswered = errors.New("the request has been answered")

// errTooManyNewcomers is short enough to be a socket's reason for closing.
var errTooManyNewcomers = errors.New(
	"Many people are arriving from your network at once. This page will try again in a moment.")

// refusal is an error with a status, and a sentence for the visitor.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// Refuse returns an error that is answered with a status and a sentence.
func Refuse(status int, message string) error { return refusal{status, message} }

// NotFound returns an error that is answered with 404.
func NotFound(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

// NoLesson returns the error for an id that names no lesson.
func NoLesson(id string) error { return NotFound("There is no lesson called %.60q.", id) }

// NoStep returns the error for an id that names no step of a lesson.
func NoStep(lesson *play.Lesson, id string) error {
	return NotFound("%s has no step called %.60q.", lesson.Title, id)
}

// FormStatus returns the status for a form that has failed. Unless the error is a refusal or the database's,
// the visitor can correct it.
func FormStatus(err error) int {
	if refused, is := errors.AsType[refusal](err); is {
		return refused.status
	}
	if errors.As(err, new(store.Error)) {
		return http.StatusServiceUnavailable
	}
	return http.StatusUnprocessableEntity
}

// IsTemporary reports whether an error means only that there is no room for the visitor at the moment.
func IsTemporary(err error) bool {
	return errors.Is(err, learners.ErrFull) ||
		errors.Is(err, learners.ErrTooMuchOpen) ||
		errors.Is(err, errTooManyNewcomers)
}
