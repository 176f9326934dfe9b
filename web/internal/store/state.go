package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"oplab/internal/lesson/play"
)

// ErrTrimmed means that a learner's place in a lesson is stored, but there was no room for the state of their run.
var ErrTrimmed = errors.New("there was no room for the saved lesson")

// State returns what was last saved of a run, or nil. If that is damaged, the error is [play.ErrUnreadable],
// and if there was no room for it, [ErrTrimmed].
func (s *Store) State(learner, lesson string) ([]byte, error) {
	return s.unpack(do(`SELECT state FROM lessons WHERE learner = $1 AND lesson = $2`, learner, lesson))
}

// SetAside copies a run's state to where the next save will not overwrite it.
func (s *Store) SetAside(learner, lesson string) error {
	return s.write(do(`INSERT INTO unreadable SELECT learner, lesson, saved, state FROM lessons WHERE learner = $1 AND lesson = $2
		EXCEPT SELECT * FROM unreadable`, learner, lesson))
}

// compressors are kept, since each takes a megabyte to make.
var compressors = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	return w
}}

func pack(state []byte) []byte {
	var packed bytes.Buffer
	w := compressors.Get().(*gzip.Writer)
	w.Reset(&packed)
	_, _ = w.Write(state) // A buffer takes anything.
	_ = w.Close()
	compressors.Put(w)
	return packed.Bytes()
}

// unpack returns the state that a query finds, or nil.
func (s *Store) unpack(query statement) ([]byte, error) {
	var packed []byte
	found := false
	if err := s.read(query, func() { found = true }, &packed); err != nil || !found {
		return nil, err
	}
	if len(packed) == 0 {
		return nil, ErrTrimmed
	}
	var state []byte
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		state, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", play.ErrUnreadable, err)
	}
	return state, nil
}
