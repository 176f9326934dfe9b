package store

import (
	"errors"
	"maps"
	"time"
)

// Place is how far a learner is in one lesson. Steps go by their ids, and some may have left the lesson.
type Place struct {
	Step             string
	Finished, Missed map[string]bool
	// Visited is when the learner last opened the lesson or did something in it.
	Visited time.Time
	// Changed is when the learner last changed something in the lesson. A save with the zero time leaves it as it was.
	Changed time.Time
	// Worked is false while the learner has only looked at the lesson. Once it has been saved as true, it stays true.
	Worked bool
	// Arrived is when the learner first saved any lesson. Only [Store.Places] sets it.
	Arrived time.Time
}

// changedAt returns a place with a time of the table changes.
func (p Place) changedAt(changed int64) Place {
	p.Changed, p.Worked = time.Time{}, changed > 0
	if p.Worked {
		p.Changed = time.UnixMilli(changed)
	}
	return p
}

// lastChange returns the time for the table changes, given the one that it has.
func (p Place) lastChange(stored int64) int64 {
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
func (s *Store) Places(learner string) (map[string]Place, error) {
	places := map[string]Place{}
	var lesson, at, step string
	var saved, changed, arrived int64
	var finished, missed bool
	query := do(`SELECT lesson, lessons.step, saved, coalesce(changed, saved), coalesce(arrived, 0),
			coalesce(steps.step, ''), coalesce(finished, false), coalesce(missed, false)
		FROM lessons LEFT JOIN changes USING (learner, lesson) LEFT JOIN steps USING (learner, lesson)
			LEFT JOIN learners USING (learner)
		WHERE learner = $1`, learner)
	err := s.read(query, func() {
		if _, seen := places[lesson]; !seen {
			places[lesson] = Place{
				Step: at, Finished: map[string]bool{}, Missed: map[string]bool{}, Visited: time.UnixMilli(saved),
				Arrived: time.UnixMilli(arrived),
			}.changedAt(changed)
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
// it still stores the place, keeps the state that was saved before, and returns a [BudgetError].
func (s *Store) Save(learner, lesson string, place Place, state []byte) error {
	packed := pack(state)
	var refused error
	recovered := false
	err := s.spend(learner, func(t *transaction, admit admission) error {
		switch s.claims.statusOf(LearnerKey + learner) {
		case lost:
			return ErrDeposed
		case regained:
			recovered = true
			return s.saveRecovered(t, learner, lesson, place, packed)
		}
		old, err := t.version(learner, lesson)
		if err != nil {
			return err
		}
		refused = admit(int64(len(packed)), old.size)
		if refused != nil && !errors.As(refused, new(BudgetError)) {
			return refused
		}
		if refused != nil {
			place = place.changedAt(old.changed)
			return t.write(append(marking(learner, lesson, place),
				placing(learner, lesson, place), changing(learner, lesson, old.changed))...)
		}
		place = place.changedAt(place.lastChange(old.changed))
		return t.write(saving(learner, lesson, place, packed)...)
	})
	if err != nil {
		return err
	}
	if !recovered {
		s.claims.rememberSave(learner, lesson, place)
	}
	return refused
}

func saving(learner, lesson string, place Place, packed []byte) []statement {
	return append(marking(learner, lesson, place),
		do(`INSERT INTO lessons VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (learner, lesson) DO UPDATE SET step = excluded.step, saved = excluded.saved, state = excluded.state`,
			learner, lesson, place.Step, place.Visited.UnixMilli(), packed),
		changing(learner, lesson, place.lastChange(0)),
	)
}

func changing(learner, lesson string, changed int64) statement {
	return do(`INSERT INTO changes VALUES ($1, $2, $3)
		ON CONFLICT (learner, lesson) DO UPDATE SET changed = excluded.changed WHERE changes.changed <> excluded.changed`,
		learner, lesson, changed)
}

// placing stores a place without a state. It writes a row only if the step has changed, since that copies the old state.
func placing(learner, lesson string, place Place) statement {
	return do(`INSERT INTO lessons VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (learner, lesson) DO UPDATE SET step = excluded.step WHERE lessons.step <> excluded.step`,
		learner, lesson, place.Step, place.Visited.UnixMilli(), []byte{})
}

// A step that has once been finished, or missed, stays so.
const keepingMarks = ` ON CONFLICT (learner, lesson, step)
	DO UPDATE SET finished = steps.finished OR excluded.finished, missed = steps.missed OR excluded.missed`

func marking(learner, lesson string, place Place) (statements []statement) {
	marked := map[string]bool{}
	maps.Copy(marked, place.Finished)
	maps.Copy(marked, place.Missed)
	for step := range marked {
		statements = append(statements, do(`INSERT INTO steps VALUES ($1, $2, $3, $4, $5)`+keepingMarks,
			learner, lesson, step, place.Finished[step], place.Missed[step]))
	}
	return statements
}
