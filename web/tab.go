package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/desk"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// tab is one open page of a lesson.
type tab struct {
	*stream
	session *live.Session
	// begun is true if the session was made for this tab.
	begun bool
	// lab is the one that the page was drawn for, or nil. Each task of an exam has its own, and a page of its own.
	lab live.Lab
	// heard counts the page's announcements, and seen is the number of the last action that it was told of.
	heard, seen int
	// origin is the site's, and shared the link that the tab last made.
	origin string
	shared atomic.Pointer[sharedLink]
	// shareProblem is nil unless the last share failed.
	shareProblem atomic.Pointer[string]
}

// serveSocket carries intents up and changed fragments down. The session's step wins over the URL's.
func (s *Server) serveSocket(v *visit) error {
	if err := v.fromOurPage(); err != nil {
		return err
	}
	returning := v.learner != "" && !v.r.URL.Query().Has("first") // A widget has no cluster before its first socket.
	session, begun, err := s.join(v, v.param("lesson"), v.param("step"))
	if isTemporary(err) {
		s.metrics.turnedAway.Inc()
		return v.stream(func(stream *stream) { stream.refuse(err) })
	} else if err != nil {
		return err
	}
	return v.stream(func(stream *stream) {
		notice := session.Notice()
		if notice == "" && begun && returning {
			notice = "The server no longer had your cluster, so this step has started again."
		}
		(&tab{stream: stream, session: session, begun: begun, origin: s.origin(v)}).serve(s.closing, notice)
	})
}

func (t *tab) serve(ctx context.Context, notice string) {
	stop, err := t.session.Watch(t.bell)
	if err != nil {
		t.refuse(err)
		return
	}
	defer stop()
	// What an early intent leads to is announced, even if that comes before the first frame.
	t.session.Show(func(screen play.Screen, _ live.Clock) { t.heard = screen.Announcement.Seq })
	defer t.venue.follow(t)()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if notice != "" {
		t.notify(ctx, notice)
	}
	if t.lab = t.session.Lab(t.task()); t.lab != nil {
		go func() {
			defer cancel()
			t.pushDesk(ctx, t.lab.Desk().Follow())
		}()
	}
	t.turn, t.read = t.session.Turn, t.session.Read
	t.conn.SetReadLimit(maxMessageBytes)
	t.run(ctx, t.draw, t.carryOut)
}

// task returns the task of the exam that the page shows, or "" in a lesson.
func (t *tab) task() string {
	if t.session.InExam() {
		return t.param("step")
	}
	return ""
}

func (t *tab) carryOut(m message) error {
	t.session.Touch()
	switch taken, err := t.venue.take(t, m); {
	case taken:
		return err
	case t.session.InExam() && slices.Contains([]string{live.Pause, live.Step, live.Speed}, m.Do):
		return errors.New("In the exam, the cluster keeps real time.")
	case m.Do == views.Share:
		t.share()
		return nil
	case m.Desk == nil:
		return t.session.Do(m.Intent)
	case t.lab == nil:
		return desk.ErrNoLab
	case len(m.Desk.Text) > maxNoteBytes:
		defer t.session.Measure()
	}
	return t.lab.Desk().Do(*m.Desk)
}

// pushDesk sends the terminals' output apart from the fragments, so that it never waits for the board.
func (t *tab) pushDesk(ctx context.Context, follower *desk.Follower) {
	for {
		next, err := follower.Next(ctx)
		if err != nil || t.send(ctx, update{Desk: &next}) != nil {
			return
		}
		time.Sleep(outputGap)
	}
}

func (t *tab) draw() (next update) {
	if t.session.Erased() {
		return update{Load: "/progress/erased"}
	}
	next.Load, next.Notice = t.venue.prepare(t), t.session.Notice()
	t.session.Show(func(screen play.Screen, clock live.Clock) {
		if screen.Exam != nil && screen.Exam.Over() {
			next.Load = views.ReportURL
		} else if screen.Exam != nil && screen.Step.ID.Value != t.task() {
			next.Load = cmp.Or(next.Load, views.LessonURL(screen.Lesson))
		}
		if next.Asleep = t.session.Asleep(); next.isLast() {
			return
		}
		page := t.page(screen, clock)
		if link := t.shared.Load(); link != nil {
			page.Shared, page.SharedIsOld = link.url, link.edition != t.session.Edition(screen)
		}
		if problem := t.shareProblem.Load(); problem != nil {
			page.ShareProblem = *problem
		}
		if t.session.Closed() {
			next.Load = page.Address()
			return
		}
		if clock.Actions != t.seen {
			next.Seen, t.seen = clock.Actions, clock.Actions
		}
		next.URL, next.Title = views.StepURL(screen.Lesson, screen.Index), page.Title()
		next.Fragments, next.Say, t.heard = t.changed(page.Fragments()...), screen.Announcement.Since(t.heard), screen.Announcement.Seq
	})
	return next
}
