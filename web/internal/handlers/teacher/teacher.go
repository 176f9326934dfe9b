// Package teacher serves a teacher's pages: creating a class, its console and projector, a look at one learner's
// board, and the results.
package teacher

import (
	"net/http"
	"time"

	"oplab/web/internal/class"
	"oplab/web/internal/classroom"
	"oplab/web/internal/handlers/marks"
	"oplab/web/internal/page"
	"oplab/web/internal/protocol"
	"oplab/web/internal/request"
	"oplab/web/internal/session"
	"oplab/web/internal/socket"
	"oplab/web/internal/views"
)

const (
	// classCookie holds a class's secret, for that class's pages alone. Their addresses therefore hold no secret,
	// and can be shown on a projector.
	classCookie = "oplab-teach"
	// listCookiePrefix is followed by a class's id. Such a cookie holds the same secret for the list at /teach.
	listCookiePrefix = "oplab-taught-"

	// refreshEvery is how often a teacher's page is drawn when nothing has changed, because it shows ages.
	refreshEvery = 45 * time.Second
)

var errNotTeacher = request.Refuse(http.StatusForbidden,
	"This page needs the teacher's link of a class that has not ended.")

// Request is a request from the teacher of a class.
type Request struct {
	*request.Request
	class *class.Class
}

// OfClass returns a handler that calls handle only for the teacher of the class in the address.
func OfClass(handle func(Request) error) request.Func {
	return func(r *request.Request) error {
		c := r.App.Classes.Taught(r.Param("class"), r.Secret(classCookie))
		if c == nil {
			return errNotTeacher
		}
		return handle(Request{r, c})
	}
}

func (r Request) room() views.Room { return views.Room{Room: r.class.Room(), Course: r.Course} }

// member finds a person by the id that stands for them in the teacher's pages.
func (r Request) member(id string) (classroom.Person, error) {
	if found := r.class.Room().Where(func(p classroom.Person) bool { return p.ID == id }); len(found) > 0 {
		return found[0], nil
	}
	return classroom.Person{}, request.NotFound("%s", class.ErrNoMember)
}

// sessionOf returns the session that a member has open now, or nil.
func (r Request) sessionOf(p classroom.Person) *session.Session {
	if !p.Present {
		return nil
	}
	return r.App.Learners.Find(p.Learner)[p.Lesson]
}

// collectMarks brings the class up to date with the exams of everyone in a room who may still have a score to give.
func (r Request) collectMarks(room classroom.Room) {
	marks.Collect(r.Request, r.class, marks.Awaited(room))
}

// keepLive responds with a socket that draws one of the teacher's pages until the class ends.
func (r Request) keepLive(draw func(*page.Feed, views.Room) protocol.Update) error {
	feed := page.NewFeed(r.Rewrite)
	feed.RefreshEvery = refreshEvery
	drawRoom := func() protocol.Update {
		room := r.room()
		if room.Ended {
			return protocol.Update{Load: "/teach"}
		}
		return draw(feed, room)
	}
	return r.ServeSocket(func(conn *socket.Socket) {
		defer r.class.Watch(feed.Changed)()
		conn.Serve(r.App.Running, socket.FeedPage{Feed: feed, Draw: drawRoom})
	})
}

// Console serves the page from which the teacher runs the class.
func Console(r Request) error {
	secret := r.Secret(classCookie)
	r.SetCookie(listCookiePrefix+r.class.ID, "/teach", secret, request.CookieLifetime)
	outOfTime := r.class.Room().Where(func(p classroom.Person) bool {
		return !p.Left && p.Attempt != nil && p.Attempt.Score == nil && !p.Attempt.Working()
	})
	marks.Collect(r.Request, r.class, outOfTime)
	link := r.Origin() + views.ConsoleURL(r.class.ID) + "/link/" + secret
	return r.Show(views.Console(r.room(), r.App.Site.Reachable(r.R), link))
}

// ConsoleSocket keeps the console live.
func ConsoleSocket(r Request) error {
	return r.keepLive(func(feed *page.Feed, room views.Room) protocol.Update {
		return protocol.Update{Fragments: feed.Diff(room.ConsoleFragments()...)}
	})
}
