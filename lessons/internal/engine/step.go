package engine

import (
	"errors"
	"strconv"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
	"oplab/lessons/internal/engine/command"
	"oplab/lessons/internal/engine/history"
	"oplab/sim"
	"oplab/sim/shell"
)

// notKnownStart is the value of [stepRun.startActivity] for a cluster that did not begin as the known start.
const notKnownStart = -1

// stepRun is one visit to one step. It connects the parts that run the step, and knows nothing of the other steps.
type stepRun struct {
	*stepState
	activities *activity.Set
	files      *stepFiles
	effort     *effort
	runner     *runner
	goals      *goalChecker
	pacer      *pacer
	board      boardButtons
	inspector  inspector
	solver     solver

	// showsHistory is false in a step where the cluster's past would reveal the answer.
	showsHistory bool
	// startActivity is the cluster's activity counter when it was forked from the known start. For as long as the
	// counter has this value, a save can leave the cluster out.
	startActivity int64
	// fromSave is true if the cluster was decoded from a save, and so shares no memory with the known start.
	fromSave bool
}

// newStepRun returns a step that has no cluster yet. The caller must call restart, carryIn or restore next.
func newStepRun(run *runState, v *Variant, start *Start) *stepRun {
	state := &stepState{
		runState: run,
		variant:  v,
		start:    start,
		progress: &play.Progress{Placed: map[string]string{}, On: map[string]bool{}},
	}
	s := &stepRun{stepState: state}
	s.activities = activity.NewSet(s.activityEnv())
	status := s.activities.Status()

	s.showsHistory = !run.lesson.IsExam() && !status.NoHistory && !v.Board.Hidden
	state.history = history.New[resetPoint](v.Board, s.showsHistory && !run.unwatched)
	inspectable := s.showsHistory && v.Board.Inspects() && run.lesson.ID != play.ShowcaseID

	s.files = &stepFiles{stepState: state, inLab: status.Terminal, labFiles: status.Files}
	s.effort = &effort{stepState: state}
	s.runner = &runner{stepState: state, files: s.files}
	s.goals = &goalChecker{stepState: state, activities: s.activities, runner: s.runner, effort: s.effort}
	s.pacer = &pacer{stepState: state, runner: s.runner, goals: s.goals, inLab: status.Terminal}
	s.board = boardButtons{stepState: state, activities: s.activities, runner: s.runner}
	s.inspector = inspector{stepState: state, activities: s.activities, pacer: s.pacer, enabled: inspectable}
	s.solver = solver{stepState: state, activities: s.activities, goals: s.goals}
	return s
}

func (s *stepRun) activityEnv() activity.Env {
	return activity.Env{Step: s.variant.Step, Progress: s.progress, Announce: s.announce, Variables: s.variables}
}

// begin starts the step on a cluster, and forgets all that happened on the previous cluster.
// The hints that were shown, the arrangement of the cards and the chosen option stay as they are.
func (s *stepRun) begin(cluster *sim.Cluster) {
	s.runner.stop()
	cluster.SetScriptRunner(shell.ScriptRunner()) // A cluster that was decoded from a save has none.
	s.cluster = liveCluster{cluster}
	s.startActivity = notKnownStart
	objects, _ := s.cluster.objects()
	s.baseline = baseline{objects: objects}
	s.lastLine = lineResult{}
	s.lastReply = ""
	s.files.generated = s.start.generated
	clearResults(s.progress, len(s.variant.Goals))

	s.pacer.reset()
	s.effort.reset()
	s.history.Clear()
	s.recordMoment()
	s.runner.enqueue(s.activities.Start()...)
	s.inspector.showDefault()
}

// clearResults removes from progress everything that describes a particular cluster.
func clearResults(p *play.Progress, goals int) {
	p.Done = false
	p.Feedback = nil
	p.Goals = make([]play.GoalState, goals)
	p.Results = map[string]*play.Result{}
	p.LastRun = ""
	p.Solution = nil
	p.Stale = false
	p.Round = 0
	p.Prediction = nil
	p.Refused = nil
}

// beginAtStart is begin on a new fork of the known start.
func (s *stepRun) beginAtStart() {
	s.begin(s.start.Cluster.Fork())
	s.startActivity = s.cluster.activity()
	s.fromSave = false
}

// restart returns the cluster to the known start.
func (s *stepRun) restart() {
	s.beginAtStart()
	s.replaced = "The cluster has started again."
	s.goals.check()
}

