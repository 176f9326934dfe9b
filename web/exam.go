package web

import (
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"oplab/internal/lesson/play"
	"oplab/web/internal/class"
	"oplab/web/internal/live"
	"oplab/web/internal/views"
)

var errNoSitting = refusal{http.StatusNotFound, "You have not started the exam."}

func (s *Server) routeExam(r chi.Router) {
	r.Get("/", s.inExam(func(v *visit, at seat) error { return v.show(views.ExamFront(v.course, at.state, at.set != nil)) }))
	r.Post("/", s.inExam(s.startExam))
	r.Get("/report", s.inExam(serveReport))
	r.Get("/resume", s.inExam(resumeExam))
	r.Get("/{task}", s.inExam(s.serveTask))
}

// seat is a visitor's sitting as it stands. It is all zero if they have none.
type seat struct {
	session *live.Session
	state   *play.ExamState
	paper   play.Lesson
	task    int
	// set is the pace of a class whose teacher has set the exam, or nil.
	set *class.Pace
}

func seatIn(session *live.Session) (at seat) {
	session.Show(func(screen play.Screen, _ live.Clock) {
		at = seat{session: session, state: new(*screen.Exam), paper: *screen.Lesson, task: screen.Index}
	})
	return at
}

func (at seat) running() bool { return at.state != nil && !at.state.Over() }

// sitting returns a learner's exam. It never begins one.
func (s *Server) sitting(v *visit) (*live.Session, error) {
	if v.course.Exam == nil || v.learner == "" {
		return nil, errNoSitting
	}
	return s.learners.Session(v.visitor(), v.course.Exam.Lesson, func() (play.Run, error) { return nil, errNoSitting })
}

func (s *Server) inExam(handle func(*visit, seat) error) http.HandlerFunc {
	return s.visit(func(v *visit) error {
		if v.course.Exam == nil {
			return notFound("This course has no exam.")
		}
		session, err := s.sitting(v)
		var at seat
		if err == nil {
			at = seatIn(session)
		} else if !errors.Is(err, errNoSitting) {
			return err
		}
		if room, ok := v.venue.(*classroom); ok {
			if elsewhere := room.setExam(&at); elsewhere != "" {
				return v.goTo(elsewhere)
			}
		}
		return handle(v, at)
	})
}

// startExam never replaces a sitting that is under way, so a second press or a second tab loses nothing.
func (s *Server) startExam(v *visit, at seat) error {
	if at.running() || at.set != nil && at.state != nil {
		return resumeExam(v, at)
	}
	if err := s.enrol(v); err != nil {
		return err
	}
	seed, limit := s.examSeed(), play.ExamTime
	if at.set != nil {
		seed = at.set.Seed
	} else if v.field("clock") == "" {
		limit = 0
	}
	run, err := v.course.Exam.Start(seed, limit)
	switch {
	case err != nil:
	case at.session == nil:
		_, err = s.learners.Session(v.visitor(), v.course.Exam.Lesson, func() (play.Run, error) { return run, nil })
	default:
		err = s.learners.Replace(v.visitor(), at.session, run)
	}
	if err != nil {
		return err
	}
	return v.goTo(views.LessonURL(v.course.Exam.Lesson))
}

func resumeExam(v *visit, at seat) error {
	switch {
	case at.running():
		return v.goTo(views.StepURL(&at.paper, at.task))
	case at.state != nil:
		return v.goTo(views.ReportURL)
	}
	return v.goTo("/exam")
}

func (s *Server) serveTask(v *visit, at seat) error {
	if !at.running() || at.paper.StepIndex(v.param("task")) < 0 {
		return resumeExam(v, at)
	}
	return s.showStep(v, play.ExamID, v.param("task"))
}

func serveReport(v *visit, at seat) error {
	if at.state == nil || at.running() {
		return resumeExam(v, at)
	}
	return v.show(views.Report(v.course, at.state))
}
