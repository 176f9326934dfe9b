package session

import (
	"fmt"
	"time"

	"oplab/web/internal/notify"
)

// This file keeps track of who is using a session: its open pages, and a connected tool.

// maxPages is how many tabs may show one learner's lesson.
const maxPages = 8

// ErrTooManyTabs is a sentence for the learner.
var ErrTooManyTabs = fmt.Errorf(
	"This lesson is open in %d tabs, which is the limit. Close one to go on here.", maxPages)

// Watch notifies a page whenever there is something new to show, and keeps the clock running, until stop is called.
func (s *Session) Watch(page notify.Notifier) (stop func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pages) == maxPages {
		return nil, ErrTooManyTabs
	}
	if s.closing {
		s.latePages = append(s.latePages, page)
		return func() {}, nil
	}
	s.catchUp()
	s.pages[page] = true
	s.scheduler.AddPages(1)
	s.schedule()
	s.labs.setWatched(true)
	s.markChanged(true)
	return func() { s.unwatch(page) }, nil
}

func (s *Session) unwatch(page notify.Notifier) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, watching := s.pages[page]; watching {
		delete(s.pages, page)
		s.scheduler.AddPages(-1)
	}
	s.lastWatched = time.Now()
	s.schedule()
	s.labs.setWatched(len(s.pages) > 0)
}

// SetPassive says whether a page only looks. The clock stands still while all pages are passive.
func (s *Session) SetPassive(page notify.Notifier, passive bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if active, watching := s.pages[page]; watching && active == passive {
		s.catchUp()
		s.pages[page] = !passive
		s.schedule()
	}
}

// notifyPages is called with the lock held.
func (s *Session) notifyPages() {
	for page := range s.pages {
		page.Notify()
	}
}

// Connect returns a new connection that works for a time, and ends the session's last one. It returns nil if the
// session has no terminal. A repeat, such as the second half of a double click, gets the same connection.
func (s *Session) Connect(lifetime time.Duration) *Connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Closed() || s.labs.shown == nil || s.InExam() {
		return nil
	}
	if c := s.connection; c != nil && !c.used && time.Since(c.created) < min(repeatWindow, lifetime) {
		return c
	}
	s.disconnect()
	c := newConnection(s, lifetime)
	c.AfterEnd(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.connection == c {
			s.disconnect()
			s.notifyPages()
		}
	})
	s.connection = c
	s.notifyPages()
	return c
}

// disconnect is called with the lock held.
func (s *Session) disconnect() {
	if s.connection != nil {
		s.connection.end()
		s.connection = nil
	}
}

// Touch records that the learner has done something.
func (s *Session) Touch() { s.touched.Store(new(time.Now())) }

// Touched returns when the learner last did anything in the session.
func (s *Session) Touched() time.Time { return *s.touched.Load() }

// Activity has the facts that decide whether a session may leave memory.
type Activity struct {
	// Watched is true while a page is open. LastWatched is when a page last closed.
	Watched     bool
	LastWatched time.Time
	// Connected is true while a kubeconfig works, and ToolActive is true while a tool is using it.
	Connected, ToolActive bool
	// Unsaved is true if the last save failed, so that only memory holds the latest work.
	Unsaved bool
}

// TryActivity never waits. It reports false if the session is locked, which means that it is at work.
func (s *Session) TryActivity() (Activity, bool) {
	if !s.mu.TryLock() {
		return Activity{}, false
	}
	defer s.mu.Unlock()
	return Activity{
		Watched:     len(s.pages) > 0,
		LastWatched: s.lastWatched,
		Connected:   s.connection != nil,
		ToolActive:  s.connection.inUse(),
		Unsaved:     s.saver.lastFailure() != "",
	}, true
}

// SetIdle says whether the session is about to be closed for being idle.
func (s *Session) SetIdle(idle bool) { s.idle.Store(idle) }

// Asleep reports whether the session was closed for being idle.
// Its pages should wait for the learner before they connect again.
func (s *Session) Asleep() bool { return s.idle.Load() && s.Closed() }

// SetErased says that the session is about to be closed because its learner has erased their progress.
func (s *Session) SetErased() { s.erased.Store(true) }

// Erased reports whether SetErased has been called.
func (s *Session) Erased() bool { return s.erased.Load() }
