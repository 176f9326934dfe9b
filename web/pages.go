package web

import (
	"bytes"
	"log/slog"
	"maps"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"oplab/internal/play"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

func (s *Server) serveMap(w http.ResponseWriter, r *http.Request) {
	sessions, last := s.learners.Find(token(r))
	places := map[string]views.Place{}
	for lesson, session := range sessions {
		places[lesson] = placeIn(session)
	}
	send(w, http.StatusOK, render(r, views.Map(views.NewJourney(&s.course, places, last))))
}

func placeIn(session *live.Session) (place views.Place) {
	session.Show(func(screen play.Screen, _ live.Clock) {
		place = views.Place{Begun: true, Step: screen.Index, Finished: maps.Clone(screen.Finished)}
	})
	return place
}

// resumeLesson sends a visitor to the step that they were on, or to the first.
func (s *Server) resumeLesson(w http.ResponseWriter, r *http.Request) {
	lesson := s.findLesson(w, r)
	if lesson == nil {
		return
	}
	step := 0
	if sessions, _ := s.learners.Find(token(r)); sessions[lesson.ID] != nil {
		step = placeIn(sessions[lesson.ID]).Step
	}
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, views.StepURL(lesson, step), http.StatusFound)
}

// serveStep shows the visitor's own cluster if they are on this step already, and otherwise its known start.
func (s *Server) serveStep(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.Header.Get("Sec-Purpose"), "prefetch") {
		// A browser that is only guessing must not move the learner. It will ask again.
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	session, _ := s.join(w, r)
	if session == nil {
		return
	}
	var current string
	session.Show(func(screen play.Screen, _ live.Clock) { current = screen.Step.ID.Value })
	if wanted := chi.URLParam(r, "step"); wanted != current {
		if err := session.Do(play.Intent{Do: play.Open, Item: wanted}); err != nil {
			problem(w, r, http.StatusInternalServerError, err.Error())
			return
		}
	}
	if session.Desk() != nil {
		w.Header().Set("Content-Security-Policy", labPolicy)
	}
	var page []byte
	session.Show(func(screen play.Screen, clock live.Clock) {
		page = render(r, views.Lesson(views.NewPage(screen, clock), s.course.Glossary))
	})
	send(w, http.StatusOK, page)
}

// servePlayground serves the playground as the one step of a lesson, which is what it is inside.
func (s *Server) servePlayground(w http.ResponseWriter, r *http.Request) {
	params := &chi.RouteContext(r.Context()).URLParams
	params.Add("lesson", play.PlaygroundID)
	params.Add("step", s.course.Playground.Steps[0].ID.Value)
	s.serveStep(w, r)
}

func problem(w http.ResponseWriter, r *http.Request, status int, message string) {
	send(w, status, render(r, views.Problem(status, message)))
}

func render(r *http.Request, component templ.Component) []byte {
	var html bytes.Buffer
	if err := component.Render(r.Context(), &html); err != nil && r.Context().Err() == nil {
		slog.Error("a page could not be drawn", "path", r.URL.Path, "error", err)
	}
	return html.Bytes()
}

func send(w http.ResponseWriter, status int, html []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(html) // A visitor who has left needs no answer.
}
