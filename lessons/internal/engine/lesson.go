package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/lessons/internal/engine/command"
	"oplab/lessons/internal/home"
	"oplab/lessons/internal/load"
	"oplab/lessons/internal/save"
	"oplab/sim"
	"oplab/sim/shell"
)

// settleTime is how long a cluster may take to become idle after a set-up or a solution.
// A cluster that never becomes idle, such as one with a crashing pod, is used as it is after that time.
const settleTime = 2 * time.Minute

// Lesson is a loaded lesson, with the known start of each of its steps. It is safe for concurrent use.
type Lesson struct {
	*load.Lesson
	// Variants holds the variants of each step, by the step's index. Each step has at least one.
	Variants [][]*Variant
}

// Variant is a step as a learner plays it. A step that draws one of several cases has a variant for each case.
type Variant struct {
	*play.Step
	// Index is the position of the step in its lesson.
	Index int
	// Start builds the known start when it is first called, and returns the same result from then on.
	Start func() (*Start, error)
}

// Start is a known start. Every learner gets a fork of its cluster.
type Start struct {
	Cluster *sim.Snapshot
	// generated holds the files that the lesson's shell lines have written on the way to this start.
	generated memfs.Contents
}

// SetupError means that a set-up script has failed. Its text has the form FILE:LINE: MESSAGE.
type SetupError struct{ message string }

func (e SetupError) Error() string { return e.message }

// defaultCluster is shared by all lessons, so that a new cluster is built only once.
var defaultCluster = lazyCluster(0)

func lazyCluster(seed uint64) func() *sim.Snapshot {
	return sync.OnceValue(func() *sim.Snapshot {
		cluster := sim.New(sim.Options{Seed: seed})
		cluster.SetScriptRunner(shell.ScriptRunner())
		return cluster.Snapshot()
	})
}

// NewLesson makes a lesson playable on clusters with the given seed. Learners play seed 0.
// NewLesson is cheap, because no known start is built until it is needed.
func NewLesson(loaded *load.Lesson, seed uint64) *Lesson {
	newCluster := defaultCluster
	if seed != 0 {
		newCluster = lazyCluster(seed)
	}
	l := &Lesson{Lesson: loaded, Variants: make([][]*Variant, len(loaded.Cases))}
	lessonStart := sync.OnceValues(func() (*Start, error) {
		cluster := newCluster().Fork()
		generated, err := l.runSetup(cluster, nil, l.Setup)
		return &Start{cluster.Snapshot(), generated}, err
	})
	for index, steps := range loaded.Cases {
		base := sync.OnceValues(func() (*Start, error) { return l.baseOf(index, lessonStart) })
		for _, step := range steps {
			start := sync.OnceValues(func() (*Start, error) { return l.buildStart(step, base) })
			l.Variants[index] = append(l.Variants[index], &Variant{Step: step, Index: index, Start: start})
		}
	}
	return l
}

// Prepare builds the known start of every variant. It returns the first failure.
func (l *Lesson) Prepare() error {
	for _, v := range slices.Concat(l.Variants...) {
		if _, err := v.Start(); err != nil {
			return err
		}
	}
	return nil
}

// Draw returns a random variant of the step at an index.
func (l *Lesson) Draw(index int) *Variant {
	variants := l.Variants[index]
	return variants[rand.IntN(len(variants))]
}

// Find returns the variant that a saved step was played in. If the lesson no longer has that step or that case,
// Find returns nil, and the index of the step at which the learner should continue.
func (l *Lesson) Find(saved save.Step) (v *Variant, index int) {
	index = l.StepIndex(saved.ID)
	if index < 0 {
		return nil, min(max(saved.Index, 0), len(l.Steps)-1)
	}
	for _, v := range l.Variants[index] {
		if v.CaseID() == saved.Case {
			return v, index
		}
	}
	return nil, index
}

func (l *Lesson) isPlayground() bool { return l.ID == play.PlaygroundID || l.ID == play.SandboxID }

// baseOf returns the state on which a step's own set-up runs. Of an earlier step's variants, it uses the first.
func (l *Lesson) baseOf(index int, lessonStart func() (*Start, error)) (*Start, error) {
	if from := l.Steps[index].From; !from.Empty() {
		return l.Variants[l.StepIndex(from.Value)][0].Start()
	}
	if index == 0 || l.IsExam() {
		return lessonStart() // The tasks of an exam do not build on each other.
	}
	return playSolution(l, l.Variants[index-1][0])
}

func (l *Lesson) buildStart(step *play.Step, base func() (*Start, error)) (*Start, error) {
	from, err := base()
	if err != nil {
		return nil, err
	}
	cluster := from.Cluster.Fork()
	generated, err := l.setUpStep(cluster, from.generated, step)
	return &Start{cluster.Snapshot(), generated}, err
}

// setUpStep pauses the step's controllers, runs its set-up scripts, and starts a new journal.
// It takes the files that have been generated so far, and returns them with those that the scripts wrote.
func (l *Lesson) setUpStep(cluster *sim.Cluster, generated memfs.Contents, step *play.Step) (memfs.Contents, error) {
	cluster.Control(func(c observe.Control) { c.Pause(load.Values(step.Paused)) })
	cluster.Advance(0)
	generated, err := l.runSetup(cluster, generated, step.Setup)
	if err == nil && step.Case != nil {
		generated, err = l.runSetup(cluster, generated, step.Case.Setup)
	}
	cluster.Control(observe.Control.ClearJournal)
	return generated, err
}

func (l *Lesson) runSetup(cluster *sim.Cluster, generated memfs.Contents, script play.Script) (memfs.Contents, error) {
	if script.Empty() {
		return generated, nil
	}
	files := memfs.Holding(l.Files, generated)
	output, status, err := command.RunSetup(cluster, files, script.Value)
	if err != nil || status != 0 {
		const format = "%s:%d: the set-up exited with status %d:\n%s"
		return nil, SetupError{fmt.Sprintf(format, l.Path, script.Line, status, command.Tail(output))}
	}
	cluster.Settle(settleTime)
	written := home.Changed(home.Overlay(l.Files, generated), files.Contents())
	return home.Overlay(generated, written), nil
}

// playSolution returns the state in which a step's solution leaves the cluster and the files.
func playSolution(l *Lesson, v *Variant) (*Start, error) {
	r := newRun(l)
	r.unwatched = true
	defer r.Close()
	if err := r.open(v); err != nil {
		return nil, err
	}
	r.step.solve(v.Solution)
	r.step.pacer.settle(longestLine)
	if !r.step.progress.Done {
		return nil, fmt.Errorf("%s:%d: the solution of %s does not finish it", l.Path, v.ID.Line, v.ID.Value)
	}
	return &Start{r.step.cluster.Snapshot(), r.step.files.generated}, nil
}

// CaseID returns the ID of the variant's case, or "" if the step has no cases.
func (v *Variant) CaseID() string {
	if v.Case == nil {
		return ""
	}
	return v.Case.ID.Value
}

// keepsCluster reports whether a learner who has finished the previous step brings their own cluster into this one.
func (v *Variant) keepsCluster() bool { return !v.Fresh && v.From.Empty() && v.Case == nil }
