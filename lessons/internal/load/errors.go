package load

import (
	"errors"
	"fmt"
	"slices"
)

// ErrorList collects the mistakes that are found in one file.
type ErrorList struct {
	// Path names the file in messages.
	Path string
	errs []error
}

// Errorf adds a mistake as FILE:LINE: MESSAGE.
// It ignores a repeated message, because each case of a step would report the step's own mistakes again.
func (l *ErrorList) Errorf(line int, format string, args ...any) {
	err := fmt.Errorf("%s:%d: %s", l.Path, max(line, 1), fmt.Sprintf(format, args...))
	if !slices.ContainsFunc(l.errs, func(other error) bool { return other.Error() == err.Error() }) {
		l.Add(err)
	}
}

// Add adds an error that already names its file and line.
func (l *ErrorList) Add(err error) { l.errs = append(l.errs, err) }

// Err returns all the mistakes as one error, or nil if there are none.
func (l *ErrorList) Err() error { return errors.Join(l.errs...) }
