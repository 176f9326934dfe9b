package lessons

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"oplab/internal/text/words"
	"oplab/lessons/internal/check"
	"oplab/lessons/internal/engine"
)

// CheckOptions configure [Course.Check].
type CheckOptions struct {
	// Seed fixes what is random in the clusters: generated names, and the scheduler's choices. Learners get seed 0.
	Seed uint64
	// Progress, if set, gets a line for each lesson. Transcript, if set, gets every command and its output, and
	// names each object that is not fully simulated.
	Progress, Transcript io.Writer
}

// Check plays every step of the lessons that were read last, in each of its cases, with right and wrong answers.
// Its error lists every failure, each as FILE:LINE: MESSAGE.
func (c *Course) Check(options CheckOptions) error {
	var errs []error
	for _, l := range c.own {
		if options.Seed != 0 {
			l = engine.NewLesson(l.Lesson, options.Seed)
		}
		err := check.Lesson(l, options.Transcript)
		errs = append(errs, err)
		if options.Progress != nil {
			errs = append(errs, printProgress(options.Progress, l, err == nil))
		}
	}
	return errors.Join(errs...)
}

func printProgress(w io.Writer, l *engine.Lesson, passed bool) error {
	result := "FAIL"
	if passed {
		result = "ok  "
	}
	_, err := fmt.Fprintf(w, "%s %s (%s)\n", result, strings.TrimPrefix(l.ID, "_"), words.Count(len(l.Steps), "step"))
	return err
}

// Prepare builds the known start of every step in the lessons that were read last, by running their set-ups and
// the solutions that lead to each step. Its error gives each lesson's first failure as FILE:LINE: MESSAGE.
// To save time, it skips a lesson whose files are the same in good, an earlier course that works. good may be nil.
func (c *Course) Prepare(good *Course) error {
	var errs []error
	for _, l := range c.own {
		unchanged := func(earlier *engine.Lesson) bool {
			return earlier.ID == l.ID && maps.EqualFunc(earlier.Files, l.Files, bytes.Equal)
		}
		if good == nil || !slices.ContainsFunc(good.own, unchanged) {
			errs = append(errs, l.Prepare())
		}
	}
	return errors.Join(errs...)
}
