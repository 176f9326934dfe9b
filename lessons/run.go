package lessons

import (
	"maps"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
	"oplab/sim/shell"
)

// run implements [play.Run] and [play.Workspace].
type run struct {
	lesson *lesson
	index  int
	form   *form
	// finished and missed hold the ids of steps.
	finished, missed map[string]bool
	said             play.Announcement
	failure          play.Failure
	progress         *play.Progress

	cluster *sim.Cluster
	start   *start
	began   beginning
	// pristine is the cluster's activity while it is just the known start, or else -1.
	pristine int64
	*home
	// made is what the lesson's own lines have written, on top of its folder.
	made memfs.Contents

	// replaced tells the terminals why the cluster last became another one.
	replaced string
	// loaded is true of a cluster that was read from a save, and so shares no memory with the known start.
	loaded bool

	effort effort
	// left holds the other steps that the learner has been on, by id.
	left map[string]*attempt
	// undo is the work in this step that was last replaced, or nil. It leads to the attempts before it.
	undo *attempt

	commands []*command
	// accepting keeps a new command of the step from starting.
	accepting bool
	// plan is what to do next, in order, whenever no command of the step is running.
	plan []func()
	// last is the latest button, card or prediction to have ended.
	last      ended
	lastReply string
	// remark speaks of the latest card to have been placed, or of a controller's wrong move.
	remark *play.Prose

	// rehearsal is true of a run that builds a known start, and that no learner sees.
	rehearsal bool
	history   history
	playing   *play.Playing
	// nextBeat is when a decision that plays alongside the cluster moves on.
	nextBeat time.Time
	pace     play.Pace
	// judged is the revision at which the goals were last checked, and worked the one that the controllers last left.
	judged, worked int64
	// judgedFiles and judgedOutside are the home's changes and the outside world at that check.
	judgedFiles   int
	judgedOutside observe.Outside
}

type ended struct {
	id     string
	result *play.Result
}

func newRun(l *lesson) *run {
	return &run{lesson: l, finished: map[string]bool{}, missed: map[string]bool{}, left: map[string]*attempt{}, home: newHome(nil, nil)}
}

func (l *lesson) begin(step int) (play.Run, error) {
	r := newRun(l)
	if err := r.open(step); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *run) step() *play.Step { return r.form.Step }

func (r *run) SetProgress(finished, missed map[string]bool) {
	maps.Copy(r.finished, finished)
	maps.Copy(r.missed, missed)
}

func (r *run) enter(index int, f *form, start *start) {
	r.index, r.form, r.start, r.progress = index, f, start, &play.Progress{Placed: map[string]string{}, On: map[string]bool{}}
	if order := f.Order; order != nil {
		r.arrange(order.Start)
	}
}

// restart returns the cluster to the known start. Hints, cards and choices stay as they are.
func (r *run) restart() {
	r.use(r.start.cluster.Fork())
	r.pristine, r.loaded, r.replaced = r.activity(), false, "The cluster has started again."
}

func (r *run) use(cluster *sim.Cluster) {
	r.take(cluster)
	r.judge()
}

// take begins the step on a cluster, and does not yet look at the goals.
func (r *run) take(cluster *sim.Cluster) {
	r.Close()
	cluster.SetScriptRunner(shell.ScriptRunner()) // A cluster that was read from a save has none.
	r.cluster, r.made, r.pristine = cluster, r.start.made, -1
	r.playing, r.last, r.lastReply, r.remark = nil, ended{}, "", nil
	r.began = beginning{}
	r.began.Reader, r.worked = r.objects()
	p := r.progress
	p.Done, p.Stale, p.LastRun, p.Round, p.Feedback, p.Prediction, p.Solution, p.Refused = false, false, "", 0, nil, nil, nil, nil
	p.Results, p.Goals = map[string]*play.Result{}, make([]play.GoalState, len(r.step().Goals))
	r.history = history{}
	r.effort = r.noEffort()
	r.remember()
	r.planRound()
	if p.Inspected == nil {
		r.openInspector()
	}
}

func (r *run) Close() {
	for _, c := range r.commands {
		c.stop()
	}
	r.commands, r.plan = nil, nil
	if r.progress != nil {
		r.progress.Busy = false
	}
}

func (r *run) Screen() play.Screen {
	screen := play.Screen{
		Lesson: &r.lesson.Lesson, Step: r.step(), Index: r.index, Finished: r.finished, Missed: r.missed, Progress: r.progress,
		Cluster: r.view(), Stock: r.lesson.stock(), Playing: r.playing, Announcement: r.said, Failure: r.failure,
		Timeline: r.timeline(), MayInspect: r.mayInspect(), Look: r.cluster.Inspect, Undo: r.undoState(),
	}
	if r.history.past != nil {
		r.showPast(&screen)
	}
	return screen
}

func (r *run) view() (view observe.View) {
	r.cluster.Inspect(func(c observe.Cluster) { view = c.View() })
	return view
}

func (r *run) objects() (objects object.Reader, revision int64) {
	r.cluster.Inspect(func(c observe.Cluster) { objects, revision = c.Objects() })
	return objects, revision
}

func (r *run) activity() (activity int64) {
	r.cluster.Inspect(func(c observe.Cluster) { activity = c.Activity() })
	return activity
}

func (r *run) record(entry observe.Entry) {
	r.cluster.Control(func(c observe.Control) { c.Record(entry) })
}

// say announces a result to a screen reader.
func (r *run) say(text string) { r.said = r.said.With(text) }
