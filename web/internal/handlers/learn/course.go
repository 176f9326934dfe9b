// Package learn serves the course: its map, each lesson's page and socket, the exam and the review.
package learn

import (
	"net/http"

	"oplab/internal/lesson/play"
	"oplab/sim"
	"oplab/web/internal/request"
	"oplab/web/internal/views"
)

// Map serves the map of the course. A member of a class gets the class's page instead.
func Map(r *request.Request) error {
	if r.Membership() != nil {
		return r.Redirect(views.ClassURL)
	}
	journey, err := r.Journey()
	if err != nil {
		return err
	}
	return r.Show(views.Map(journey))
}

// Glossary serves the glossary.
func Glossary(r *request.Request) error { return r.Show(views.Glossary(r.Course)) }

// CheatSheet serves the cheat sheet.
func CheatSheet(r *request.Request) error { return r.Show(views.CheatSheet(r.Course, sim.Version())) }

// Resume sends the visitor to their step of a lesson.
func Resume(r *request.Request) error {
	lesson, journey, err := lessonAndJourney(r)
	if err != nil {
		return err
	}
	return r.Redirect(views.StepURL(lesson, journey.StepIn(lesson)))
}

// Ending serves the page that follows a lesson's last step.
func Ending(r *request.Request) error {
	lesson, journey, err := lessonAndJourney(r)
	if err != nil {
		return err
	}
	if r.AtKiosk() {
		return r.Redirect(views.KioskURL + "?after=" + lesson.ID)
	}
	return r.Show(views.Ending(journey, lesson))
}

func lessonAndJourney(r *request.Request) (*play.Lesson, views.Journey, error) {
	lesson, err := r.Lesson(r.Param("lesson"))
	if err != nil {
		return nil, views.Journey{}, err
	}
	journey, err := r.Journey()
	return lesson, journey, err
}

// Replay starts a lesson again.
func Replay(r *request.Request) error {
	lesson, err := r.Lesson(r.Param("lesson"))
	if err != nil {
		return err
	}
	first := lesson.Steps[0].ID.Value
	if elsewhere := r.Mode.Redirect(lesson.ID, first); elsewhere != "" {
		return r.Redirect(elsewhere)
	}
	s, _, err := openSession(r, lesson.ID, first)
	if err != nil {
		return err
	}
	if err := s.Do(play.Intent{Do: play.Replay}); err != nil {
		return request.Refuse(http.StatusConflict, err.Error())
	}
	return r.Redirect(views.StepURL(lesson, 0))
}
