package lessons

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/sim"
)

// saveVersion numbers the format of [saved]. Every later release must read each version: see docs/progress.md.
const saveVersion = 2

// saved is a run or a sitting as JSON. It names things by id, so that it outlasts edits to the lesson.
type saved struct {
	Version int `json:"version"`
	savedHome
	// Left holds the other steps that the learner has been on, and Undo what the present step can go back to.
	Left    []*attempt    `json:"left,omitempty"`
	Undo    *attempt      `json:"undo,omitempty"`
	Step    savedStep     `json:"step,omitzero"`
	Sitting *savedSitting `json:"sitting,omitempty"`
}

type savedHome struct {
	Files memfs.Contents    `json:"files,omitempty"`
	Given map[string]string `json:"given,omitempty"`
}

type savedStep struct {
	ID   string `json:"id"`
	Case string `json:"case,omitempty"`
	// Index is where to go on if the step has been removed.
	Index int `json:"index"`
	// Cluster is nil while it is just the known start. New lists its objects that were made during the step.
	Cluster *sim.Snapshot `json:"cluster,omitempty"`
	New     []types.UID   `json:"new,omitempty"`

	// Made is what the step's own lines have written, on top of the known start's files.
	Made memfs.Contents `json:"made,omitempty"`
	// These are those of [effort].
	Solved    bool `json:"solved,omitempty"`
	Acted     bool `json:"acted,omitempty"`
	Carried   bool `json:"carried,omitempty"`
	Disturbed bool `json:"disturbed,omitempty"`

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

	// shared is the memory that Cluster has in common with the known start, which is none once it has been through JSON.
	shared sim.Memory
	// clusterBytes is the rest, once it has been measured.
	clusterBytes int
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

func (h *home) save() savedHome { return savedHome{Files: h.Contents(), Given: maps.Clone(h.given)} }

func (r *run) Save() json.Marshaler {
	s := saved{Version: saveVersion, savedHome: r.save(), Step: r.saveStep(), Undo: r.undo}
	for _, id := range slices.Sorted(maps.Keys(r.left)) {
		if !r.left[id].spare {
			s.Left = append(s.Left, r.left[id])
		}
	}
	return s
}

// restartsWhenSaved is true while cards or a prediction run. A line cannot go on from the middle, and they run from the known start.
func (r *run) restartsWhenSaved() bool {
	return r.progress.Busy && (r.step().Order != nil || r.predicting())
}

// saveProgress is saveStep without the cluster.
func (r *run) saveProgress() savedStep {
	p := r.progress
	s := savedStep{
		ID: r.step().ID.Value, Case: r.form.caseID(), Index: r.index, Hints: p.Hints, Choice: p.Choice,
		Placed: maps.Clone(p.Placed), Order: slices.Clone(p.Order), LeftOut: maps.Clone(p.LeftOut),
		Acted: r.acted(), Solved: r.effort.solved, Carried: r.effort.carried, Disturbed: r.effort.disturbed,
	}
	if r.restartsWhenSaved() {
		return s
	}
	s.Done, s.LastRun, s.LastEnded, s.Stale, s.Round, s.Prediction = p.Done, p.LastRun, r.last.id, p.Stale, p.Round, p.Prediction
	s.Results, s.Goals, s.Made = maps.Clone(p.Results), map[string]savedGoal{}, maps.Clone(r.made)
	maps.DeleteFunc(s.Results, func(_ string, result *play.Result) bool { return !result.Ended() })
	maps.DeleteFunc(s.Made, func(name string, data []byte) bool {
		atStart, existed := r.start.made[name]
		return existed && bytes.Equal(atStart, data)
	})
	for i, goal := range r.step().Goals {
		s.Goals[goal.Key()] = savedGoal{p.Goals[i].Met, p.Goals[i].Reply}
	}
	return s
}

func (r *run) saveStep() savedStep {
	s := r.saveProgress()
	if r.restartsWhenSaved() || r.activity() == r.pristine {
		return s
	}
	s.Cluster, s.shared = r.cluster.Snapshot(), r.shared()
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
