package store

import (
	"bytes"
	"errors"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// ErrTrimmed means that a learner's place in a lesson is stored, but there was no room for the state of their run.
var ErrTrimmed = errors.New("there was no room for the saved lesson")

// State returns the last saved state of a run, or nil if there is none. The error is [play.ErrUnreadable] if the state
// is damaged, and [ErrTrimmed] if there was no room to save it.
func (s *lessonStore) State(learner, lesson string) ([]byte, error) {
	return s.readState(stmt(`SELECT state FROM lessons WHERE learner = $1 AND lesson = $2`, learner, lesson))
}

// SetAside copies a run's state to the table unreadable, where the next save will not overwrite it.
func (s *lessonStore) SetAside(learner, lesson string) error {
	return s.write(stmt(`INSERT INTO unreadable
		SELECT learner, lesson, saved, state FROM lessons WHERE learner = $1 AND lesson = $2
		EXCEPT SELECT * FROM unreadable`, learner, lesson))
}

// compressors holds gzip writers for reuse, because each new writer allocates a megabyte.
var compressors = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	return w
}}

func compress(state []byte) []byte {
	var compressed bytes.Buffer
	w := compressors.Get().(*gzip.Writer)
	w.Reset(&compressed)
	_, _ = w.Write(state) // A write to a buffer cannot fail.
	_ = w.Close()
	compressors.Put(w)
	return compressed.Bytes()
}
