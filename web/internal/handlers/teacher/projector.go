package teacher

import (
	"log/slog"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
	"oplab/web/internal/notify"
	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

// Projector serves the page that the whole class sees.
func Projector(r Request) error {
	port := 8080
	if listen := r.App.Site.Listen; listen != nil {
		port = listen.Port
	}
	return r.Show(views.Projector(r.room(), r.App.Site.Reachable(r.R), port))
}

// ProjectorSocket keeps the projector live. Once a vote has closed, it runs the prediction on a cluster of its own.
func ProjectorSocket(r Request) error {
	var demo demonstration
	defer demo.stop()
	return r.keepLive(func(feed *page.Feed, room views.Room) (next protocol.Update) {
		demo.follow(r.Course, room.Pace, feed.Changed)
		withBoard(demo.session, func(board *views.Page) {
			next.Fragments = feed.Diff(room.ProjectorFragments(board)...)
		})
		return next
	})
}

// withBoard calls draw with what a session shows, or with nil if there is no session.
func withBoard(s *session.Session, draw func(*views.Page)) {
	if s == nil {
		draw(nil)
		return
	}
	s.Show(func(screen play.Screen, state controls.State) { draw(new(views.NewPage(screen, state))) })
}

// demonstration is the projector's own run of a prediction.
type demonstration struct {
	// session is nil while no answer is being revealed.
	session *session.Session
	// serial is that of the latest pace for which a prediction was run.
	serial int
}

func (d *demonstration) follow(course *play.Course, pace classroom.Pace, changed notify.Notifier) {
	if pace.Mode != classroom.Revealing {
		d.stop()
		return
	}
	if pace.Serial == d.serial {
		return
	}
	d.stop()
	d.serial = pace.Serial
	if err := d.start(course, pace, changed); err != nil {
		slog.Error("the projector could not run a prediction", "error", err)
	}
}

// start chooses the right option, so that the step's feedback explains the answer. It does nothing if the course no
// longer has the prediction.
func (d *demonstration) start(course *play.Course, pace classroom.Pace, changed notify.Notifier) error {
	step := views.HeldStep(course, pace)
	if step == nil || step.Predict == nil {
		return nil
	}
	lesson := course.Lesson(pace.Lesson)
	run, err := lesson.Begin(lesson.StepIndex(pace.Step))
	if err != nil {
		return err
	}
	d.session = session.New(run, session.Config{Lesson: lesson})
	if _, err := d.session.Watch(changed); err != nil { // Closing the session ends the watch.
		return err
	}
	right := step.Predict.Right().ID.Value
	if err := d.session.Do(play.Intent{Do: play.Choose, Step: pace.Step, Item: right}); err != nil {
		return err
	}
	return d.session.Do(play.Intent{Do: play.Commit, Step: pace.Step})
}

func (d *demonstration) stop() {
	if d.session != nil {
		d.session.Discard()
		d.session = nil
	}
}
