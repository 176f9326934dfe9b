package lessons

import (
	"log/slog"
	"time"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/internal/play"
	"oplab/sim"
)

// run implements [play.Run].
type run struct {
	lesson   *lesson
	index    int
	finished map[string]bool
	said     play.Announcement
	progress *play.Progress

	cluster *sim.Cluster
	// start is the step's known start, and began the objects that this learner began it with.
	start *sim.Snapshot
	began object.Reader

	commands []*command
	// plan is what to do next, in order, whenever no command of the step is running.
	plan []func()
	// last is the latest button, card or prediction to have ended.
	last ended
	// lastCard is the latest card to have been put in a box.
	lastCard *play.SortCard

	playing *play.Playing
	// nextBeat is when a decision that plays alongside the cluster moves on.
	nextBeat time.Time
	pace     play.Pace
	// judged is the revision at which the goals were last checked, and worked the one that the controllers last left.
	judged, worked int64
}

type ended struct {
	id     string
	result *play.Result
}

func newRun(l *lesson) *run { return &run{lesson: l, finished: map[string]bool{}} }

func (l *lesson) begin(step int) (play.Run, error) {
	r := newRun(l)
	if err := r.open(step); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *run) step() *play.Step { return r.lesson.Steps[r.index] }

// open goes to a step's known start.
func (r *run) open(index int) error {
	start, err := r.lesson.starts[index]()
	if err == nil {
		r.enter(index, start, start.Fork())
	}
	return err
}

// goOn takes the learner's own cluster into the next step, if they have finished this one and that one allows it.
func (r *run) goOn() error {
	index := r.index + 1
	next := r.lesson.Steps[index]
	start, err := r.lesson.starts[index]()
	if err != nil || !r.progress.Done || next.Fresh || !next.From.Empty() {
		return r.open(index)
	}
	r.Close()
	if err := r.lesson.setUp(r.cluster, next.Setup); err != nil {
		slog.Info("a set-up failed on a learner's cluster, so the step starts afresh", "error", err)
		return r.open(index)
	}
	r.cluster.Inspect(observe.Cluster.ClearJournal)
	r.enter(index, start, r.cluster)
	return nil
}

func (r *run) enter(index int, start *sim.Snapshot, cluster *sim.Cluster) {
	r.index, r.start, r.progress = index, start, &play.Progress{Placed: map[string]string{}}
	if order := r.step().Order; order != nil {
		for _, id := range order.Start {
			r.progress.Order = append(r.progress.Order, id.Value)
		}
	}
	r.use(cluster)
}

// restart returns the cluster to the known start. Hints, cards and choices stay as they are.
func (r *run) restart() { r.use(r.start.Fork()) }

func (r *run) use(cluster *sim.Cluster) {
	r.Close()
	r.cluster, r.playing, r.last, r.lastCard = cluster, nil, ended{}, nil
	r.began, r.worked = r.objects()
	p := r.progress
	p.Done, p.Stale, p.LastRun, p.Coach, p.Prediction, p.Solution, p.Refused = false, false, "", nil, nil, nil, nil
	p.Results, p.Goals = map[string]*play.Result{}, make([]play.GoalState, len(r.step().Goals))
	r.judge()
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
	return play.Screen{
		Lesson: &r.lesson.Lesson, Index: r.index, Finished: r.finished, Progress: r.progress,
		Cluster: r.view(), Stock: r.lesson.stock(), Playing: r.playing, Said: r.said,
	}
}

func (r *run) view() (view observe.View) {
	r.cluster.Inspect(func(c observe.Cluster) { view = c.View() })
	return view
}

func (r *run) objects() (objects object.Reader, revision int64) {
	r.cluster.Inspect(func(c observe.Cluster) { objects, revision = c.Objects() })
	return objects, revision
}

func (r *run) record(entry observe.Entry) {
	r.cluster.Inspect(func(c observe.Cluster) { c.Record(entry) })
}

// say announces a result to a screen reader.
func (r *run) say(text string) {
	r.said.Seq++
	r.said.Lines = append(r.said.Lines[max(0, len(r.said.Lines)+1-play.AnnouncementLines):], text)
}
