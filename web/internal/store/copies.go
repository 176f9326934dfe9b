package store

import (
	"crypto/rand"
	"time"

	"oplab/web/internal/progress"
)

// copyLesson returns a statement that copies the saved lesson of the learner from to a [progress.Copy] that belongs to
// the learner to. They may be the same learner.
func copyLesson(to, from, lesson string) statement {
	return stmt(`INSERT INTO copies SELECT $1, $2, lesson, step, coalesce(changed, saved), state
		FROM lessons LEFT JOIN changes USING (learner, lesson) WHERE learner = $3 AND lesson = $4`,
		rand.Text(), to, from, lesson)
}

// Copies returns a learner's copies, the latest first.
func (s *lessonStore) Copies(learner string) (copies []progress.Copy, err error) {
	var each progress.Copy
	var changed int64
	query := stmt(`SELECT id, lesson, changed, length(state) FROM copies
		WHERE learner = $1 ORDER BY changed DESC`, learner)
	err = s.read(query, func() {
		each.Changed = time.UnixMilli(changed)
		copies = append(copies, each)
	}, &each.ID, &each.Lesson, &changed, &each.Size)
	return copies, err
}

// Restore makes a copy the learner's saved lesson. The work that it replaces becomes a copy with a new ID,
// so a repeated request changes nothing. It does nothing if the learner has no such copy.
func (s *lessonStore) Restore(learner, id string) error {
	return s.update(func(t *transaction) error {
		var lesson string
		var changed int64
		// The update locks the row. If two requests arrive together, the second one finds no row.
		locking := stmt(`UPDATE copies SET id = id WHERE learner = $1 AND id = $2 RETURNING lesson, changed`,
			learner, id)
		if err := t.read(locking, nil, &lesson, &changed); err != nil || lesson == "" {
			return err
		}
		present, err := t.version(learner, lesson)
		if err == nil && present.hasWork() {
			err = t.write(copyLesson(learner, learner, lesson))
		}
		if err != nil {
			return err
		}
		s.claims.forgetPlaces(learner)
		return t.write(
			stmt(`DELETE FROM lessons WHERE learner = $1 AND lesson = $2`, learner, lesson),
			stmt(`INSERT INTO lessons SELECT learner, lesson, step, changed, state FROM copies WHERE id = $1`, id),
			saveChangeTime(learner, lesson, changed),
			stmt(`DELETE FROM copies WHERE id = $1`, id),
		)
	})
}

// DeleteCopy removes one of a learner's copies. It does nothing if they have none with that ID.
func (s *lessonStore) DeleteCopy(learner, id string) error {
	return s.erase(stmt(`DELETE FROM copies WHERE learner = $1 AND id = $2`, learner, id))
}
