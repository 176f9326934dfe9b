package web

import (
	"log/slog"
	"time"

	"oplab/web/internal/chore"
)

const (
	// sweepsPerIdle is how often, in the time that makes a learner idle, the server looks for those who are.
	sweepsPerIdle = 10

	maintainEvery, expireEvery = time.Minute, time.Hour
)

func (s *Server) startChores() {
	s.every(time.Minute, s.classes.Expire)
	s.every(s.options.Idle/sweepsPerIdle, s.sweep)
	s.every(maintainEvery, s.maintain)
	s.every(expireEvery, s.expire)
	s.chores.Go(s.expire)
}

func (s *Server) every(period time.Duration, do func()) {
	s.chores.Go(func() { chore.Every(s.closing, period, do) })
}

func (s *Server) sweep() { s.dropIdle(s.options.Idle) }

// dropIdle leaves alone an open page that could not be woken as it was: a guest's is not saved, and one in a class follows its teacher.
func (s *Server) dropIdle(after time.Duration) {
	s.learners.DropIdle(after, func(learner string) bool { return s.classes.Of(learner) == nil })
	s.guests.DropIdle(min(after, guestIdle), func(string) bool { return false })
}

func (s *Server) maintain() {
	if err := s.store.Maintain(); err != nil {
		slog.Error("the database could not be maintained", "error", err)
	} else if used, budget := s.store.Size(), s.store.Budget(); used > budget/10*6 {
		slog.Warn("the database is filling up, so large saves are refused; raise --max-data-mb", "used", used, "budget", budget)
	}
}

func (s *Server) expire() {
	// Classes expire at the replica that has them, so one must.
	if s.replica != nil {
		if hold, _ := s.replica.Claim(s.closing, classesKey); hold != nil { // A failure of the database is logged below.
			hold.Done()
		}
	}
	if erased, err := s.store.Expire(time.Now().Add(-s.options.Keep)); err != nil {
		slog.Error("old progress could not be erased", "error", err)
	} else if erased > 0 {
		slog.Info("old progress was erased", "learners", erased)
	}
}
