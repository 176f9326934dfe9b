package learn

import (
	"errors"

	"oplab/internal/lesson/play"
	"oplab/web/internal/classroom"
	"oplab/web/internal/controls"
	"oplab/web/internal/handlers/marks"
	"oplab/web/internal/request"
	"oplab/web/internal/session"
	"oplab/web/internal/views"
)

var errNoExam = request.NotFound("You have not started the exam.")

// exam is a visitor's exam as it stands. Its session and state are nil if they have not started one.
type exam struct {
	session *session.Session
	state   *play.ExamState
	// paper has the tasks that were chosen, and task is the index of the one on show.
	paper play.Lesson
	task  int
	// classPace is nil outside a class.
	classPace *classroom.Pace
}

func examIn(s *session.Session) (e exam) {
	s.Show(func(screen play.Screen, _ controls.State) {
		e = exam{session: s, state: new(*screen.Exam), paper: *screen.Lesson, task: screen.Index}
	})
	return e
}

func (e exam) running() bool { return e.state != nil && !e.state.Over() }

// openExam returns the session of a learner's exam. It never begins one.
func openExam(r *request.Request) (*session.Session, error) {
	if r.Course.Exam == nil || r.Learner == "" {
		return nil, errNoExam
	}
	return r.App.Learners.Open(r.Visitor(), r.Course.Exam.Lesson, func() (play.Run, error) { return nil, errNoExam })
}

// findExam returns the visitor's exam. If their class wants them elsewhere, it redirects them and returns an error.
func findExam(r *request.Request) (exam, error) {
	var e exam
	if r.Course.Exam == nil {
		return e, request.NotFound("This course has no exam.")
	}
	s, err := openExam(r)
	if err == nil {
		e = examIn(s)
	} else if !errors.Is(err, errNoExam) {
		return e, err
	}
	if r.Class == nil {
		return e, nil
	}
	if elsewhere := fitToClass(r, &e); elsewhere != "" {
		_ = r.Redirect(elsewhere)
		return e, request.ErrAnswered
	}
	return e, nil
}

// fitToClass returns an address to go to instead, or "". While the teacher has set an exam, no other exam of the
// learner's counts. At other times, the learner can only see a report.
func fitToClass(r *request.Request, e *exam) string {
	var set classroom.Exam
	var counts bool
	if e.state != nil {
		set, counts = r.Class.RecordExam(r.Learner, e.state)
	}
	if counts && !set.Ended.IsZero() && e.running() {
		if err := marks.HandIn(r.Class, r.Learner, e.session); err != nil {
			return views.ClassURL // The session has just closed. The next request opens it again.
		}
		*e = examIn(e.session)
	}

	member := r.Membership()
	if member == nil {
		return ""
	}
	e.classPace = &member.Pace
	switch {
	case member.Pace.Mode != classroom.Examining:
		if e.state == nil || e.running() {
			return views.PaceURL(member.Pace)
		}
	case counts && set.Serial == member.Pace.Serial:
	case member.Attempt != nil && member.Attempt.Score != nil:
		return views.ClassURL // The learner has had their one try, and that page gives the score.
	default:
		e.state = nil
	}
	return ""
}

// ExamFront serves the page from which the exam starts.
func ExamFront(r *request.Request) error {
	e, err := findExam(r)
	if err != nil {
		return err
	}
	return r.Show(views.ExamFront(r.Course, e.state, e.classPace != nil))
}

// StartExam never replaces an exam that is under way, so a second press or a second tab loses nothing.
func StartExam(r *request.Request) error {
	e, err := findExam(r)
	if err != nil {
		return err
	}
	if e.running() || e.classPace != nil && e.state != nil {
		return r.Redirect(e.address())
	}
	if err := r.Enroll(); err != nil {
		return err
	}
	seed, limit := r.App.ExamSeed(), play.ExamTime
	if e.classPace != nil {
		seed = e.classPace.Seed
	} else if r.Field("clock") == "" {
		limit = 0
	}
	run, err := r.Course.Exam.Start(seed, limit)
	if err != nil {
		return err
	}
	if e.session == nil {
		_, err = r.App.Learners.Open(r.Visitor(), r.Course.Exam.Lesson, func() (play.Run, error) { return run, nil })
	} else {
		err = r.App.Learners.Replace(r.Visitor(), e.session, run)
	}
	if err != nil {
		return err
	}
	return r.Redirect(views.LessonURL(r.Course.Exam.Lesson))
}

// address returns where the visitor belongs: at their task, at their report, or at the start.
func (e exam) address() string {
	switch {
	case e.running():
		return views.StepURL(&e.paper, e.task)
	case e.state != nil:
		return views.ReportURL
	}
	return "/exam"
}

// ResumeExam sends the visitor to where they are in the exam.
func ResumeExam(r *request.Request) error {
	e, err := findExam(r)
	if err != nil {
		return err
	}
	return r.Redirect(e.address())
}

// ExamTask serves the page of a task.
func ExamTask(r *request.Request) error {
	e, err := findExam(r)
	if err != nil {
		return err
	}
	if !e.running() || e.paper.StepIndex(r.Param("task")) < 0 {
		return r.Redirect(e.address())
	}
	return showStep(r, play.ExamID, r.Param("task"))
}

// ExamReport serves the marks of an exam that is over.
func ExamReport(r *request.Request) error {
	e, err := findExam(r)
	if err != nil {
		return err
	}
	if e.state == nil || e.running() {
		return r.Redirect(e.address())
	}
	return r.Show(views.Report(r.Course, e.state))
}
