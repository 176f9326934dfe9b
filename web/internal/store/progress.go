package store

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"oplab/internal/play"
)

// Place is how far a learner is in one lesson. Steps go by their ids, and some may have left the lesson.
type Place struct {
	Step             string
	Finished, Missed map[string]bool
	// Visited is when the learner last changed something in the lesson.
	Visited time.Time
	// Worked is false while the learner has only looked at the lesson. Once it has been saved as true, it stays true.
	Worked bool
}

// Places returns a learner's place in each lesson that they have begun.
func (s *Store) Places(learner string) (map[string]Place, error) {
	places := map[string]Place{}
	var lesson, at, step string
	var saved int64
	var finished, missed bool
	err := s.read(do(`SELECT lesson, lessons.step, saved, coalesce(steps.step, ''), coalesce(finished, false), coalesce(missed, false)
		FROM lessons LEFT JOIN steps USING (learner, lesson) WHERE learner = $1`, learner), func() {
		if _, seen := places[lesson]; !seen {
			places[lesson] = Place{at, map[string]bool{}, map[string]bool{}, time.UnixMilli(saved), true}
		}
		if finished {
			places[lesson].Finished[step] = true
		}
		if missed {
			places[lesson].Missed[step] = true
		}
	}, &lesson, &at, &saved, &step, &finished, &missed)
	return places, err
}

// A step that has once been finished, or missed, stays so.
const keepingMarks = ` ON CONFLICT (learner, lesson, step) DO UPDATE SET finished = steps.finished OR excluded.finished, missed = steps.missed OR excluded.missed`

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

// Save stores a learner's place in a lesson, and the state of their run.
func (s *Store) Save(learner, lesson string, place Place, state []byte) error {
	packed, err := s.admit(state)
	if err != nil {
		return err
	}
	statements := []statement{do(`INSERT INTO lessons VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (learner, lesson) DO UPDATE SET step = $3, saved = $4, state = $5`, learner, lesson, place.Step, place.Visited.UnixMilli(), packed)}
	marked := map[string]bool{}
	maps.Copy(marked, place.Finished)
	maps.Copy(marked, place.Missed)
	for step := range marked {
		statements = append(statements, do(`INSERT INTO steps VALUES ($1, $2, $3, $4, $5)`+keepingMarks, learner, lesson, step, place.Finished[step], place.Missed[step]))
	}
	return s.write(statements...)
}

// State returns what was last saved of a run, or nil. If that is damaged, the error is [play.ErrUnreadable],
// and if it has been removed, [ErrTrimmed].
func (s *Store) State(learner, lesson string) ([]byte, error) {
	return s.unpack(do(`SELECT state FROM lessons WHERE learner = $1 AND lesson = $2`, learner, lesson))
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

// SetAside copies a run's state to where the next save will not overwrite it.
func (s *Store) SetAside(learner, lesson string) error {
	return s.write(do(`INSERT INTO unreadable SELECT learner, lesson, saved, state FROM lessons WHERE learner = $1 AND lesson = $2
		EXCEPT SELECT * FROM unreadable`, learner, lesson))
}

// QuestionID names a question of the review.
type QuestionID struct{ Lesson, Question string }

// Attempt is a learner's latest at a question.
type Attempt struct {
	Knew bool
	At   time.Time
}

// Attempts returns a learner's latest attempt at each question that they have had.
func (s *Store) Attempts(learner string) (map[QuestionID]Attempt, error) {
	attempts := map[QuestionID]Attempt{}
	var id QuestionID
	var knew bool
	var at int64
	return attempts, s.read(do(`SELECT lesson, question, knew, answered FROM reviews WHERE learner = $1`, learner),
		func() { attempts[id] = Attempt{knew, time.UnixMilli(at)} }, &id.Lesson, &id.Question, &knew, &at)
}

// Note replaces a learner's attempt at a question.
func (s *Store) Note(learner string, id QuestionID, attempt Attempt) error {
	return s.write(do(`INSERT INTO reviews VALUES ($1, $2, $3, $4, $5) ON CONFLICT (learner, lesson, question) DO UPDATE SET knew = $4, answered = $5`,
		learner, id.Lesson, id.Question, attempt.Knew, attempt.At.UnixMilli()))
}
