package web

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

func (s *Server) routeJoin(r chi.Router) {
	r.Use(s.noClassesOnKiosk)
	r.Get("/", s.visit(s.serveJoin))
	r.Post("/", s.classVisit(s.joinClass))
}

func (s *Server) routeClass(r chi.Router) {
	r.Use(s.noClassesOnKiosk)
	r.Get("/", s.inClass(s.serveClassHome))
	r.Get("/live", s.visit(s.followClass))
	r.Post("/leave", s.visit(s.leaveClass))
}

// noClassesOnKiosk refuses every browser on a kiosk's server. That server has no teacher key, so anyone could create a class.
func (s *Server) noClassesOnKiosk(next http.Handler) http.Handler {
	refuse := s.as(anyone, func(*visit) error {
		return refusal{http.StatusForbidden, "This server runs a kiosk, so it holds no classes."}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.options.Kiosk != nil {
			refuse(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// statusOf is for an error of package class, which is the visitor's to mend unless it is the database's.
func statusOf(err error) int {
	if refused, is := errors.AsType[refusal](err); is {
		return refused.status
	}
	if _, is := errors.AsType[live.StorageError](err); is {
		return http.StatusServiceUnavailable
	}
	return http.StatusUnprocessableEntity
}

func (v *visit) joinForm() views.JoinForm {
	return views.JoinForm{Code: v.field("code"), Invitation: v.field("invitation"), Seat: v.seat()}
}

// serveJoin only fills in the code of a link, so it tells nobody whether that code is real.
// It gives the browser its token now, so that a form which is sent twice makes one member.
func (s *Server) serveJoin(v *visit) error {
	if err := s.giveToken(v); err != nil {
		return err
	}
	form := v.joinForm()
	form.Left = v.r.URL.Query().Has("left")
	return v.showAlone(http.StatusOK, views.Join(form))
}

func (s *Server) joinClass(v *visit) error {
	form := v.joinForm()
	form.Name = v.field("nickname")
	c, err := s.classToJoin(v, form)
	if err == nil {
		err = s.enterClass(v, c, form.Name)
	}
	if err != nil {
		form.Problem = err.Error()
		return v.showAlone(statusOf(err), views.Join(form))
	}
	return v.goTo(views.PaceURL(c.State().Pace))
}

// enterClass moves a learner from the class that they are in, if any. If it fails, they stay there.
func (s *Server) enterClass(v *visit, c *class.Class, nickname string) error {
	if err := s.giveToken(v); err != nil {
		return err
	}
	var results map[string]class.Result
	if old := s.classes.Of(v.learner); old != nil && old != c {
		working, err := s.stillWorking(v, old, v.learner)
		if err != nil {
			return err
		}
		if working {
			return refusal{http.StatusConflict, "You are taking your class's exam. Hand it in before you join another class."}
		}
		if results, err = s.resultsOf(v.course, old.State(), v.learner); err != nil {
			return err
		}
	}
	if err := s.classes.Join(c, v.learner, nickname, results); err != nil {
		return err
	}
	s.tellReplicas(c)
	return nil
}

// tellReplicas waits until a class is saved, because the other replicas ask the database who is in a class.
func (s *Server) tellReplicas(c *class.Class) {
	if s.replica != nil {
		_ = c.Save() // The class tries again, and its pages say that it is not saved.
	}
}

// leaveClass hands in the class's exam as it stands, if the learner is taking it.
func (s *Server) leaveClass(v *visit) error {
	c := s.classes.Of(v.learner)
	if c == nil {
		return v.goTo("/")
	}
	if err := s.collectOwnExam(v, c, v.learner, true); err != nil {
		return err
	}
	results, err := s.resultsOf(v.course, c.State(), v.learner)
	if err != nil {
		return err
	}
	if err := s.classes.Leave(c, v.learner, results); err != nil {
		return refusal{statusOf(err), err.Error()}
	}
	s.tellReplicas(c)
	return v.goTo("/")
}

func (s *Server) inClass(handle func(*visit, *classroom) error) http.HandlerFunc {
	return s.visit(func(v *visit) error {
		if v.seat() == nil {
			return v.goTo("/join")
		}
		return handle(v, v.venue.(*classroom))
	})
}

func (s *Server) serveClassHome(v *visit, room *classroom) error {
	journey, err := s.journey(v)
	if seat := room.seat(); err == nil && seat != nil {
		return v.show(views.ClassHome(seat, journey))
	} else if err == nil {
		return v.goTo("/join")
	}
	return err
}

// followClass is the socket of a learner's pages that have no cluster. They follow when the room is next sent somewhere.
func (s *Server) followClass(v *visit) error {
	journey, err := s.journey(v)
	if err != nil {
		return err
	}
	drawnAt, _ := strconv.Atoi(v.r.URL.Query().Get("pace")) // A page that cannot say is out of date.
	return v.stream(func(page *stream) {
		room, ok := v.venue.(*classroom)
		if !ok {
			_ = page.send(s.closing, update{Load: views.LeftURL}) // The page is left either way.
			return
		}
		defer room.class.Attend(v.learner, page.bell)()
		room.class.Report(v.learner, class.Position{})
		page.run(s.closing, func() update {
			switch seat := room.seat(); {
			case seat == nil:
				return update{Load: views.LeftURL}
			case seat.Pace.Serial != drawnAt && seat.Pace.Mode != class.Roaming:
				return update{Load: views.PaceURL(seat.Pace)}
			default:
				changed := page.changed(views.ClassBar(seat), views.ClassLessons(seat, journey), views.LeaveClass(seat))
				return update{Fragments: changed}
			}
		}, func(message) error { return room.class.Tell(v.learner, class.Note{}) })
	})
}
