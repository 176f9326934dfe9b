package store

import "crypto/rand"

// saveRecovered saves work that this replica still had in memory when another one took the learner over.
// If the learner has also worked at the other replica, both versions are kept. The budget does not apply,
// because the work cannot stay in memory.
func (s *Store) saveRecovered(t *transaction, learner, lesson string, place Place, packed []byte) error {
	var erased bool
	var heir string
	if err := t.read(identifying(learner), nil, &heir, &erased); err != nil || erased {
		return err
	}
	// heir is another learner if this one has taken a private link meanwhile.
	stored, err := t.version(heir, lesson)
	if err != nil {
		return err
	}
	// base is the version that the work in memory started from.
	base := s.claims.places(learner)[lesson].lastChange(0)
	ours := version{exists: true, changed: place.lastChange(base), size: int64(len(packed))}
	place = place.changedAt(ours.changed)
	switch {
	case ours.changed == base && stored.size > 0:
		return t.write(marking(heir, lesson, place)...)
	case !stored.hasWork() || stored.changed == base || stored.changed == ours.changed:
		return t.write(saving(heir, lesson, place, packed)...)
	case ours.beats(stored):
		return t.write(append([]statement{copying(heir, heir, lesson)}, saving(heir, lesson, place, packed)...)...)
	}
	return t.write(append(marking(heir, lesson, place),
		do(`DELETE FROM copies WHERE learner = $1 AND lesson = $2 AND changed = $3`, heir, lesson, ours.changed),
		do(`INSERT INTO copies VALUES ($1, $2, $3, $4, $5, $6)`, rand.Text(), heir, lesson, place.Step, ours.changed, packed),
	)...)
}
