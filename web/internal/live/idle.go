package live

import (
	"maps"
	"slices"
	"time"
)

// keepSeatFor is how long a learner whose last page has closed cannot be pushed out by a newcomer. They may be on the map.
const keepSeatFor = 2 * time.Minute

// keptLessons is how many of a learner's latest lessons stay in memory with no page open.
const keptLessons = 2

// Touch notes that the learner has done something.
func (s *Session) Touch() { s.touched.Store(new(time.Now())) }

// Asleep reports whether the session was closed for being idle. Its pages should wait for the learner before they connect again.
func (s *Session) Asleep() bool { return s.asleep.Load() }

// needed is true while the learner is about, or there is work that only memory holds. It never waits: a session that is locked is at work.
func (s *Session) needed() bool {
	if !s.mu.TryLock() {
		return true
	}
	defer s.mu.Unlock()
	return len(s.watchers) > 0 || time.Since(s.left) < keepSeatFor || s.connection.inUse() || s.clock.Unsaved != ""
}

// dropOldest keeps a learner who goes through many lessons from having them all in memory.
func (l *Learners) dropOldest(who *learner) {
	latestFirst := slices.SortedFunc(maps.Values(who.sessions), func(a, b *Session) int { return b.touched.Load().Compare(*a.touched.Load()) })
	for _, session := range latestFirst[min(len(latestFirst), keptLessons):] {
		if session.keeper != nil && session.idleFor(0, false) && !session.leaving.Swap(true) {
			go l.drop(who, session)
		}
	}
}

// drop holds up no other learner while the session ends its lines and is saved. It stays in place until then, so nothing opens an older save.
func (l *Learners) drop(who *learner, session *Session) {
	session.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	if who.sessions[session.lesson.ID] == session {
		delete(who.sessions, session.lesson.ID)
	}
}

// idleFor is false while a kubeconfig works, since that ends with the session.
func (s *Session) idleFor(limit time.Duration, evenIfWatched bool) bool {
	if time.Since(*s.touched.Load()) < limit || !s.mu.TryLock() {
		return false
	}
	defer s.mu.Unlock()
	watched := len(s.watchers) > 0
	return time.Since(s.left) >= limit && s.connection == nil && s.clock.Unsaved == "" && (!watched || evenIfWatched && !s.InExam())
}

// DropIdle saves and drops the sessions in which nothing has been done for a time. One with a page open goes only if its learner may sleep.
func (l *Learners) DropIdle(limit time.Duration, maySleep func(learner string) bool) {
	l.mu.Lock()
	ids := slices.Collect(maps.Keys(l.byID))
	l.mu.Unlock()
	for _, id := range ids {
		l.dropIdle(id, limit, maySleep(id))
	}
}

func (l *Learners) dropIdle(id string, limit time.Duration, maySleep bool) {
	who, idle := l.chooseIdle(id, limit, maySleep)
	for _, session := range idle {
		l.drop(who, session)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if element := l.byID[id]; element != nil && len(element.Value.(*learner).sessions) == 0 {
		l.forget(element)
	}
}

func (l *Learners) chooseIdle(id string, limit time.Duration, maySleep bool) (who *learner, idle []*Session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	element := l.byID[id]
	if element == nil {
		return nil, nil
	}
	who = element.Value.(*learner)
	for _, session := range who.sessions {
		if session.idleFor(limit, maySleep) {
			session.asleep.Store(true)
			session.leaving.Store(true)
			idle = append(idle, session)
		}
	}
	return who, idle
}
