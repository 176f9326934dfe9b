package web

import (
	"log/slog"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// The teacher's two pages that show a cluster: the projector, which has one of its own, and a look at a learner's.

func (l lectern) serveProjector() error {
	port := 8080
	if addr := l.server.options.Addr; addr != nil {
		port = addr.Port
	}
	return l.show(views.Projector(l.room(), l.server.reach(l.visit), port))
}

// followProjector runs the prediction on a cluster of the page's own, once the vote has closed.
func (l lectern) followProjector() error {
	var session *live.Session
	var serial int
	end := func() {
		if session != nil {
			_ = session.Close() // It is never saved, so nothing can fail.
			session = nil
		}
	}
	defer end()
	return l.oversee(func(page *stream, room views.Room) (next update) {
		if room.Pace.Mode != class.Revealing || room.Pace.Serial != serial {
			end()
		}
		if room.Pace.Mode == class.Revealing && room.Pace.Serial != serial {
			var err error
			if session, err = runPrediction(l.course, room.Pace, page.bell); err != nil {
				slog.Error("the projector could not run a prediction", "error", err)
			}
			serial = room.Pace.Serial
		}
		if session == nil {
			return update{Fragments: page.changed(room.ProjectorFragments(nil)...)}
		}
		session.Show(func(screen play.Screen, clock live.Clock) {
			next.Fragments = page.changed(room.ProjectorFragments(new(views.NewPage(screen, clock)))...)
		})
		return next
	})
}

// runPrediction chooses the right option, so that the coach's words are the explanation. It returns nil if the step has gone.
func runPrediction(course *play.Course, pace class.Pace, bell live.Bell) (*live.Session, error) {
	step, lesson := views.HeldStep(course, pace), course.Lesson(pace.Lesson)
	if step == nil || step.Predict == nil {
		return nil, nil
	}
	run, err := lesson.Begin(lesson.StepIndex(pace.Step))
	if err != nil {
		return nil, err
	}
	session := live.NewSession(run)
	_, err = session.Watch(bell) // Closing the session ends the watch.
	for _, do := range []string{play.Choose, play.Commit} {
		if err == nil {
			err = session.Do(play.Intent{Do: do, Step: pace.Step, Item: step.Predict.Right().ID.Value})
		}
	}
	return session, err
}

// serveLook has no board in it. That comes over the socket, for which time the learner is told.
func (l lectern) serveLook() error {
	p, err := l.member(l.param("member"))
	if err != nil {
		return err
	}
	return l.show(views.Look(l.room(), p))
}

func (l lectern) followLook() error {
	who, err := l.member(l.param("member"))
	if err == nil {
		err = l.fromOurPage()
	}
	if err != nil {
		return err
	}
	var watched *live.Session
	stop := func() {}
	defer func() { stop() }()
	defer l.class.Look(who.Learner)()
	return l.oversee(func(page *stream, room views.Room) (next update) {
		p, err := l.member(who.ID)
		if err != nil {
			return update{Load: views.ConsoleURL(room.ID)}
		}
		if session := l.sessionOf(p); session != watched {
			stop()
			watched, stop = nil, func() {}
			if session != nil {
				if leave, err := session.Watch(page.bell); err == nil {
					watched, stop = session, leave
					session.Rest(page.bell, true)
				}
			}
		}
		if watched == nil {
			return update{Fragments: page.changed(room.LookFragments(p, nil)...)}
		}
		watched.Show(func(screen play.Screen, clock live.Clock) {
			next.Fragments = page.changed(room.LookFragments(p, new(views.NewPage(screen, clock)))...)
		})
		return next
	})
}
