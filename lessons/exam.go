package lessons

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"oplab/internal/lesson/play"
)

var errExamOver = errors.New("The exam is over.")

// sitting implements [play.Run] for an exam. Each task is a run of its own, with its own cluster and files.
// Its screen says nothing of how a task is going, so no page can.
type sitting struct {
	lesson *lesson
	state  play.ExamState
	tasks  []*task
	// paper is the tasks as the learner sees them.
	paper play.Lesson
	// at is the present task, and since is when the learner turned to it.
	at    int
	since time.Time
	heard play.Announcement
}

// sit draws the tasks, from as many different lessons as it can, and sets them in the exam's order.
func (l *lesson) sit(seed uint64, limit time.Duration) (play.Run, error) {
	chance := rand.New(rand.NewPCG(seed, 0))
	var first, repeats []int
	for _, i := range chance.Perm(len(l.Steps)) {
		if slices.ContainsFunc(first, func(j int) bool { return l.Steps[j].Lesson.Value == l.Steps[i].Lesson.Value }) {
			repeats = append(repeats, i)
		} else {
			first = append(first, i)
		}
	}
	s := &sitting{lesson: l}
	for _, i := range slices.Sorted(slices.Values(append(first, repeats...)[:min(play.ExamTasks, len(l.Steps))])) {
		s.tasks = append(s.tasks, &task{index: i, form: l.forms[i][chance.IntN(len(l.forms[i]))]})
	}
	s.setPaper()
	if err := s.turnTo(0); err != nil {
		return nil, err
	}
	s.state = play.ExamState{Seed: seed, Started: s.since, Limit: limit}
	return s, nil
}

func (s *sitting) setPaper() {
	s.paper = play.Lesson{ID: play.ExamID, Title: s.lesson.Title}
	for i, t := range s.tasks {
		shown := &play.Step{
			ID: play.Word{Value: strconv.Itoa(i + 1)}, Phase: t.form.Phase, Title: t.form.Title, Text: t.form.Text,
			Lab: &play.Lab{Files: t.form.Lab.Files, Help: new(false)},
		}
		for _, goal := range t.form.Goals {
			if goal.Asks() {
				shown.Goals = append(shown.Goals, play.Goal{ID: goal.ID, Say: goal.Say, Answer: play.Answer{Expression: play.Expression{Word: goal.ID}}})
			}
		}
		t.sitting, t.shown = s, shown
		s.paper.Steps = append(s.paper.Steps, shown)
	}
}

func (s *sitting) turnTo(at int) error {
	t := s.tasks[at]
	s.clockOut(time.Now())
	if t.run == nil {
		r := newRun(s.lesson)
		if err := r.openForm(t.index, t.form); err != nil {
			return err
		}
		t.run = r
	}
	s.at, s.since = at, time.Now()
	return nil
}

func (s *sitting) clockOut(now time.Time) {
	if !s.since.IsZero() {
		s.tasks[s.at].spent += now.Sub(s.since)
		s.since = now
	}
}

// over also ends a sitting whose time has run out, however long ago.
func (s *sitting) over() bool {
	if !s.state.Over() && s.state.Limit > 0 && !time.Now().Before(s.state.Deadline()) {
		s.mark(s.state.Deadline())
	}
	return s.state.Over()
}

// mark lets each cluster finish what the learner set going, and gives a mark for each goal that then holds.
func (s *sitting) mark(end time.Time) {
	s.clockOut(end)
	s.state.Ended = end
	for _, t := range s.tasks {
		if t.run != nil {
			t.mark()
		}
		result := play.TaskResult{Title: t.form.Title, Lesson: t.form.Lesson.Value, Spent: t.spent}
		for i, goal := range t.form.Goals {
			state := play.GoalState{Waiting: goal.Then}
			if t.run != nil {
				state = t.progress.Goals[i]
			}
			result.Marks = append(result.Marks, play.Mark{Say: goal.Say.Plain, Earned: state.Met, Unchecked: state.Waiting && !state.Met})
		}
		s.state.Results = append(s.state.Results, result)
	}
}

// markingTime outlasts a controller's longest wait to try again, so that a repair made at the last moment counts.
const markingTime = 20 * time.Minute

func (r *run) mark() {
	r.cluster.SetGuard(nil) // A mark must not depend on how much memory others are using.
	r.cluster.Settle(markingTime)
	r.judge()
}

func (s *sitting) Do(intent play.Intent) error {
	switch {
	case s.over():
		return errExamOver
	case intent.Do == play.Open && s.paper.StepIndex(intent.Item) >= 0:
		return ours(s.turnTo(s.paper.StepIndex(intent.Item)))
	case intent.Do == play.HandIn:
		s.mark(time.Now())
		return nil
	case intent.Do == play.Reply || intent.Do == play.Typing:
		return s.answer(intent)
	case intent.Step != s.paper.Steps[s.at].ID.Value:
		return errMovedOn
	case intent.Do == play.Continue && s.at+1 < len(s.tasks):
		return ours(s.turnTo(s.at + 1))
	case intent.Do != play.Reset && intent.Do != play.Undo && intent.Do != play.Forget:
		return noSuch("action", intent.Do)
	}
	t := s.tasks[s.at]
	err := t.keepingAnswers(func() error { return t.Do(play.Intent{Do: intent.Do, Step: t.step().ID.Value}) })
	if err == nil && intent.Do == play.Reset {
		s.heard = s.heard.With("The task's cluster is back at its start. Your answers are kept.")
	} else if err == nil && intent.Do == play.Undo {
		s.heard = s.heard.With("Your earlier work is back.")
	}
	return err
}

// answer goes to the task that the page was showing, even if the learner has turned to another since.
// An empty one takes back the last, because what is in the field is what counts.
func (s *sitting) answer(intent play.Intent) error {
	at := s.paper.StepIndex(intent.Step)
	if at < 0 || s.tasks[at].run == nil {
		return errMovedOn
	}
	if err := s.tasks[at].reply(intent.Item, intent.To); err != nil {
		return err
	}
	if intent.Do == play.Reply {
		s.heard = s.heard.With("Your answer is noted.")
	}
	return nil
}

func (s *sitting) Accept(intent play.Intent) (func(), error) { return nil, s.Do(intent) }

func (s *sitting) Screen() play.Screen {
	screen := play.Screen{Lesson: &s.paper, Index: s.at, Progress: &play.Progress{}, Announcement: s.heard, Exam: &s.state}
	if s.over() {
		screen.Index, screen.Step = 0, s.lastPage()
		screen.Finished = map[string]bool{screen.Step.ID.Value: true}
		return screen
	}
	screen.Step = s.paper.Steps[s.at]
	r := s.tasks[s.at].run
	for i, goal := range r.step().Goals {
		if goal.Asks() {
			screen.Goals = append(screen.Goals, play.GoalState{Reply: r.progress.Goals[i].Reply})
		}
	}
	screen.Undo = r.undoState()
	return screen
}

// lastPage has no terminal, so no line runs on after the end.
func (s *sitting) lastPage() *play.Step {
	if len(s.paper.Steps) != 1 || s.paper.Steps[0].Lab != nil {
		s.paper.Steps = []*play.Step{{ID: play.Word{Value: "1"}, Title: "Handed in"}}
	}
	return s.paper.Steps[0]
}

// An exam has no finished steps to recall, and no drill or share reaches it.

func (*sitting) SetProgress(_, _ map[string]bool)       {}
func (*sitting) RunDrill(play.Script) bool              { return false }
func (*sitting) Share(string, ...string) json.Marshaler { return nil }
