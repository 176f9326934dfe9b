package student

import (
	"strconv"

	"oplab/web/internal/classroom"
	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
	"oplab/web/internal/request"
	"oplab/web/internal/socket"
	"oplab/web/internal/views"
)

// Home serves the class's page, which takes the place of the map.
func Home(r *request.Request) error {
	member := r.Membership()
	if member == nil {
		return r.Redirect("/join")
	}
	journey, err := r.Journey()
	if err != nil {
		return err
	}
	return r.Show(views.ClassHome(member, journey))
}

// Socket keeps live a member's page that has no cluster. The page follows when the class is next sent somewhere.
func Socket(r *request.Request) error {
	journey, err := r.Journey()
	if err != nil {
		return err
	}
	drawnAt, _ := strconv.Atoi(r.R.URL.Query().Get("pace")) // A page that cannot say is out of date.
	feed := page.NewFeed(r.Rewrite)
	draw := func() protocol.Update {
		member := r.Membership()
		switch {
		case member == nil:
			return protocol.Update{Load: views.LeftURL}
		case member.Pace.Serial != drawnAt && member.Pace.Mode != classroom.SelfPaced:
			return protocol.Update{Load: views.PaceURL(member.Pace)}
		}
		changed := feed.Diff(views.ClassBar(member), views.ClassLessons(member, journey), views.LeaveClass(member))
		return protocol.Update{Fragments: changed}
	}
	// The only message that such a page sends is to dismiss the teacher's note.
	dismiss := func(protocol.Message) error { return r.Class.SetNote(r.Learner, classroom.Note{}) }

	return r.ServeSocket(func(conn *socket.Socket) {
		if r.Class == nil {
			_ = conn.Send(r.App.Running, draw()) // The page is left either way.
			return
		}
		defer r.Class.Attend(r.Learner, feed.Changed)()
		r.Class.SetPosition(r.Learner, classroom.Position{})
		conn.Serve(r.App.Running, socket.FeedPage{Feed: feed, Draw: draw, OnMessage: dismiss})
	})
}
