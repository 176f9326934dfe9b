package store

import (
	"errors"
	"fmt"

	"oplab/web/internal/progress"
)

// Error is a failure of the database, as a sentence for the learner.
type Error struct{ Err error }

// Explain turns an error of the store into an [Error]. It returns nil for nil.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	return Error{err}
}

func (e Error) Error() string {
	if errors.As(e.Err, new(progress.BudgetError)) {
		return fmt.Sprintf("This cannot be stored, because %s. Nothing has been removed.", Cause(e.Err))
	}
	return fmt.Sprintf("Saved progress is out of reach, because %s. Nothing has been removed.", Cause(e.Err))
}

// Unwrap returns the database's own error.
func (e Error) Unwrap() error { return e.Err }
