package learners

import (
	"maps"
	"slices"
	"time"
)

// This file chooses the sessions that leave memory.

const (
	// keptLessons is how many of a learner's latest lessons stay in memory with no page open.
	keptLessons = 2
	// sweepEvery is how often a shortage of memory may start a search for learners who have left.
	sweepEvery = time.Second
)

// chooseIdle marks a learner's idle sessions as leaving, and reports whether there were any.
func (x *index) chooseIdle(id string, after time.Duration, evenIfWatched bool) (chosen bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	who := x.learner(id)
	if who == nil {
		return false
	}
	for _, e := range who.entries {
		if e.idleFor(after, evenIfWatched) {
			e.SetIdle(true)
			e.leaving.Store(true)
			chosen = true
		}
	}
	return chosen
}

// evictAbsent frees the memory of every learner who has left. It does not wait for their saves.
func (x *index) evictAbsent() {
	last, now := x.lastSweep.Load(), time.Now().UnixNano()
	if now-last < int64(sweepEvery) || !x.lastSweep.CompareAndSwap(last, now) {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for id := range x.byID {
		if who := x.learner(id); !who.evicting && !who.needed() && !who.justArrived() {
			x.evict(who)
		}
	}
}

// The remaining methods of this file are called with the lock held.

// makeRoom reports whether a newcomer can come in. Whoever gives up their place is saved in the background, so the
// newcomer does not wait. A learner who stays only because their work cannot be saved takes memory but no place.
// Otherwise a full disk would, in the end, close the lab to everyone.
func (x *index) makeRoom() bool {
	unsaved := 0
	full := func() bool { return x.byVisit.Len()-x.evicting-unsaved >= x.limit }
	for tries := x.byVisit.Len(); tries > 0 && full() && x.dropLeaving != nil; tries-- {
		oldest := x.byVisit.Back()
		x.byVisit.MoveToFront(oldest)
		switch who := oldest.Value.(*learner); {
		case who.evicting:
		case !who.needed():
			x.evict(who)
		case who.onlyUnsaved():
			unsaved++
		}
	}
	return !full()
}

func (x *index) evict(who *learner) {
	x.setEvicting(who, true)
	x.dropLater(who.id, slices.Collect(maps.Values(who.entries)), func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.setEvicting(who, false)
	})
}

func (x *index) setEvicting(who *learner, evicting bool) {
	switch {
	case evicting && !who.evicting:
		x.evicting++
	case !evicting && who.evicting:
		x.evicting--
	}
	who.evicting = evicting
}

// dropOldLessons keeps a learner who goes through many lessons from having them all in memory.
func (x *index) dropOldLessons(who *learner) {
	if x.dropLeaving == nil || len(who.entries) <= keptLessons {
		return
	}
	latestFirst := slices.SortedFunc(maps.Values(who.entries), func(a, b *entry) int {
		return b.Touched().Compare(a.Touched())
	})
	idle := slices.DeleteFunc(latestFirst[keptLessons:], func(e *entry) bool {
		return e.leaving.Load() || !e.idleFor(0, false)
	})
	if len(idle) > 0 {
		x.dropLater(who.id, idle, func() {})
	}
}

// dropLater drops sessions in the background, and then calls done.
func (x *index) dropLater(id string, entries []*entry, done func()) {
	if x.closed {
		return
	}
	for _, e := range entries {
		e.leaving.Store(true)
	}
	x.dropping.Go(func() {
		defer done()
		x.dropLeaving(id)
	})
}
