package learners

import (
	"container/list"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// index lists the learners who are in memory, and chooses which of their sessions must leave. It does no I/O, and
// nothing is waited for while its lock is held.
type index struct {
	limit int
	// dropLeaving saves and drops a learner's chosen sessions. It is nil for guests, who are never evicted, because
	// nothing of theirs is saved.
	dropLeaving func(id string)
	// dropping waits for the calls of dropLeaving.
	dropping sync.WaitGroup
	// lastSweep is when evictAbsent last searched, in Unix nanoseconds.
	lastSweep atomic.Int64

	mu   sync.Mutex
	byID map[string]*list.Element
	// byVisit holds each *learner, the most recently seen first.
	byVisit list.List
	// evicting counts the learners who have given up their places, and are still being saved.
	evicting int
	closed   bool
}

func newIndex(limit int, dropLeaving func(id string)) *index {
	return &index{limit: limit, dropLeaving: dropLeaving, byID: map[string]*list.Element{}}
}

func (x *index) count() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.byID)
}

func (x *index) ids() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.byID))
}

// find returns a learner's entries by lesson, or nil.
func (x *index) find(id string) map[string]*entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	if who := x.learner(id); who != nil {
		return maps.Clone(who.entries)
	}
	return nil
}

// visit returns an entry that is in memory and is staying there, or nil. It counts as the learner's latest visit.
func (x *index) visit(id, lesson string) *entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	who := x.learner(id)
	if who == nil {
		return nil
	}
	e := who.entries[lesson]
	if e == nil || e.leaving.Load() {
		return nil
	}
	x.byVisit.MoveToFront(x.byID[id])
	e.Touch()
	x.dropOldLessons(who)
	return e
}

// add puts an entry in memory, however full that is. It replaces any entry of the same lesson.
func (x *index) add(id string, e *entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.insert(id, e)
}

// addIfRoom is add for a visitor who can be turned away.
func (x *index) addIfRoom(id string, e *entry) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed || x.byID[id] == nil && !x.makeRoom() {
		return false
	}
	x.dropOldLessons(x.insert(id, e))
	return true
}

// remove takes a closed session out of memory, and its learner too if that session was their last.
func (x *index) remove(id string, e *entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	who := x.learner(id)
	if who == nil || who.entries[e.Lesson().ID] != e {
		return
	}
	delete(who.entries, e.Lesson().ID)
	if len(who.entries) == 0 {
		x.setEvicting(who, false)
		x.byVisit.Remove(x.byID[id])
		delete(x.byID, id)
	}
}

// close admits nobody else, and waits for the sessions that are being dropped in the background.
func (x *index) close() {
	x.mu.Lock()
	x.closed = true
	x.mu.Unlock()
	x.dropping.Wait()
}

// learner is called with the lock held.
func (x *index) learner(id string) *learner {
	if element := x.byID[id]; element != nil {
		return element.Value.(*learner)
	}
	return nil
}

// insert is called with the lock held.
func (x *index) insert(id string, e *entry) *learner {
	if x.byID[id] == nil {
		x.byID[id] = x.byVisit.PushFront(&learner{id: id, entries: map[string]*entry{}})
	}
	x.byVisit.MoveToFront(x.byID[id])
	who := x.learner(id)
	who.entries[e.Lesson().ID] = e
	return who
}
