package engine

import (
	"slices"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine/history"
	"oplab/lessons/internal/home"
	"oplab/lessons/internal/save"
	"oplab/sim"
)

// A step keeps up to maxUndos earlier attempts. Every save writes them all, so all but the latest must together fit
// in maxUndoBytes.
const (
	maxUndos     = 4
	maxUndoBytes = 16 << 20
)

// attempt is a learner's work in one step, kept so that they can come back to it.
// A save may read its data on another goroutine, so an attempt never changes. Methods return changed copies.
type attempt struct {
	step  save.Step
	files home.Snapshot
	// replacedBy is the action that replaced the attempt. It is set only in an [undoList].
	replacedBy string
	// history is nil if the attempt has been compacted or decoded from a save.
	history *history.History[resetPoint]
	// shared is the memory that the cluster has in common with the known start. A decoded cluster shares none.
	shared sim.Memory
	// bytes estimates the memory that only this attempt holds.
	bytes int
}

// measure sets the size of an attempt that is still being built.
func (a *attempt) measure() {
	a.bytes = a.files.Bytes() + a.history.Bytes()
	if a.step.Cluster != nil {
		size := unsharedSize(a.step.Cluster.Memory(), a.shared)
		a.bytes += size.Present + size.Kept
	}
}

// replaced returns a copy that says which action replaced the attempt.
func (a *attempt) replaced(action string) *attempt {
	copied := *a
	copied.replacedBy = action
	return &copied
}

// compacted returns a copy without the history and the traces of writes. A save leaves those out too.
func (a *attempt) compacted() *attempt {
	copied := *a
	copied.history = nil
	if a.step.Cluster != nil {
		cluster := a.step.Cluster.Fork()
		cluster.Control(observe.Control.Compact)
		copied.step.Cluster = cluster.Snapshot()
	}
	copied.measure()
	return &copied
}

// undoList holds the earlier attempts at one step. Undo brings back the first. A list is never changed in place.
type undoList []*attempt

// push returns the list with an attempt in front, and without the oldest attempts if they no longer fit.
func (l undoList) push(a *attempt, action string) undoList {
	return slices.Concat(undoList{a.replaced(action)}, l[:l.fitting()])
}

// fitting returns how many of the attempts would be kept by the next push.
func (l undoList) fitting() int {
	total := 0
	for i, a := range l {
		total += a.bytes
		if i == maxUndos-1 || total > maxUndoBytes {
			return i
		}
	}
	return len(l)
}

// full reports whether the next push would drop an attempt that the learner may still want. A learner who finished
// a case and then asked for another one no longer needs the first, and may go through many cases.
func (l undoList) full() bool {
	wanted := func(a *attempt) bool { return !a.step.Done || a.replacedBy != play.Redraw }
	return slices.ContainsFunc(l[l.fitting():], wanted)
}

// canRotateWith reports whether a step may hold both the list and a current attempt. The limit does not count the
// current attempt or the latest one. Undo gives each attempt those places in turn, so the two largest are not counted.
func (l undoList) canRotateWith(current *attempt) bool {
	all := slices.Concat(l, undoList{current})
	slices.SortFunc(all, func(a, b *attempt) int { return a.bytes - b.bytes })
	return all[:max(0, len(all)-2)].bytes() <= maxUndoBytes
}

func (l undoList) bytes() (total int) {
	for _, a := range l {
		total += a.bytes
	}
	return total
}

func (l undoList) compacted() (compacted undoList) {
	for _, a := range l {
		compacted = append(compacted, a.compacted())
	}
	return compacted
}

// leftStep is what a run keeps of a step that the learner has left. The zero value is a step that was never visited.
type leftStep struct {
	// work is the step as the learner left it. It is nil if the step will start again on the next visit.
	work *attempt
	undo undoList
	// memoryOnly is true if the step is not saved.
	memoryOnly bool
}

// undoAfterRestart returns the undo list that the step gets if an action starts it again.
func (s leftStep) undoAfterRestart(action string) undoList {
	if s.work == nil {
		return s.undo
	}
	saved := s.work.step
	switch {
	case len(s.undo) > 0 && (saved.Solved || !saved.Acted):
		return s.undo // The learner's own work is in the list already, and must stay first.
	case !saved.Acted && !saved.Carried:
		return nil
	}
	return s.undo.push(s.work, action)
}

// attempts returns the step's work, if it has any, followed by its undo list.
func (s leftStep) attempts() undoList {
	if s.work == nil {
		return s.undo
	}
	return slices.Concat(undoList{s.work}, s.undo)
}

func (s leftStep) bytes() int {
	if s.work == nil {
		return s.undo.bytes()
	}
	return s.work.bytes + s.undo.bytes()
}
