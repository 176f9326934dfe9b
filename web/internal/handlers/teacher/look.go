package teacher

import (
	"oplab/web/internal/notify"
	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

// Look serves the page that shows one learner's board. The board itself comes only over the socket, because the
// learner is told that they are being watched for as long as that socket is open.
func Look(r Request) error {
	p, err := r.member(r.Param("member"))
	if err != nil {
		return err
	}
	return r.Show(views.Look(r.room(), p))
}

// LookSocket follows a learner from lesson to lesson.
func LookSocket(r Request) error {
	who, err := r.member(r.Param("member"))
	if err != nil {
		return err
	}
	if err := r.CheckOrigin(); err != nil {
		return err
	}
	var watch passiveWatch
	defer watch.stop()
	defer r.class.View(who.Learner)()
	return r.keepLive(func(feed *page.Feed, room views.Room) (next protocol.Update) {
		p, err := r.member(who.ID)
		if err != nil {
			return protocol.Update{Load: views.ConsoleURL(room.ID)}
		}
		watch.follow(r.sessionOf(p), feed.Changed)
		withBoard(watch.session, func(board *views.Page) {
			next.Fragments = feed.Diff(room.LookFragments(p, board)...)
		})
		return next
	})
}

// passiveWatch watches a session without keeping its clock running.
type passiveWatch struct {
	session *session.Session
	unwatch func()
}

// follow moves the watch to a session, which may be nil.
func (w *passiveWatch) follow(s *session.Session, changed notify.Notifier) {
	if s == w.session {
		return
	}
	w.stop()
	if s == nil {
		return
	}
	if unwatch, err := s.Watch(changed); err == nil {
		w.session, w.unwatch = s, unwatch
		s.SetPassive(changed, true)
	}
}

func (w *passiveWatch) stop() {
	if w.session != nil {
		w.unwatch()
		w.session = nil
	}
}
