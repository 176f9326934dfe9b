package engine

import (
	"maps"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/activity"
	"oplab/lessons/internal/save"
	"oplab/sim"
)

// This file turns a step into its saved form and back. Saves, attempts and resets all use that form.

// savesKnownStart reports whether a save must hold the known start in place of the cluster as it is now.
// A shell line cannot be resumed from a save, so the learner runs the cards or the prediction again.
func (s *stepRun) savesKnownStart() bool {
	return s.progress.Busy && s.activities.Status().RunsFromStart
}

// save returns the step's progress and its cluster.
func (s *stepRun) save() save.Step {
	saved := s.saveProgress()
	if !s.savesKnownStart() && s.cluster.activity() != s.startActivity {
		saved.Cluster = s.cluster.Snapshot()
		saved.New = s.baseline.newObjects(s.cluster.view())
	}
	return saved
}

// saveProgress is save without the cluster. The result shares nothing that the step will change.
func (s *stepRun) saveProgress() save.Step {
	p := s.progress
	saved := save.Step{
		ID:        s.variant.ID.Value,
		Case:      s.variant.CaseID(),
		Index:     s.variant.Index,
		Acted:     s.effort.acted(),
		Solved:    s.effort.solved,
		Carried:   s.effort.carried,
		Disturbed: s.effort.disturbed,
		Hints:     p.Hints,
		Choice:    p.Choice,
		Placed:    maps.Clone(p.Placed),
		Order:     slices.Clone(p.Order),
		LeftOut:   maps.Clone(p.LeftOut),
	}
	if s.savesKnownStart() {
		return saved // The other fields describe a cluster that is not saved.
	}
	saved.Generated = s.files.generatedInStep()
	saved.LastEnded = s.lastLine.id
	saved.Done = p.Done
	saved.LastRun = p.LastRun
	saved.Stale = p.Stale
	saved.Round = p.Round
	saved.Prediction = p.Prediction
	saved.Results = maps.Clone(p.Results)
	dropUnfinished(saved.Results)
	saved.Goals = map[string]save.Goal{}
	for i, goal := range s.variant.Goals {
		saved.Goals[goal.Key()] = save.Goal{Met: p.Goals[i].Met, Reply: p.Goals[i].Reply}
	}
	return saved
}

func dropUnfinished(results map[string]*play.Result) {
	maps.DeleteFunc(results, func(_ string, result *play.Result) bool { return !result.Ended() })
}

// capture returns the step as an attempt that the learner can come back to.
func (s *stepRun) capture() *attempt {
	s.recordMoment()
	a := &attempt{step: s.save(), files: s.files.capture(), history: s.history.Clone(), shared: s.sharedMemory()}
	a.measure()
	return a
}

// restore starts the step from an attempt. The caller has already restored the attempt's files.
func (s *stepRun) restore(a *attempt) {
	saved := a.step
	if saved.Cluster == nil {
		s.beginAtStart()
	} else {
		s.begin(saved.Cluster.Fork())
		s.baseline.except = saved.New
		s.fromSave = a.shared == sim.Memory{}
	}
	if saved.Cluster != nil || saved.Round > 0 {
		s.runner.stop() // The tasks that start the activity had run before the save.
	}
	s.files.restore(saved.Generated)

	s.effort.reset() // Updating the lesson's files is not the learner's work.
	s.effort.actedEarlier = saved.Acted
	s.effort.carried = saved.Carried
	s.effort.solved = saved.Solved
	s.effort.disturbed = saved.Disturbed

	s.restoreProgress(saved)
	s.update()
	s.history.Restore(a.history)
	s.recordMoment()
}

// restoreProgress takes whatever still fits the step, which its author may have edited since the save.
func (s *stepRun) restoreProgress(saved save.Step) {
	p := s.progress
	p.Done = saved.Done
	p.Hints = min(saved.Hints, len(s.variant.Hints))
	for i, goal := range s.variant.Goals {
		state := saved.Goals[goal.Key()]
		p.Goals[i].Met = state.Met
		p.Goals[i].Reply = state.Reply
	}
	s.activities.Restore(&play.Progress{
		Results:    saved.Results,
		LastRun:    saved.LastRun,
		Placed:     saved.Placed,
		Order:      saved.Order,
		LeftOut:    saved.LeftOut,
		Stale:      saved.Stale,
		Round:      saved.Round,
		Choice:     saved.Choice,
		Prediction: saved.Prediction,
	})
	s.lastLine = lineResult{saved.LastEnded, p.Results[saved.LastEnded]}
	if saved.LastEnded == activity.PredictionID && p.Prediction != nil {
		s.lastLine.result = p.Prediction
	}
}

// resetPoint returns what branch needs to continue from a moment before a reset.
func (s *stepRun) resetPoint() *resetPoint {
	return &resetPoint{progress: s.saveProgress(), baseline: s.baseline, fromSave: s.fromSave}
}

// branch makes the moment that the learner has rewound to the present. The learner's files do not change.
func (s *stepRun) branch() {
	s.runner.stop()
	cluster, reset := s.history.Branch()
	s.cluster = liveCluster{cluster}
	s.startActivity = notKnownStart
	s.replaced = "The cluster goes on from an earlier moment. Your files are not changed."
	s.pacer.reset()
	if reset != nil {
		s.baseline = reset.baseline
		s.fromSave = reset.fromSave
		s.restoreProgress(reset.progress)
	}
	// The lines that were running have been stopped, so their results will never be complete.
	dropUnfinished(s.progress.Results)
	if !s.progress.Solution.Ended() {
		s.progress.Solution = nil
	}
	s.progress.Refused = nil
	s.announce("The cluster goes on from here.")
}

// sharedMemory returns the memory that the cluster may have in common with every other learner's.
func (s *stepRun) sharedMemory() sim.Memory {
	if s.fromSave {
		return sim.Memory{}
	}
	return s.start.Cluster.Memory()
}

// unsharedSize returns how much of a cluster's memory belongs to one learner.
func unsharedSize(all, shared sim.Memory) play.Size {
	return play.Size{Present: max(0, all.Objects-shared.Objects), Kept: max(0, all.Records-shared.Records)}
}
