package store

// version describes a saved lesson. The zero value means that there is none.
type version struct {
	exists bool
	// changed is zero if the learner has only looked at the lesson, and size is zero if there was no room for its state.
	changed, size int64
}

func (t *transaction) version(learner, lesson string) (v version, err error) {
	query := do(`SELECT coalesce(changed, saved), length(state)
		FROM lessons LEFT JOIN changes USING (learner, lesson) WHERE learner = $1 AND lesson = $2`, learner, lesson)
	err = t.read(query, func() { v.exists = true }, &v.changed, &v.size)
	return v, err
}

func (v version) hasWork() bool { return v.changed > 0 && v.size > 0 }

// beats reports whether a version is the better one to go on with. Later work beats earlier work, and any work beats none.
func (v version) beats(other version) bool {
	if (v.size > 0) != (other.size > 0) {
		return v.size > 0
	}
	return !other.exists || v.changed > other.changed
}
