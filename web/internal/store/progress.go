package store

import (
	"errors"
	"maps"
	"time"

	"oplab/web/internal/progress"
)

// lessonStore stores each learner's place in each lesson, the state of the run, and the copies of earlier states.
type lessonStore struct {
	*backend
	quota *quota
}

// changedAt returns the place with Changed and Worked set from a value of the column changes.changed.
func changedAt(p progress.Place, changed int64) progress.Place {
	p.Changed = time.Time{}
	p.Worked = changed > 0
	if p.Worked {
		p.Changed = time.UnixMilli(changed)
	}
	return p
}

// lastChange returns the new value for the column changes.changed, given the stored value.
func lastChange(p progress.Place, stored int64) int64 {
	switch {
	case !p.Changed.IsZero():
		return max(stored, p.Changed.UnixMilli())
	case p.Worked && stored == 0:
		return max(p.Visited.UnixMilli(), 1)
	}
	return stored
}

// Places returns a learner's place in each lesson that they have begun.
// While PostgreSQL fails, the replica that holds the learner answers from memory.
func (s *lessonStore) Places(learner string) (map[string]progress.Place, error) {
	places := map[string]progress.Place{}
	var lesson, at, step string
	var saved, changed, arrived int64
	var finished, missed bool
	query := stmt(`SELECT lesson, lessons.step, saved, coalesce(changed, saved), coalesce(arrived, 0),
			coalesce(steps.step, ''), coalesce(finished, false), coalesce(missed, false)
		FROM lessons LEFT JOIN changes USING (learner, lesson) LEFT JOIN steps USING (learner, lesson)
			LEFT JOIN learners USING (learner)
		WHERE learner = $1`, learner)
	err := s.read(query, func() {
		if _, seen := places[lesson]; !seen {
			places[lesson] = changedAt(progress.Place{
				Step: at, Finished: map[string]bool{}, Missed: map[string]bool{}, Visited: time.UnixMilli(saved),
				Arrived: time.UnixMilli(arrived),
			}, changed)
		}
		if finished {
			places[lesson].Finished[step] = true
		}
		if missed {
			places[lesson].Missed[step] = true
		}
	}, &lesson, &at, &saved, &changed, &arrived, &step, &finished, &missed)
	if err == nil {
		s.claims.rememberPlaces(learner, places)
	} else if remembered := s.claims.places(learner); remembered != nil {
		return remembered, nil
	}
	return places, err
}

// Save stores a learner's place in a lesson, and the state of their run. If the state does not fit the budget,
// it still stores the place, keeps the state that was saved before, and returns a [progress.BudgetError].
func (s *lessonStore) Save(learner, lesson string, place progress.Place, state []byte) error {
	compressed := compress(state)
	var refused error
	recovered := false
	err := s.quota.updateWithinBudget(learner, func(t *transaction, admit admitFunc) error {
		switch s.claims.statusOf(LearnerKey + learner) {
		case lost:
			return ErrDeposed
		case regained:
			recovered = true
			return s.saveRecovered(t, learner, lesson, place, compressed)
		}
		old, err := t.version(learner, lesson)
		if err != nil {
			return err
		}
		refused = admit(int64(len(compressed)), old.size)
		if refused != nil && !errors.As(refused, new(progress.BudgetError)) {
			return refused
		}
		if refused != nil {
			place = changedAt(place, old.changed)
			return t.write(append(saveMarks(learner, lesson, place),
				savePlace(learner, lesson, place), saveChangeTime(learner, lesson, old.changed))...)
		}
		place = changedAt(place, lastChange(place, old.changed))
		return t.write(saveLesson(learner, lesson, place, compressed)...)
	})
	if err != nil {
		return err
	}
	if !recovered {
		s.claims.rememberSave(learner, lesson, place)
	}
	return refused
}

// saveLesson returns the statements that store a place together with a compressed state.
func saveLesson(learner, lesson string, place progress.Place, compressed []byte) []statement {
	return append(saveMarks(learner, lesson, place),
		stmt(`INSERT INTO lessons VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (learner, lesson)
			DO UPDATE SET step = excluded.step, saved = excluded.saved, state = excluded.state`,
			learner, lesson, place.Step, place.Visited.UnixMilli(), compressed),
		saveChangeTime(learner, lesson, lastChange(place, 0)),
	)
}

// saveChangeTime returns a statement that stores when the learner last changed the lesson.
func saveChangeTime(learner, lesson string, changed int64) statement {
	return stmt(`INSERT INTO changes VALUES ($1, $2, $3)
		ON CONFLICT (learner, lesson)
		DO UPDATE SET changed = excluded.changed WHERE changes.changed <> excluded.changed`,
		learner, lesson, changed)
}

// savePlace returns a statement that stores a place without a state. It updates the row only if the step has changed,
// because an update copies the old state.
func savePlace(learner, lesson string, place progress.Place) statement {
	return stmt(`INSERT INTO lessons VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (learner, lesson) DO UPDATE SET step = excluded.step WHERE lessons.step <> excluded.step`,
		learner, lesson, place.Step, place.Visited.UnixMilli(), []byte{})
}

// keepMarksOnConflict is the end of an INSERT into steps. A step that was once finished or missed keeps that mark.
const keepMarksOnConflict = ` ON CONFLICT (learner, lesson, step)
	DO UPDATE SET finished = steps.finished OR excluded.finished, missed = steps.missed OR excluded.missed`

// saveMarks returns the statements that mark a place's finished and missed steps.
func saveMarks(learner, lesson string, place progress.Place) (statements []statement) {
	marked := map[string]bool{}
	maps.Copy(marked, place.Finished)
	maps.Copy(marked, place.Missed)
	for step := range marked {
		statements = append(statements, stmt(`INSERT INTO steps VALUES ($1, $2, $3, $4, $5)`+keepMarksOnConflict,
			learner, lesson, step, place.Finished[step], place.Missed[step]))
	}
	return statements
}
