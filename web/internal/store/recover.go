package store

import (
	"crypto/rand"

	"oplab/web/internal/progress"
)

// saveRecovered saves work that this replica still had in memory when another replica took the learner over. If the
// learner has also worked at the other replica, both versions are kept. The budget does not apply, because the work
// cannot stay in memory.
func (s *lessonStore) saveRecovered(
	t *transaction, learner, lesson string, place progress.Place, compressed []byte,
) error {
	var erased bool
	var owner string
	if err := t.read(identifyBrowser(learner), nil, &owner, &erased); err != nil || erased {
		return err
	}
	// owner differs from learner if the learner has been merged into another learner through a private link.
	stored, err := t.version(owner, lesson)
	if err != nil {
		return err
	}
	// base is the version that the work in memory started from.
	base := lastChange(s.claims.places(learner)[lesson], 0)
	ours := version{exists: true, changed: lastChange(place, base), size: int64(len(compressed))}
	place = changedAt(place, ours.changed)
	switch {
	case ours.changed == base && stored.size > 0:
		// The learner changed nothing at this replica, so the stored state stays.
		return t.write(saveMarks(owner, lesson, place)...)
	case !stored.hasWork() || stored.changed == base || stored.changed == ours.changed:
		// The stored state holds no work that this replica lacks.
		return t.write(saveLesson(owner, lesson, place, compressed)...)
	case ours.isBetterThan(stored):
		// Both versions hold work, and ours is later. The stored state becomes a copy.
		statements := []statement{copyLesson(owner, owner, lesson)}
		return t.write(append(statements, saveLesson(owner, lesson, place, compressed)...)...)
	}
	// Both versions hold work, and the stored state is later. Ours becomes a copy.
	return t.write(append(saveMarks(owner, lesson, place),
		stmt(`DELETE FROM copies WHERE learner = $1 AND lesson = $2 AND changed = $3`, owner, lesson, ours.changed),
		stmt(`INSERT INTO copies VALUES ($1, $2, $3, $4, $5, $6)`,
			rand.Text(), owner, lesson, place.Step, ours.changed, compressed),
	)...)
}
