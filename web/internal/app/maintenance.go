package app

import (
	"log/slog"
	"time"

	"oplab/web/internal/periodic"
)

const (
	// guestIdle is how long a widget's or a kiosk's cluster is kept after its page has closed.
	guestIdle = 10 * time.Minute
	// sweepsPerIdle is how many times the server looks for idle learners, in the time that makes a learner idle.
	sweepsPerIdle = 10
)

func (a *App) startMaintenance() {
	a.every(time.Minute, a.Classes.Expire)
	a.every(a.Idle/sweepsPerIdle, func() { a.DropIdle(a.Idle) })
	a.every(time.Minute, a.maintainStore)
	a.every(time.Hour, a.eraseExpired)
	a.background.Go(a.eraseExpired)
}

func (a *App) every(period time.Duration, do func()) {
	a.background.Go(func() { periodic.Every(a.Running, period, do) })
}

// DropIdle drops the sessions in which nothing has been done for a time. It leaves alone an open page that could not
// wake as it was: a guest's page is not saved, and a page in a class must follow its teacher.
func (a *App) DropIdle(after time.Duration) {
	a.Learners.DropIdle(after, func(learner string) bool { return a.Classes.Of(learner) == nil })
	a.Guests.DropIdle(min(after, guestIdle), func(string) bool { return false })
}

func (a *App) maintainStore() {
	if err := a.Store.Maintain(); err != nil {
		slog.Error("the database could not be maintained", "error", err)
		return
	}
	if used, budget := a.Store.Size(), a.Store.Budget(); used > budget/10*6 {
		slog.Warn("the database is filling up, so large saves are refused; raise --max-data-mb",
			"used", used, "budget", budget)
	}
}

func (a *App) eraseExpired() {
	// Classes expire at the replica that holds them, so some replica must hold them.
	if a.Replica != nil {
		if hold, _ := a.Replica.Claim(a.Running, ClassesKey); hold != nil { // A database failure is logged below.
			hold.Done()
		}
	}
	erased, err := a.Store.Expire(time.Now().Add(-a.Keep))
	if err != nil {
		slog.Error("old progress could not be erased", "error", err)
	} else if erased > 0 {
		slog.Info("old progress was erased", "learners", erased)
	}
}

// WarmUp builds each step's starting cluster in the background, so that no visitor has to wait for it.
// It gives up if the course is replaced.
func (a *App) WarmUp() {
	course := a.Course()
	wanted := func() bool { return a.Running.Err() == nil && a.Course() == course }
	a.background.Go(func() {
		began := time.Now()
		for _, lesson := range course.Lessons() {
			for step := 0; step < len(lesson.Steps) && wanted(); step++ {
				run, err := lesson.Begin(step)
				if err != nil {
					slog.Error("a step could not be prepared", "error", err)
					break
				}
				run.Close()
			}
		}
		if wanted() {
			slog.Info("every step is ready", "took", time.Since(began).Round(time.Millisecond))
		}
	})
}
