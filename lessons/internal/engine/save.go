package engine

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
	"oplab/lessons/internal/home"
	"oplab/lessons/internal/save"
)

// Save implements [play.Run].
func (r *Run) Save() json.Marshaler { return r.document() }

// document captures the run. It copies no object and no file, and later changes to the run do not affect it.
func (r *Run) document() save.Document {
	d := save.Document{
		Version: save.Version,
		Home:    save.Home{Files: r.home.Contents(), Given: r.home.Given()},
		Step:    r.step.save(),
		Undo:    encodeAttempts(r.undo),
	}
	for _, id := range slices.Sorted(maps.Keys(r.left)) {
		if step := r.left[id]; !step.memoryOnly {
			d.Left = append(d.Left, encodeAttempts(step.attempts()))
		}
	}
	return d
}

// Share implements [play.Run].
func (r *Run) Share(playgroundStep string, secrets ...string) json.Marshaler {
	files := r.home.Contents()
	maps.DeleteFunc(files, func(_ string, data []byte) bool {
		return slices.ContainsFunc(secrets, func(secret string) bool { return bytes.Contains(data, []byte(secret)) })
	})
	shown := r.step.cluster.Cluster
	if r.step.history.InPast() {
		shown = r.step.history.Shown()
	}
	cluster := shown.Snapshot().Fork()
	cluster.Control(func(c observe.Control) { c.Anonymize(rand.Text()) })
	d := save.Document{
		Version: save.Version,
		Home:    save.Home{Files: files},
		Step:    save.Step{ID: playgroundStep, Cluster: cluster.Snapshot(), Carried: true},
	}
	if r.lesson.isPlayground() {
		d.Given = r.home.Given() // A starter file that the sender has deleted then stays deleted.
	}
	return d
}

// Size implements [play.Run].
func (r *Run) Size() play.Size {
	size := unsharedSize(r.step.cluster.Memory(), r.step.sharedMemory())
	size.Present += r.home.Bytes()
	size.Kept += r.step.history.Bytes() + r.undo.bytes()
	for _, step := range r.left {
		size.Kept += step.bytes()
	}
	return size
}

// Resume continues a saved run. The lesson may have been edited since: work in a step or a case that no longer exists
// is dropped, and the rest is kept.
func Resume(l *Lesson, d save.Document) (*Run, error) {
	r := newRun(l)
	r.home = home.New(d.Files, d.Given)
	if err := r.returnTo(&attempt{step: d.Step}); err != nil {
		return nil, err
	}
	if d.Undo != nil && d.Undo.ID == r.stepID() {
		r.undo = decodeAttempts(l, d.Undo)
	}
	for _, first := range d.Left {
		attempts := decodeAttempts(l, first)
		switch {
		case len(attempts) == 0 || first.ID == r.stepID():
		case first.ReplacedBy == "":
			r.left[first.ID] = leftStep{work: attempts[0], undo: slices.Clone(attempts[1:])}
		default:
			r.left[first.ID] = leftStep{undo: attempts}
		}
	}
	return r, nil
}

// encodeAttempts returns the linked list in which attempts are saved. It returns nil if there are none.
func encodeAttempts(attempts undoList) (first *save.Attempt) {
	for _, a := range slices.Backward(attempts) {
		first = &save.Attempt{Step: a.step, Files: a.files, ReplacedBy: a.replacedBy, Undo: first}
	}
	return first
}

// decodeAttempts reverses encodeAttempts. It stops at the first attempt whose step or case no longer exists.
func decodeAttempts(l *Lesson, first *save.Attempt) (attempts undoList) {
	for saved := first; saved != nil; saved = saved.Undo {
		if v, _ := l.Find(saved.Step); v == nil {
			break
		}
		a := &attempt{step: saved.Step, files: saved.Files, replacedBy: saved.ReplacedBy}
		a.measure()
		attempts = append(attempts, a)
	}
	return attempts
}
