package exam

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/engine/activity"
)

var errOver = errors.New("The exam is over.")

// Exam is one learner's attempt at the exam. It implements [play.Run], and is not safe for concurrent use.
type Exam struct {
	lesson *engine.Lesson
	state  play.ExamState
	tasks  []*task
	// shown is the exam as pages see it. Its steps are the tasks, with the IDs "1", "2" and so on.
	shown play.Lesson
	// current is the index of the task on the screen. The time from since until now has not been added to it yet.
	current      int
	since        time.Time
	announcement play.Announcement
}

// Start draws the tasks, and opens the first. The same seed gives the same tasks. A limit of zero means no time limit.
func Start(l *engine.Lesson, seed uint64, limit time.Duration) (*Exam, error) {
	e := newExam(l, draw(l, seed))
	if err := e.open(0); err != nil {
		return nil, err
	}
	e.state = play.ExamState{Seed: seed, Started: e.since, Limit: limit}
	return e, nil
}

// draw chooses tasks from as many different lessons as it can, and returns them in the order of the exam's file.
func draw(l *engine.Lesson, seed uint64) (variants []*engine.Variant) {
	random := rand.New(rand.NewPCG(seed, 0))
	var firsts, repeats []int
	covered := map[string]bool{}
	for _, i := range random.Perm(len(l.Steps)) {
		if lesson := l.Steps[i].Lesson.Value; covered[lesson] {
			repeats = append(repeats, i)
		} else {
			covered[lesson] = true
			firsts = append(firsts, i)
		}
	}
	chosen := slices.Concat(firsts, repeats)[:min(play.ExamTasks, len(l.Steps))]
	slices.Sort(chosen)
	for _, i := range chosen {
		variants = append(variants, l.Variants[i][random.IntN(len(l.Variants[i]))])
	}
	return variants
}

func newExam(l *engine.Lesson, variants []*engine.Variant) *Exam {
	e := &Exam{lesson: l, shown: play.Lesson{ID: play.ExamID, Title: l.Title}}
	for i, v := range variants {
		t := &task{variant: v, shown: shownStep(strconv.Itoa(i+1), v.Step)}
		e.tasks = append(e.tasks, t)
		e.shown.Steps = append(e.shown.Steps, t.shown)
	}
	return e
}

// open puts a task on the screen, and starts its cluster if the learner has not opened it before.
func (e *Exam) open(index int) error {
	e.addTimeSpent(time.Now())
	if t := e.tasks[index]; !t.opened() {
		run, err := engine.Open(e.lesson, t.variant)
		if err != nil {
			return err
		}
		t.attach(run, e)
	}
	e.current = index
	e.since = time.Now()
	return nil
}

// Do implements [play.Run].
func (e *Exam) Do(intent play.Intent) error {
	switch {
	case e.over():
		return errOver
	case intent.Do == play.Open && e.shown.StepIndex(intent.Item) >= 0:
		return engine.ForLearner(e.open(e.shown.StepIndex(intent.Item)))
	case intent.Do == play.HandIn:
		e.mark(time.Now())
		return nil
	case intent.Do == play.Reply || intent.Do == play.Typing:
		return e.answer(intent)
	case intent.Step != e.tasks[e.current].shown.ID.Value:
		return engine.ErrWrongStep
	case intent.Do == play.Continue && e.current+1 < len(e.tasks):
		return engine.ForLearner(e.open(e.current + 1))
	case intent.Do == play.Reset:
		return e.forward(intent.Do, "The task's cluster is back at its start. Your answers are kept.")
	case intent.Do == play.Undo:
		return e.forward(intent.Do, "Your earlier work is back.")
	case intent.Do == play.Forget:
		return e.forward(intent.Do, "")
	}
	return activity.NotFound("action", intent.Do)
}

// forward passes an action to the current task. If the action succeeds, the announcement is made unless it is empty.
func (e *Exam) forward(action, announcement string) error {
	t := e.tasks[e.current]
	err := t.keepingAnswers(func() error { return t.run.Do(play.Intent{Do: action, Step: t.variant.ID.Value}) })
	if err == nil && announcement != "" {
		e.announcement = e.announcement.With(announcement)
	}
	return err
}

// answer records an answer for the task that the page was showing, even if the learner has opened another since.
// An empty answer removes the previous one, because what is in the field is what gets marked.
func (e *Exam) answer(intent play.Intent) error {
	index := e.shown.StepIndex(intent.Step)
	if index < 0 || !e.tasks[index].opened() {
		return engine.ErrWrongStep
	}
	if err := e.tasks[index].run.Reply(intent.Item, intent.To); err != nil {
		return err
	}
	if intent.Do == play.Reply {
		e.announcement = e.announcement.With("Your answer is noted.")
	}
	return nil
}

// Accept implements [play.Run]. No intent of an exam runs a line, so nothing is left to start.
func (e *Exam) Accept(intent play.Intent) (func(), error) { return nil, e.Do(intent) }

// Screen implements [play.Run].
func (e *Exam) Screen() play.Screen {
	screen := play.Screen{Lesson: &e.shown, Progress: &play.Progress{}, Announcement: e.announcement, Exam: &e.state}
	if e.over() {
		screen.Step = e.finalStep()
		screen.Finished = map[string]bool{screen.Step.ID.Value: true}
		return screen
	}
	t := e.tasks[e.current]
	screen.Index = e.current
	screen.Step = t.shown
	screen.Goals = t.replies()
	screen.Undo = t.run.UndoState()
	return screen
}

// finalStep replaces the tasks on the screen with one step, and returns that step.
// The step has no lab, so the terminals close and no line can run after the end.
func (e *Exam) finalStep() *play.Step {
	if len(e.shown.Steps) != 1 || e.shown.Steps[0].Lab != nil {
		e.shown.Steps = []*play.Step{{ID: play.Word{Value: "1"}, Title: "Handed in"}}
	}
	return e.shown.Steps[0]
}

// Workspace implements [play.Run].
func (e *Exam) Workspace() play.Workspace {
	if e.over() {
		return nil
	}
	return e.tasks[e.current].workspace
}

// Size implements [play.Run]. Only the task on the screen counts as present.
func (e *Exam) Size() (total play.Size) {
	for _, t := range e.openedTasks() {
		size := t.run.Size()
		total.Kept += size.Kept
		if t == e.tasks[e.current] {
			total.Present = size.Present
		} else {
			total.Kept += size.Present
		}
	}
	return total
}

// Restart implements [play.Run]. It restarts only the task on the screen.
func (e *Exam) Restart() error {
	if e.over() {
		return nil
	}
	t := e.tasks[e.current]
	return t.keepingAnswers(t.run.Restart)
}

// Close implements [play.Run].
func (e *Exam) Close() {
	for _, t := range e.openedTasks() {
		t.run.Close()
	}
}

func (e *Exam) openedTasks() (opened []*task) {
	for _, t := range e.tasks {
		if t.opened() {
			opened = append(opened, t)
		}
	}
	return opened
}

// SetProgress does nothing, because an exam does not show which tasks are finished.
func (*Exam) SetProgress(_, _ map[string]bool) {}

// RunDrill does nothing, because a teacher's drills do not reach an exam.
func (*Exam) RunDrill(play.Script) bool { return false }

// Share returns nil, because an exam cannot be shared.
func (*Exam) Share(string, ...string) json.Marshaler { return nil }
