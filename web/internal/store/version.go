package store

// version describes a saved lesson. The zero value means that there is none.
type version struct {
	exists bool
	// changed is the time of the last change. It is zero if the learner has only looked at the lesson.
	changed int64
	// size is zero if there was no room for the state.
	size int64
}

func (v version) hasWork() bool { return v.changed > 0 && v.size > 0 }

// isBetterThan reports whether the learner should continue with v and not with other. Later work is better than earlier
// work, and any work is better than none.
func (v version) isBetterThan(other version) bool {
	if (v.size > 0) != (other.size > 0) {
		return v.size > 0
	}
	return !other.exists || v.changed > other.changed
}
