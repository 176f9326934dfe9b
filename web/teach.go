package web

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// teacherCookie holds a class's secret, for that class's pages alone. So their addresses can be shown on a projector.
const teacherCookie = "oplab-teach"

// Cookies with this prefix, which a class's id follows, hold the same secrets for /teach. That page lists the classes.
const taughtCookiePrefix = "oplab-taught-"

// lectern is a request from the teacher of a class.
type lectern struct {
	*visit
	class *class.Class
}

func (s *Server) routeTeach(r chi.Router) {
	r.Use(s.noClassesOnKiosk)
	r.Get("/", s.as(atClasses, func(v *visit) error {
		return s.showNewClass(v, http.StatusOK, views.NewClassForm{Lessons: idsOf(v.course.Lessons())})
	}))
	r.Post("/", s.as(atClasses, s.createClass))
	r.Get("/{class}/link/{secret}", s.as(atClasses, func(v *visit) error { return s.admitTeacher(v, v.param("class"), v.param("secret")) }))

	r.Get("/{class}", s.teaching(lectern.serveConsole))
	r.Post("/{class}", s.teaching(lectern.act))
	r.Get("/{class}/live", s.teaching(lectern.followConsole))
	r.Get("/{class}/results.csv", s.teaching(lectern.serveResults))
	r.Get("/{class}/projector", s.teaching(lectern.serveProjector))
	r.Get("/{class}/projector/live", s.teaching(lectern.followProjector))
	r.Get("/{class}/look/{member}", s.teaching(lectern.serveLook))
	r.Get("/{class}/look/{member}/live", s.teaching(lectern.followLook))
}

func atClasses(v *visit) error { return v.goToHolder(classesKey) }

func (s *Server) showNewClass(v *visit, status int, form views.NewClassForm) error {
	form.NeedsKey = s.options.TeacherKey != ""
	return v.showAlone(status, views.NewClass(v.course, form, s.taughtBy(v)))
}

// taughtBy returns the classes whose secrets a browser holds.
func (s *Server) taughtBy(v *visit) (rooms []class.Room) {
	for _, cookie := range v.r.Cookies() {
		id, isTaught := strings.CutPrefix(cookie.Name, taughtCookiePrefix)
		if !isTaught {
			continue
		}
		if c := s.classes.Taught(id, cookie.Value); c != nil {
			rooms = append(rooms, c.Room())
		} else {
			v.setCookie(cookie.Name, "/teach", "", -1)
		}
	}
	return rooms
}

func (s *Server) createClass(v *visit) error {
	key, wanted := strings.TrimSpace(v.field("key")), strings.TrimSpace(s.options.TeacherKey)
	form := views.NewClassForm{Lessons: v.chosenLessons(), Days: v.field("days")}
	days, known := views.Lifetimes[form.Days]
	err := s.guess(v, s.options.TeacherKey == "" || sameSecret(key, wanted),
		"That is not the teacher key. The server prints it when it starts, unless it was given one.")
	if err == nil && !known {
		err = refusal{http.StatusUnprocessableEntity, "Choose how long to keep the class."}
	}
	if err == nil && len(form.Lessons) == 0 {
		err = errNoLessons
	}
	if err == nil {
		var c *class.Class
		if c, key, err = s.classes.Create(form.Lessons, time.Duration(days)*24*time.Hour); err == nil {
			return s.admitTeacher(v, c.ID, key)
		}
	}
	form.Problem = err.Error()
	return s.showNewClass(v, statusOf(err), form)
}

// chosenLessons returns the ids that the form has ticked, in the course's order.
func (v *visit) chosenLessons() []string {
	v.field("lesson")
	return slices.DeleteFunc(append(idsOf(v.course.Lessons()), play.PlaygroundID), func(id string) bool { return !slices.Contains(v.r.Form["lesson"], id) })
}

var errNotTeacher = refusal{http.StatusForbidden, "This page needs the teacher's link of a class that has not ended."}

func (s *Server) admitTeacher(v *visit, id, secret string) error {
	if s.classes.Taught(id, secret) == nil {
		return errNotTeacher
	}
	v.setCookie(teacherCookie, views.ConsoleURL(id), secret, cookieLifetime)
	return v.goTo(views.ConsoleURL(id))
}

func (s *Server) teaching(handle func(lectern) error) http.HandlerFunc {
	return s.as(atClasses, func(v *visit) error {
		c := s.classes.Taught(v.param("class"), v.secret(teacherCookie))
		if c == nil {
			return errNotTeacher
		}
		return handle(lectern{v, c})
	})
}

func (l lectern) room() views.Room { return views.Room{Room: l.class.Room(), Course: l.course} }

// oversee keeps one of the teacher's pages live until the class ends.
func (l lectern) oversee(draw func(*stream, views.Room) update) error {
	return l.stream(func(page *stream) {
		page.ages = true
		defer l.class.Oversee(page.bell)()
		page.run(l.server.closing, func() update {
			if room := l.room(); !room.Ended {
				return draw(page, room)
			}
			return update{Load: "/teach"}
		}, nil)
	})
}

func (l lectern) serveConsole() error {
	l.setCookie(taughtCookiePrefix+l.class.ID, "/teach", l.secret(teacherCookie), cookieLifetime)
	outOfTime := l.class.Room().Where(func(p class.Person) bool {
		return !p.Left && p.Attempt != nil && p.Attempt.Score == nil && !p.Attempt.Working()
	})
	l.server.collectExams(l.visit, l.class, outOfTime)
	link := l.server.origin(l.visit) + views.ConsoleURL(l.class.ID) + "/link/" + l.secret(teacherCookie)
	return l.show(views.Console(l.room(), l.server.reach(l.visit), link))
}

func (l lectern) followConsole() error {
	return l.oversee(func(page *stream, room views.Room) update {
		return update{Fragments: page.changed(room.ConsoleFragments()...)}
	})
}

func (l lectern) member(id string) (class.Person, error) {
	if found := l.class.Room().Where(func(p class.Person) bool { return p.ID == id }); len(found) > 0 {
		return found[0], nil
	}
	return class.Person{}, notFound("%s", class.ErrNoMember)
}

// sessionOf returns what a learner has open now, or nil.
func (l lectern) sessionOf(p class.Person) *live.Session {
	if !p.Present {
		return nil
	}
	return l.server.learners.Find(p.Learner)[p.Lesson]
}
