package learn

import (
	"net/http"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/web/internal/controls"
	"oplab/web/internal/page"
	"oplab/web/internal/request"
	"oplab/web/internal/session"
	"oplab/web/internal/socket"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// Step serves the page of a step.
func Step(r *request.Request) error { return showStep(r, r.Param("lesson"), r.Param("step")) }

// Playground serves the playground, which is a lesson with one step.
func Playground(r *request.Request) error {
	return showStep(r, play.PlaygroundID, r.Course.Playground.Steps[0].ID.Value)
}

// showStep moves the visitor's session to a step, and responds with the whole page.
func showStep(r *request.Request, lessonID, stepID string) error {
	if strings.Contains(r.R.Header.Get("Sec-Purpose"), "prefetch") {
		// A browser that is only guessing must not move the learner. It will ask again.
		r.W.WriteHeader(http.StatusServiceUnavailable)
		return nil
	}
	if lesson := r.Course.Lesson(lessonID); lesson != nil && lessonID != play.ExamID && lesson.StepIndex(stepID) < 0 {
		return request.NoStep(lesson, stepID)
	}
	if elsewhere := r.Mode.Redirect(lessonID, stepID); elsewhere != "" {
		return r.Redirect(elsewhere)
	}
	s, _, err := openSession(r, lessonID, stepID)
	if err != nil {
		return err
	}
	var current string
	s.Show(func(screen play.Screen, _ controls.State) { current = screen.Step.ID.Value })
	if stepID != current {
		if err := s.Do(play.Intent{Do: play.Open, Item: stepID}); err != nil {
			return request.Refuse(http.StatusConflict, err.Error())
		}
	}
	if s.Lesson().HasLab() {
		r.W.Header().Set("Content-Security-Policy", request.DefaultPolicy+request.LabStyles)
	}
	var html []byte
	s.Show(func(screen play.Screen, state controls.State) {
		html = r.Render(views.Lesson(page.Layout(r.Mode, screen, state), r.Course))
	})
	return r.SendHTML(http.StatusOK, html)
}

// openSession returns the visitor's session of a lesson. If they have none, saved or not, it begins one at a step.
func openSession(r *request.Request, lessonID, stepID string) (_ *session.Session, isNew bool, _ error) {
	if lessonID == play.ExamID && !r.IsGuest() {
		s, err := openExam(r)
		return s, false, err
	}
	lesson, err := r.Lesson(lessonID)
	if err != nil {
		return nil, false, err
	}
	if err := r.Enroll(); err != nil {
		return nil, false, err
	}
	s, err := r.Sessions.Open(r.Visitor(), lesson, func() (play.Run, error) {
		isNew = true
		return r.Mode.Begin(lesson, max(0, lesson.StepIndex(stepID))) // An open page may name a step that has gone.
	})
	return s, isNew, err
}

// Socket keeps a step's page live. If the session is on another step than the address names, the page follows it.
func Socket(r *request.Request) error {
	if err := r.CheckOrigin(); err != nil {
		return err
	}
	hadSession := r.Learner != "" && !r.R.URL.Query().Has("first") // A widget has none before its first socket.
	s, isNew, err := openSession(r, r.Param("lesson"), r.Param("step"))
	if request.IsTemporary(err) {
		r.App.Metrics.TurnedAway.Inc()
		return r.ServeSocket(func(conn *socket.Socket) { conn.Refuse(err) })
	}
	if err != nil {
		return err
	}
	return r.ServeSocket(func(conn *socket.Socket) {
		notice := s.TakeNotice()
		if notice == "" && isNew && hadSession {
			notice = "The server no longer had your cluster, so this step has started again."
		}
		p, err := page.Open(page.Config{
			Session: s,
			IsNew:   isNew,
			Task:    r.Param("step"),
			Mode:    r.Mode,
			Notice:  notice,
			Rewrite: r.Rewrite,
			Publish: func() (string, error) { return publish(r, s) },
		})
		if err != nil {
			conn.Refuse(err)
			return
		}
		defer p.Close()
		conn.AllowLongMessages(s.Quota())
		conn.Serve(r.App.Running, p)
	})
}

// publish stores a copy of what a session shows, and returns the address that opens the copy.
func publish(r *request.Request, s *session.Session) (string, error) {
	state, err := s.Share(r.Course.Playground)
	if err != nil {
		return "", err
	}
	code, err := r.App.Store.Share(r.Learner, state)
	if err != nil {
		return "", store.Explain(err)
	}
	return r.Origin() + "/shared/" + code, nil
}
