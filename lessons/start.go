package lessons

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"oplab/internal/observe"
	"oplab/internal/play"
	"oplab/sim"
	"oplab/sim/shell"
)

// settleTime is how long a cluster may take to come to rest after a set-up or a solution.
// One that never does, such as one with a crashing pod, is taken as it is then.
const settleTime = 2 * time.Minute

// prepareStarts arranges for each step's known start to be built once, when it is first needed.
// Every learner then gets a fork of it.
func (l *lesson) prepareStarts(newCluster func() *sim.Snapshot) {
	l.stock = sync.OnceValue(func() (revision int64) {
		newCluster().Fork().Inspect(func(c observe.Cluster) { _, revision = c.Objects() })
		return revision
	})
	for i, step := range l.Steps {
		l.starts = append(l.starts, sync.OnceValues(func() (*sim.Snapshot, error) {
			cluster, err := l.clusterBefore(i, newCluster)
			if err == nil {
				err = l.setUp(cluster, step.Setup)
			}
			if err != nil {
				return nil, err
			}
			cluster.Inspect(observe.Cluster.ClearJournal)
			return cluster.Snapshot(), nil
		}))
	}
}

// clusterBefore returns what a step's own set-up starts from.
func (l *lesson) clusterBefore(index int, newCluster func() *sim.Snapshot) (*sim.Cluster, error) {
	if index == 0 {
		cluster := newCluster().Fork()
		return cluster, l.setUp(cluster, l.Setup)
	}
	if from := l.Steps[index].From; !from.Empty() {
		start, err := l.starts[l.StepIndex(from.Value)]()
		if err != nil {
			return nil, err
		}
		return start.Fork(), nil
	}
	r := newRun(l)
	defer r.Close()
	if err := r.open(index - 1); err != nil {
		return nil, err
	}
	r.solve()
	if r.settle(); !r.progress.Done {
		previous := l.Steps[index-1].ID
		return nil, fmt.Errorf("%s/lesson.yaml:%d: the solution of %s does not finish it", l.ID, previous.Line, previous.Value)
	}
	return r.cluster, nil
}

func (l *lesson) setUp(cluster *sim.Cluster, script play.Script) error {
	if script.Empty() {
		return nil
	}
	var output bytes.Buffer
	status, err := shell.New(cluster, l.files).Run(context.Background(), stopOnError+"\n"+script.Value, &output, &output)
	if err != nil {
		return err
	}
	if status != 0 {
		return fmt.Errorf("%s/lesson.yaml:%d: the set-up exited with status %d:\n%s", l.ID, script.Line, status, output.String())
	}
	cluster.Settle(settleTime)
	return nil
}
