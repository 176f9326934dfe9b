package lessons

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/internal/terminal/shellhook"
	"oplab/sim"
	"oplab/sim/shell"
)

// settleTime is how long a cluster may take to come to rest after a set-up or a solution.
// One that never does, such as one with a crashing pod, is taken as it is then.
const settleTime = 2 * time.Minute

// start is a known start: a cluster, and the files that the lesson's lines have written on the way to it.
type start struct {
	cluster *sim.Snapshot
	made    memfs.Contents
}

// form is a step as it is played. A step has one for each case that it can draw.
type form struct {
	*play.Step
	// start builds the known start once, when it is first needed. Every learner then gets a fork of it.
	start func() (*start, error)
}

func (f *form) caseID() string {
	if f.Case == nil {
		return ""
	}
	return f.Case.ID.Value
}

// keepsCluster reports whether a learner who has finished the step before brings their own cluster.
func (f *form) keepsCluster() bool { return !f.Fresh && f.From.Empty() && f.Case == nil }

// newClusters returns a function that gives the same new cluster each time.
func newClusters(seed uint64) func() *sim.Snapshot {
	return sync.OnceValue(func() *sim.Snapshot {
		cluster := sim.New(sim.Options{Seed: seed})
		cluster.SetScriptRunner(shell.ScriptRunner())
		return cluster.Snapshot()
	})
}

// startingFrom returns a copy of the lesson whose known starts are built on a new cluster.
func (l *lesson) startingFrom(newCluster func() *sim.Snapshot) *lesson {
	next := *l
	next.Begin, next.Resume, next.forms = next.begin, next.resume, make([][]*form, len(l.forms))
	next.stock = sync.OnceValue(func() (revision int64) {
		newCluster().Fork().Inspect(func(c observe.Cluster) { _, revision = c.Objects() })
		return revision
	})
	first := sync.OnceValues(func() (*start, error) {
		cluster := newCluster().Fork()
		made, err := l.setUp(cluster, nil, l.Setup)
		return &start{cluster.Snapshot(), made}, err
	})
	for i, forms := range l.forms {
		before := sync.OnceValues(func() (*start, error) { return next.before(i, first) })
		for _, f := range forms {
			next.forms[i] = append(next.forms[i], &form{f.Step, sync.OnceValues(func() (*start, error) {
				base, err := before()
				if err != nil {
					return nil, err
				}
				cluster := base.cluster.Fork()
				made, err := l.setUpStep(cluster, base.made, f.Step)
				return &start{cluster.Snapshot(), made}, err
			})})
		}
	}
	return &next
}

// before returns what a step's own set-up starts from. Of an earlier step with several cases, the first counts.
func (l *lesson) before(index int, first func() (*start, error)) (*start, error) {
	if from := l.Steps[index].From; !from.Empty() {
		return l.forms[l.StepIndex(from.Value)][0].start()
	}
	if index == 0 || l.ID == play.ExamID {
		return first()
	}
	r := newRun(l)
	r.rehearsal = true
	defer r.Close()
	if err := r.openForm(index-1, l.forms[index-1][0]); err != nil {
		return nil, err
	}
	r.solve(r.step().Solution)
	if r.settle(); !r.progress.Done {
		return nil, fmt.Errorf("%s:%d: the solution of %s does not finish it", l.path, r.step().ID.Line, r.step().ID.Value)
	}
	return &start{r.cluster.Snapshot(), r.made}, nil
}

func (l *lesson) setUpStep(cluster *sim.Cluster, made memfs.Contents, step *play.Step) (_ memfs.Contents, err error) {
	cluster.Control(func(c observe.Control) { c.Pause(values(step.Paused)) })
	cluster.Advance(0)
	if made, err = l.setUp(cluster, made, step.Setup); err == nil && step.Case != nil {
		made, err = l.setUp(cluster, made, step.Case.Setup)
	}
	cluster.Control(observe.Control.ClearJournal)
	return made, err
}

func (l *lesson) setUp(cluster *sim.Cluster, made memfs.Contents, script play.Script) (memfs.Contents, error) {
	if script.Empty() {
		return made, nil
	}
	var output bytes.Buffer
	files := memfs.Holding(l.files, made)
	hooks := shellhook.Hooks{Files: files, By: object.Lesson}
	status, err := shell.New(cluster, nil).RunWith(context.Background(), hooks, stopOnError+"\n"+script.Value, &output, &output)
	if err != nil || status != 0 {
		return nil, fmt.Errorf("%s:%d: the set-up exited with status %d:\n%s", l.path, script.Line, status, tail(output.String()))
	}
	cluster.Settle(settleTime)
	return overlay(made, writtenTo(files, overlay(l.files, made))), nil
}

func values(words []play.Word) (all []string) {
	for _, word := range words {
		all = append(all, word.Value)
	}
	return all
}
