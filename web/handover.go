package web

import (
	"fmt"
	"net/http"
	"regexp"

	"github.com/go-chi/chi/v5"

	"oplab/internal/play"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

// A handover copies a guest's work to a learner: from a widget to a full tab, or from a kiosk to a phone.

var guestPattern = regexp.MustCompile(fmt.Sprintf(`^[0-9a-f]{%d}$`, guestIDLength))

func (s *Server) routeHandover(r chi.Router) {
	// The guest's work is only in memory, so the learner comes to it.
	withGuest := func(v *visit) error {
		if guest := v.param("guest"); guestPattern.MatchString(guest) {
			if err := v.goToHolder(guestKey + guest); err != nil {
				return err
			}
		}
		return v.bring(v.learner)
	}
	serve := s.as(func(v *visit) error { return s.byCookie(v, withGuest) }, s.handOver)
	r.Get("/", serve)
	r.Post("/", serve)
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
