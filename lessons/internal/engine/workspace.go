package engine

import (
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
)

// Workspace is a run as its terminals and its editor use it. It implements [play.Workspace].
type Workspace struct{ run *Run }

// Cluster returns the learner's cluster. A reset or a move to another step replaces the cluster.
func (w *Workspace) Cluster() *sim.Cluster { return w.run.step.cluster.Cluster }

// Name implements [play.Workspace].
func (w *Workspace) Name() string { return "" }

// Step implements [play.Workspace].
func (w *Workspace) Step() *play.Step { return w.run.step.variant.Step }

// Home implements [play.Workspace].
func (w *Workspace) Home() *memfs.FS { return w.run.home.FS }

// NewFiles implements [play.Workspace].
func (w *Workspace) NewFiles() (remarks []string, changed bool) { return w.run.home.TakeRemarks() }

// Replaced implements [play.Workspace].
func (w *Workspace) Replaced() string { return w.run.replaced }

// SetPace implements [play.Workspace].
func (w *Workspace) SetPace(pace play.Pace) { w.run.pace = pace }

// RunControllers implements [play.Workspace].
func (w *Workspace) RunControllers() { w.run.step.pacer.runControllers() }

// RecordWrites implements [play.Workspace].
func (w *Workspace) RecordWrites(line string) bool {
	s := w.run.step
	revision := s.cluster.revision()
	objectsChanged := revision != s.goals.checkedRevision && revision != s.pacer.workedRevision
	if !objectsChanged && !s.goals.outsideChanged() {
		if s.home.Changes() != s.goals.checkedFileChanges {
			s.effort.noteAction()
			s.goals.check()
		}
		return false
	}
	if line != "" {
		s.effort.noteAction()
		s.cluster.addToJournal(observe.Entry{Kind: observe.Action, Text: line})
	}
	s.recordMoment()
	if !s.pacer.paused() {
		s.pacer.playing = nil // The decision may be hiding the object that was just written.
	}
	s.progress.Lane = ""
	s.goals.check()
	return true
}
