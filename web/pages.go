package web

import (
	"net/http"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

func (s *Server) journey(v *visit) (views.Journey, error) {
	places, err := v.learners.Places(v.learner)
	return views.NewJourney(v.course, places), err
}

// serveFront serves the map, or what stands in its place on a kiosk or in a class.
func (s *Server) serveFront(v *visit) error {
	if v.atKiosk() {
		return s.serveShowcase(v)
	}
	if v.seat() != nil {
		return v.goTo(views.ClassURL)
	}
	journey, err := s.journey(v)
	if err != nil {
		return err
	}
	return v.show(views.Map(journey))
}

func (v *visit) lesson(id string) (*play.Lesson, error) {
	if lesson := v.course.Lesson(id); lesson != nil && v.venue.offers(id) {
		return lesson, nil
	}
	return nil, notFound("There is no lesson called %.60q.", id)
}

// ofLesson shows a page about the lesson in the URL, and how far the visitor is in it.
func (s *Server) ofLesson(show func(*visit, views.Journey, *play.Lesson) error) http.HandlerFunc {
	return s.visit(func(v *visit) error {
		lesson, err := v.lesson(v.param("lesson"))
		if err != nil {
			return err
		}
		journey, err := s.journey(v)
		if err != nil {
			return err
		}
		return show(v, journey, lesson)
	})
}

func resumeLesson(v *visit, journey views.Journey, lesson *play.Lesson) error {
	return v.goTo(views.StepURL(lesson, journey.StepIn(lesson)))
}

func serveEnding(v *visit, journey views.Journey, lesson *play.Lesson) error {
	if v.atKiosk() {
		return v.goTo(views.KioskURL + "?after=" + lesson.ID)
	}
	return v.show(views.Ending(journey, lesson))
}

func (s *Server) replayLesson(v *visit) error {
	lesson, err := v.lesson(v.param("lesson"))
	if err != nil {
		return err
	}
	first := lesson.Steps[0].ID.Value
	if elsewhere := v.venue.detour(lesson.ID, first); elsewhere != "" {
		return v.goTo(elsewhere)
	}
	session, _, err := s.join(v, lesson.ID, first)
	if err != nil {
		return err
	}
	if err := session.Do(play.Intent{Do: play.Replay}); err != nil {
		return refusal{http.StatusConflict, err.Error()}
	}
	return v.goTo(views.StepURL(lesson, 0))
}

func serveGlossary(v *visit) error   { return v.show(views.Glossary(v.course)) }
func serveCheatSheet(v *visit) error { return v.show(views.CheatSheet(v.course)) }

// join returns the visitor's session of a lesson. If there is none, in memory or saved, it begins one at a step.
func (s *Server) join(v *visit, lessonID, stepID string) (session *live.Session, begun bool, err error) {
	if lessonID == play.ExamID && v.learners == s.learners {
		session, err = s.sitting(v)
		return session, false, err
	}
	lesson, err := v.lesson(lessonID)
	if err != nil {
		return nil, false, err
	}
	if err := s.enrol(v); err != nil {
		return nil, false, err
	}
	session, err = v.learners.Session(v.visitor(), lesson, func() (play.Run, error) {
		begun = true
		return v.venue.begin(lesson, max(0, lesson.StepIndex(stepID))) // A page may outlive its step.
	})
	return session, begun, err
}

func (s *Server) serveStep(v *visit) error { return s.showStep(v, v.param("lesson"), v.param("step")) }

// servePlayground serves the playground as the one step of a lesson, which is what it is inside.
func (s *Server) servePlayground(v *visit) error {
	return s.showStep(v, play.PlaygroundID, v.course.Playground.Steps[0].ID.Value)
}

// showStep shows the visitor's own cluster if they are on this step already, and otherwise its known start.
func (s *Server) showStep(v *visit, lessonID, stepID string) error {
	if strings.Contains(v.r.Header.Get("Sec-Purpose"), "prefetch") {
		// A browser that is only guessing must not move the learner. It will ask again.
		v.w.WriteHeader(http.StatusServiceUnavailable)
		return nil
	}
	if lesson := v.course.Lesson(lessonID); lesson != nil && lessonID != play.ExamID && lesson.StepIndex(stepID) < 0 {
		return notFound("%s has no step called %.60q.", lesson.Title, stepID)
	}
	if elsewhere := v.venue.detour(lessonID, stepID); elsewhere != "" {
		return v.goTo(elsewhere)
	}
	session, _, err := s.join(v, lessonID, stepID)
	if err != nil {
		return err
	}
	var current string
	session.Show(func(screen play.Screen, _ live.Clock) { current = screen.Step.ID.Value })
	if stepID != current {
		if err := session.Do(play.Intent{Do: play.Open, Item: stepID}); err != nil {
			return refusal{http.StatusConflict, err.Error()}
		}
	}
	if session.Desk() != nil {
		v.w.Header().Set("Content-Security-Policy", contentPolicy+labStyles)
	}
	var page []byte
	session.Show(func(screen play.Screen, clock live.Clock) {
		page = v.render(views.Lesson(v.page(screen, clock), v.course))
	})
	send(v.w, http.StatusOK, page)
	return nil
}

func (v *visit) page(screen play.Screen, clock live.Clock) views.Page {
	page := views.NewPage(screen, clock)
	v.venue.dress(&page)
	return page
}