// carryIn starts the step on the cluster of the previous step, on which this step's set-up has already run.
func (s *stepRun) carryIn(previous *stepRun) {
	s.begin(previous.cluster.Cluster)
	s.fromSave = previous.fromSave
	s.effort.carried = true
	s.goals.check()
}

// solve returns to the known start, and plays a solution from there.
func (s *stepRun) solve(script play.Script) {
	s.files.resetHome()
	s.restart()
	s.runner.enqueue(s.solver.tasks(script)...)
	s.pacer.runQueue()
}

// handle carries out an intent that concerns only this step. The caller must call update afterwards.
func (s *stepRun) handle(intent play.Intent) error {
	switch intent.Do {
	case play.Hint:
		return s.showHint()
	case play.Look:
		s.progress.Lane = intent.Item
		return nil
	case play.Rewind:
		return s.rewind(intent.Item)
	case play.Reply:
		return s.goals.reply(intent.Item, intent.To)
	case play.DeletePod:
		return s.board.deletePod(intent.Item)
	case play.Drain:
		return s.board.drain(intent.Item)
	case play.Uncordon:
		return s.board.uncordon(intent.Item)
	case play.Inspect:
		return s.inspector.show(intent.Item, intent.To)
	case play.ToggleFault:
		return s.inspector.toggleFault(intent.Item, observe.Fault(intent.To))
	case play.StepController:
		return s.inspector.stepController(intent.Item)
	}
	effect, err := s.activities.Handle(intent)
	if err != nil {
		return err
	}
	s.apply(effect)
	return nil
}

func (s *stepRun) apply(effect activity.Effect) {
	if effect.Missed {
		s.missed[s.variant.ID.Value] = true
	}
	if effect.ResetKubeconfig {
		s.home.ResetKubeconfig()
	}
	if effect.Restart {
		s.restart()
	}
	s.runner.enqueue(effect.Tasks...)
}

// update runs the tasks that can run now, and checks the goals.
func (s *stepRun) update() {
	s.pacer.runQueue()
	s.goals.check()
}

func (s *stepRun) showHint() error {
	hints := s.variant.Hints
	if s.progress.Hints == len(hints) {
		return errors.New("There are no more hints.")
	}
	s.announce("Hint: " + hints[s.progress.Hints].Plain)
	s.progress.Hints++
	return nil
}

func (s *stepRun) rewind(stop string) error {
	if stop == "" {
		s.history.ShowPresent()
		return nil
	}
	i, err := strconv.Atoi(stop)
	if err != nil || i < 0 {
		return activity.NotFound("moment", stop)
	}
	s.history.Rewind(i)
	return nil
}

// runDrill implements [play.Run.RunDrill].
func (s *stepRun) runDrill(script play.Script) bool {
	before := s.cluster.revision()
	s.pacer.playing = nil // The decision would hide what the drill writes.
	s.effort.disturbed = true
	s.history.ShowPresent()
	// The history is cleared, so that the learner has to repair the fault and cannot rewind to before it.
	line := &runningLine{hidden: true, onEnd: func(*play.Result) { s.history.Clear() }}
	result := s.runner.launch(line, command.Options{Script: script.Value})
	changed := s.cluster.revision() != before
	s.goals.check()
	return changed || result.Outcome == play.Running // kubectl scale waits for a moment before it writes.
}

// screen returns what the page shows, except for the state of undo.
func (s *stepRun) screen() play.Screen {
	screen := play.Screen{
		Lesson:       &s.lesson.Lesson.Lesson,
		Step:         s.variant.Step,
		Index:        s.variant.Index,
		Finished:     s.finished,
		Missed:       s.missed,
		Progress:     s.progress,
		Cluster:      s.cluster.view(),
		Playing:      s.pacer.playing,
		Announcement: s.announcement,
		Failure:      s.failure,
		MayInspect:   s.inspector.available(),
		Look:         s.cluster.Inspect,
	}
	if s.showsHistory {
		screen.Timeline = s.history.Timeline(s.cluster.Now())
		screen.Timeline.MayBranch = !s.activities.Status().NoBranching
	}
	if s.history.InPast() {
		past := liveCluster{s.history.Shown()}
		requests := s.history.ShownRequests(screen.Cluster.Requests)
		screen.Cluster = past.view()
		screen.Cluster.Requests = requests
		screen.Look = past.Inspect
		screen.Playing = nil
		screen.Progress = new(*s.progress)
		screen.Refused = nil
	}
	return screen
}
