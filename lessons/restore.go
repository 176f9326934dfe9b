package lessons

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/sim"
)

func readSaved(data []byte) (s saved, err error) {
	if err = json.Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("%w: %w", play.ErrUnreadable, err)
	}
	switch s.Version {
	case 1:
		s.upgrade()
	case saveVersion:
	default:
		return s, fmt.Errorf("%w: it is in format %d, and this program reads up to format %d", play.ErrUnreadable, s.Version, saveVersion)
	}
	return s, nil
}

// upgrade turns format 1 into format 2. Format 1 does not say whether the learner has acted, so they are taken to have.
// The tasks of its exam share one home, of which each gets a copy.
func (s *saved) upgrade() {
	s.Step.Acted = true
	if s.Sitting == nil {
		return
	}
	for i := range s.Sitting.Tasks {
		if task := &s.Sitting.Tasks[i]; task.Opened {
			task.Acted, task.savedHome = true, s.savedHome
		}
	}
}

func (l *lesson) resume(data []byte) (play.Run, error) {
	s, err := readSaved(data)
	if err != nil {
		return nil, err
	}
	r, err := l.resumeRun(s.savedHome, s.Step, s.Undo)
	if err != nil {
		return nil, err
	}
	for _, a := range s.Left {
		if a = l.adopt(a); a != nil && a.ID != r.step().ID.Value {
			r.left[a.ID] = a
		}
	}
	return r, nil
}

func (l *lesson) resumeRun(files savedHome, step savedStep, undo *attempt) (*run, error) {
	r := newRun(l)
	r.home = newHome(files.Files, files.Given)
	if err := r.restore(step, nil); err != nil {
		return nil, err
	}
	if undo = l.adopt(undo); undo != nil && undo.ID == r.step().ID.Value {
		r.undo = undo
	}
	return r, nil
}

// adopt readies an attempt that has been read. It returns nil for nil, and for one whose step has left the lesson.
func (l *lesson) adopt(a *attempt) *attempt {
	if a == nil {
		return nil
	}
	if _, f := l.findForm(a.savedStep); f == nil {
		return nil
	}
	a.measure()
	a.Undo = l.adopt(a.Undo)
	return a
}

// findForm returns nil if the lesson no longer has the step, or the step that case.
func (l *lesson) findForm(s savedStep) (index int, _ *form) {
	if index = l.StepIndex(s.ID); index < 0 {
		return min(max(s.Index, 0), len(l.Steps)-1), nil
	}
	if i := slices.IndexFunc(l.forms[index], func(f *form) bool { return f.caseID() == s.Case }); i >= 0 {
		return index, l.forms[index][i]
	}
	return index, nil
}

// restore makes a saved step the present one, and puts back some files with it.
func (r *run) restore(s savedStep, files map[string]fileState) error {
	index, f := r.lesson.findForm(s)
	if f == nil {
		return r.open(index)
	}
	start, err := f.start()
	if err != nil {
		return err
	}
	if len(files) > 0 {
		if err := r.restoreFiles(files); err != nil {
			return err
		}
	}
	r.enter(index, f, start)
	if s.Cluster == nil {
		r.take(start.cluster.Fork())
		r.pristine, r.loaded = r.activity(), false
	} else {
		r.take(s.Cluster.Fork())
		r.began.less, r.loaded = s.New, s.shared == sim.Memory{}
	}
	r.made = overlay(r.made, s.Made)
	r.refurnish()
	r.effort = r.noEffort()
	r.effort.actedBefore, r.effort.carried, r.effort.solved, r.effort.disturbed = s.Acted, s.Carried, s.Solved, s.Disturbed
	if s.Cluster != nil || s.Round > 0 {
		r.plan = nil // The round's line has run.
	}
	r.restoreProgress(s)
	r.carryOn()
	r.judge()
	return nil
}

// restoreProgress takes whatever still fits the step.
func (r *run) restoreProgress(s savedStep) {
	step, p := r.step(), r.progress
	p.Done, p.Hints = s.Done, min(s.Hints, len(step.Hints))
	for i, goal := range step.Goals {
		p.Goals[i].Met, p.Goals[i].Reply = s.Goals[goal.Key()].Met, s.Goals[goal.Key()].Reply
	}
	for _, id := range runnableIDs(step) {
		if result := s.Results[id]; result != nil {
			if p.Results[id] = result; id == s.LastRun {
				p.LastRun = id
			}
		}
	}
	r.last = ended{s.LastEnded, p.Results[s.LastEnded]}
	switch {
	case step.Sort != nil:
		for card, box := range s.Placed {
			_ = r.place(card, box) // A card or a box may have gone.
		}
		r.remark = nil
	case step.Order != nil && slices.Equal(slices.Sorted(slices.Values(s.Order)), slices.Sorted(slices.Values(p.Order))):
		p.Order, p.Stale = s.Order, s.Stale
		maps.Copy(p.LeftOut, s.LeftOut)
	case step.Predict != nil && step.Predict.Option(s.Choice) != nil:
		if p.Choice, p.Prediction = s.Choice, s.Prediction; s.LastEnded == predictionID {
			r.last.result = s.Prediction
		}
	case step.Control != nil:
		p.Round = min(s.Round, len(step.Control.Rounds))
	}
}

func runnableIDs(step *play.Step) (ids []string) {
	for _, button := range step.Buttons {
		ids = append(ids, button.ID.Value)
	}
	for _, s := range step.Switches {
		ids = append(ids, s.ID.Value)
	}
	if step.Order != nil {
		ids = append(ids, values(step.Order.Start)...)
	}
	if step.Control != nil {
		for _, move := range step.Control.Moves {
			ids = append(ids, move.ID.Value)
		}
	}
	return ids
}
