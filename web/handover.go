package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"oplab/internal/play"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// A handover copies a guest's work to a learner: from a widget to a full tab, or from a kiosk to a phone.

func (s *Server) routeHandover(r chi.Router) {
	r.Get("/", s.as(s.byCookie, s.handOver))
	r.Post("/", s.as(s.byCookie, s.handOver))
}

// handOver asks first if that would replace something of the learner's. A guest who has gone leaves just the step to open.
func (s *Server) handOver(v *visit) error {
	lesson := v.course.Lesson(onSite(v.param("lesson")))
	if lesson == nil || !v.venue.offers(lesson.ID) {
		return notFound("There is no lesson called %.60q.", v.param("lesson"))
	}
	if s.options.Kiosk != nil {
		v.setCookie(ownDeviceCookie, "/", "yes", cookieLifetime)
	}
	sessions := s.guests.Find(v.param("guest"))
	if delete(sessions, play.ShowcaseID); len(sessions) == 0 {
		return v.goTo(views.StepURL(lesson, max(0, lesson.StepIndex(v.param("step")))))
	}
	if err := s.enrol(v); err != nil {
		return err
	}
	if v.r.Method != http.MethodPost {
		begun, err := s.begunOf(v, sessions)
		if err != nil {
			return err
		}
		if len(begun) > 0 {
			return v.show(views.Handover(begun, views.LessonURL(lesson)))
		}
	}
	for id, session := range sessions {
		if err := s.learners.Adopt(v.learner, onSite(id), session); err != nil {
			return err
		}
	}
	step := v.param("step")
	if session := sessions[v.param("lesson")]; session != nil {
		session.Show(func(screen play.Screen, _ live.Clock) { step = screen.Step.ID.Value })
	}
	return v.goTo(views.StepURL(lesson, max(0, lesson.StepIndex(step))))
}

// begunOf returns the titles of a guest's lessons that the learner has begun too.
func (s *Server) begunOf(v *visit, sessions map[string]*live.Session) (titles []string, err error) {
	places, err := s.learners.Places(v.learner)
	for _, lesson := range append(v.course.Lessons(), v.course.Sandbox) {
		if _, begun := places[onSite(lesson.ID)]; begun && sessions[lesson.ID] != nil {
			titles = append(titles, lesson.Title)
		}
	}
	return titles, err
}

func onSite(lessonID string) string {
	if lessonID == play.SandboxID {
		return play.PlaygroundID
	}
	return lessonID
}
