package engine

import "oplab/internal/cluster/object"

// effort tracks whether a step holds any of the learner's own work. The run uses that to decide what is worth keeping.
type effort struct {
	*stepState
	// actedThisVisit is true once the learner has done something since they came to the step.
	actedThisVisit bool
	// actedEarlier is true if they had done something on an earlier visit.
	actedEarlier bool
	// carried is true if they brought their own cluster into the step.
	carried bool
	// solved is true while the step holds the lesson's solution, to which they have added nothing.
	solved bool
	// disturbed is true from a teacher's drill until the learner next acts.
	disturbed bool

	// These describe the home and the cluster at the last reset, so that a terminal's changes can be detected.
	fileChanges int
	lastCommand *object.Command
}

// reset treats the cluster and the files as they are now as holding no work.
func (e *effort) reset() {
	*e = effort{stepState: e.stepState, fileChanges: e.home.Changes(), lastCommand: e.cluster.lastCommand()}
}

// noteAction records that the learner has done something of their own.
func (e *effort) noteAction() {
	e.actedThisVisit = true
	e.solved = false
	e.disturbed = false
}

// noteSolution records that the learner has asked for the solution.
func (e *effort) noteSolution() {
	e.actedThisVisit = true
	e.solved = true
}

// actedNow reports whether the learner has done something on this visit.
// It includes changes that a terminal has made but has not reported yet.
func (e *effort) actedNow() bool {
	if e.actedThisVisit || e.home.Changes() != e.fileChanges {
		return true
	}
	command := e.cluster.lastCommand()
	return command != e.lastCommand && command != nil && command.By != object.Lesson
}

// acted reports whether the learner has done something on any visit.
func (e *effort) acted() bool { return e.actedEarlier || e.actedNow() }

// hasWork reports whether replacing the step's cluster could lose something of the learner's.
func (e *effort) hasWork() bool { return e.carried || e.acted() }
