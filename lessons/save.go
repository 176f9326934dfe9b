package lessons

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/memfs"
	"oplab/internal/object"
	"oplab/internal/play"
	"oplab/sim"
)

// saveVersion numbers the format of [saved]. Every later release must read each version: see docs/progress.md.
const saveVersion = 1

// saved is a run or a sitting as JSON. It names things by id, so that it outlasts edits to the lesson.
type saved struct {
	Version int               `json:"version"`
	Files   memfs.Contents    `json:"files,omitempty"`
	Given   map[string]string `json:"given,omitempty"`
	Step    savedStep         `json:"step,omitzero"`
	Sitting *savedSitting     `json:"sitting,omitempty"`
}

// MarshalJSON adds the step's cluster by hand, so that the encoder does not read all of it again.
func (s saved) MarshalJSON() ([]byte, error) {
	type fields saved
	cluster := s.Step.Cluster
	s.Step.Cluster = nil
	data, err := json.Marshal(fields(s))
	if err != nil || cluster == nil {
		return data, err
	}
	objects, err := cluster.MarshalJSON()
	return slices.Concat(data[:len(data)-len("}}")], []byte(`,"cluster":`), objects, []byte("}}")), err // With no sitting, the step comes last.
}

type savedStep struct {
	ID   string `json:"id"`
	Case string `json:"case,omitempty"`
	// Index is where to go on if the step has been removed.
	Index int `json:"index"`
	// Cluster is nil while it is just the known start. New lists its objects that were made during the step.
	Cluster *sim.Snapshot `json:"cluster,omitempty"`
	New     []types.UID   `json:"new,omitempty"`

	Done       bool                    `json:"done,omitempty"`
	Hints      int                     `json:"hints,omitempty"`
	Goals      map[string]savedGoal    `json:"goals,omitempty"`
	Results    map[string]*play.Result `json:"results,omitempty"`
	LastRun    string                  `json:"lastRun,omitempty"`
	LastEnded  string                  `json:"lastEnded,omitempty"`
	Placed     map[string]string       `json:"placed,omitempty"`
	Order      []string                `json:"order,omitempty"`
	LeftOut    map[string]bool         `json:"leftOut,omitempty"`
	Stale      bool                    `json:"stale,omitempty"`
	Round      int                     `json:"round,omitempty"`
	Choice     string                  `json:"choice,omitempty"`
	Prediction *play.Result            `json:"prediction,omitempty"`
}

type savedGoal struct {
	Met   bool   `json:"met,omitempty"`
	Reply string `json:"reply,omitempty"`
}

// beginning is the objects that a learner began a step with: those of a reader, less some.
type beginning struct {
	object.Reader
	less []types.UID
}

func (b beginning) lacks(resource schema.GroupResource, namespace, name string, uid types.UID) bool {
	was := b.Get(resource, namespace, name)
	return was == nil || was.UID != uid || slices.Contains(b.less, uid)
}

func (h *home) save() saved {
	return saved{Version: saveVersion, Files: h.Contents(), Given: maps.Clone(h.given)}
}

func (r *run) Save() json.Marshaler {
	s := r.save()
	s.Step = r.saveStep()
	return s
}

func (r *run) saveStep() savedStep {
	p := r.progress
	s := savedStep{
		ID: r.step().ID.Value, Case: r.form.caseID(), Index: r.index, Hints: p.Hints, Choice: p.Choice,
		Placed: maps.Clone(p.Placed), Order: slices.Clone(p.Order), LeftOut: maps.Clone(p.LeftOut),
	}
	// A line cannot go on from the middle. Cards and predictions run from the known start, so they go back to it.
	if p.Busy && (r.step().Order != nil || r.predicting()) {
		return s
	}
	s.Done, s.LastRun, s.LastEnded, s.Stale, s.Round, s.Prediction = p.Done, p.LastRun, r.last.id, p.Stale, p.Round, p.Prediction
	s.Results, s.Goals = maps.Clone(p.Results), map[string]savedGoal{}
	maps.DeleteFunc(s.Results, func(_ string, result *play.Result) bool { return !result.Ended() })
	for i, goal := range r.step().Goals {
		s.Goals[goal.Key()] = savedGoal{p.Goals[i].Met, p.Goals[i].Reply}
	}
	if r.activity() == r.pristine {
		return s
	}
	s.Cluster = r.cluster.Snapshot()
	view := r.view()
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			if r.began.lacks(o.Resource, o.Namespace, o.Name, o.UID) {
				s.New = append(s.New, o.UID)
			}
		}
	}
	return s
}

func readSaved(data []byte) (s saved, err error) {
	if err = json.Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("%w: %w", play.ErrUnreadable, err)
	}
	if s.Version != saveVersion {
		return s, fmt.Errorf("%w: it is in format %d, and this program reads format %d", play.ErrUnreadable, s.Version, saveVersion)
	}
	return s, nil
}

func (l *lesson) resume(data []byte) (play.Run, error) {
	s, err := readSaved(data)
	if err != nil {
		return nil, err
	}
	r := newRun(l)
	r.home = newHome(s.Files, s.Given)
	if err := r.restore(s.Step); err != nil {
		return nil, err
	}
	return r, nil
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

func (r *run) restore(s savedStep) error {
	index, f := r.lesson.findForm(s)
	if f == nil {
		return r.open(index)
	}
	start, err := f.start()
	if err != nil {
		return err
	}
	r.enter(index, f, start)
	if r.furnishStep(false); s.Cluster == nil {
		r.restart()
	} else {
		r.use(s.Cluster.Fork())
		r.began.less = s.New
	}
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
