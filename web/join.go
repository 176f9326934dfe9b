package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

func (s *Server) routeJoin(r chi.Router) {
	r.Get("/", s.visit(func(v *visit) error {
		// The code in a QR code is only filled in, so this page tells nobody whether it is a real one.
		return v.showAlone(http.StatusOK, views.Join(views.JoinForm{Code: v.field("code"), Seat: v.seat(), Left: v.r.URL.Query().Has("left")}))
	}))
	r.Post("/", s.classVisit(s.joinClass))
}

func (s *Server) routeClass(r chi.Router) {
	r.Get("/", s.inClass(s.serveClassHome))
	r.Get("/live", s.visit(s.followClass))
	r.Post("/leave", s.inClass(func(v *visit, room *classroom) error {
		if err := s.leave(v, room); err != nil {
			return err
		}
		return v.goTo("/")
	}))
}

// guess counts a wrong secret against the visitor's address. Past the limit it refuses a right one too, or that would tell them apart.
func (s *Server) guess(v *visit, right bool, ifWrong string) error {
	if _, tried, _ := s.guesses.Status(v.address()); tried+1 > maxGuesses || !right && s.guesses.OnLimit(v.w, v.r, v.address()) {
		return refusal{http.StatusTooManyRequests, fmt.Sprintf("Your address has made %d wrong tries in a minute, which is the limit. Try again shortly.", maxGuesses)}
	}
	if !right {
		return refusal{http.StatusForbidden, ifWrong}
	}
	return nil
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

func (s *Server) joinClass(v *visit) error {
	form := views.JoinForm{Code: v.field("code"), Name: v.field("nickname")}
	c := s.classes.ByCode(form.Code)
	err := s.guess(v, c != nil, "No class has that code. Check it against the screen.")
	if err == nil {
		err = s.giveToken(v)
	}
	if room, ok := v.venue.(*classroom); err == nil && ok && room.class != c {
		err = s.leave(v, room)
	}
	if err == nil {
		err = s.classes.Join(c, v.learner, form.Name)
	}
	if err != nil {
		form.Problem = err.Error()
		return v.showAlone(statusOf(err), views.Join(form))
	}
	return v.goTo(views.PaceURL(c.State().Pace))
}

func (s *Server) inClass(handle func(*visit, *classroom) error) http.HandlerFunc {
	return s.visit(func(v *visit) error {
		if v.seat() == nil {
			return v.goTo("/join")
		}
		return handle(v, v.venue.(*classroom))
	})
}

func (s *Server) leave(v *visit, room *classroom) error {
	results, err := s.resultsOf(v.course, room.class.State(), v.learner)
	if err != nil {
		return err
	}
	return s.classes.Leave(room.class, v.learner, results)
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
				return update{Fragments: page.changed(views.ClassBar(seat), views.ClassLessons(seat, journey))}
			}
		}, func(message) error { return room.class.Tell(v.learner, class.Note{}) })
	})
}
