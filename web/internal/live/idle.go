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
func (s *Session) Asleep() bool { return s.asleep.Load() && s.Closed() }

// Erased reports whether the session was closed because its learner erased their progress.
func (s *Session) Erased() bool { return s.erased.Load() }

// needed is true while the learner is about, or there is work that only memory holds. It never waits: a session that is locked is at work.
func (s *Session) needed() bool {
	if !s.mu.TryLock() {
		return true
	}
	defer s.mu.Unlock()
	return s.attendedLately() || s.clock.Unsaved != ""
}

// attendedLately is called with the lock.
func (s *Session) attendedLately() bool {
	return len(s.watchers) > 0 || time.Since(s.left) < keepSeatFor || s.connection.inUse()
}

func (who *learner) needed() bool {
	for _, session := range who.sessions {
		if session.needed() {
			return true
		}
	}
	return false
}

// connectTime is how long a page that has been sent may take to open its socket.
const connectTime = 30 * time.Second

func (who *learner) justArrived() bool {
	for _, session := range who.sessions {
		if time.Since(*session.touched.Load()) < connectTime {
			return true
		}
	}
	return false
}

// stranded reports whether a learner has left, and stays in memory only because their work cannot be saved.
func (who *learner) stranded() bool {
	for _, session := range who.sessions {
		if !session.mu.TryLock() {
			return false
		}
		stranded := session.clock.Unsaved != "" && !session.attendedLately()
		session.mu.Unlock()
		if !stranded {
			return false
		}
	}
	return true
}

// makeRoom reports whether a newcomer can come in. Whoever gives up their place for that is saved in the background,
// so the newcomer does not wait. A guest is never pushed out, because nothing of theirs is saved.
// A stranded learner takes memory but no place, or a full disk would end by closing the lab. It is called with the lock.
func (l *Learners) makeRoom() bool {
	stranded := 0
	full := func() bool { return l.byVisit.Len()-l.evicting-stranded >= l.limit }
	for tries := l.byVisit.Len(); tries > 0 && full() && l.store != nil; tries-- {
		oldest := l.byVisit.Back()
		l.byVisit.MoveToFront(oldest)
		switch who := oldest.Value.(*learner); {
		case who.evicting:
		case !who.needed():
			l.evict(who)
		case who.stranded():
			stranded++
		}
	}
	return !full()
}

// evict is called with the lock.
func (l *Learners) evict(who *learner) {
	l.setEvicting(who, true)
	l.dropLater(who.id, slices.Collect(maps.Values(who.sessions)), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.setEvicting(who, false)
	})
}

func (l *Learners) setEvicting(who *learner, evicting bool) {
	switch {
	case evicting && !who.evicting:
		l.evicting++
	case !evicting && who.evicting:
		l.evicting--
	}
	who.evicting = evicting
}

// dropLater drops sessions in the background, and then calls done. It is called with the lock.
func (l *Learners) dropLater(id string, sessions []*Session, done func()) {
	if l.closed {
		return
	}
	for _, session := range sessions {
		session.leaving.Store(true)
	}
	l.dropping.Go(func() {
		defer done()
		l.dropLeaving(id)
	})
}

// dropLeaving drops those of a learner's sessions that have been chosen to go. One that cannot be saved stays, and keeps trying.
func (l *Learners) dropLeaving(id string) {
	defer l.lock(id)()
	for _, session := range l.Find(id) {
		if session.leaving.Load() {
			_ = l.drop(id, session)
		}
	}
}

// shedEvery is how often a shortage of memory may start a search for learners who have left.
const shedEvery = time.Second

// shed frees the memory of every learner who has left. It never waits.
func (l *Learners) shed() {
	last, now := l.shedAt.Load(), time.Now().UnixNano()
	if now-last < int64(shedEvery) || !l.shedAt.CompareAndSwap(last, now) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for id := range l.byID {
		if who := l.find(id); !who.evicting && !who.needed() && !who.justArrived() {
			l.evict(who)
		}
	}
}

// dropOldest keeps a learner who goes through many lessons from having them all in memory. It is called with the lock.
func (l *Learners) dropOldest(who *learner) {
	if l.store == nil || len(who.sessions) <= keptLessons {
		return
	}
	latestFirst := slices.SortedFunc(maps.Values(who.sessions), func(a, b *Session) int { return b.touched.Load().Compare(*a.touched.Load()) })
	idle := slices.DeleteFunc(latestFirst[keptLessons:], func(s *Session) bool { return s.leaving.Load() || !s.idleFor(0, false) })
	if len(idle) > 0 {
		l.dropLater(who.id, idle, func() {})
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
	for _, id := range l.ids() {
		if l.chooseIdle(id, limit, maySleep(id)) {
			l.dropLeaving(id)
		}
	}
}

func (l *Learners) chooseIdle(id string, limit time.Duration, maySleep bool) (chosen bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	who := l.find(id)
	if who == nil {
		return false
	}
	for _, session := range who.sessions {
		if session.idleFor(limit, maySleep) {
			session.asleep.Store(true)
			session.leaving.Store(true)
			chosen = true
		}
	}
	return chosen
}
