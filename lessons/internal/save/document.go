package save

import (
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
	"oplab/lessons/internal/home"
	"oplab/sim"
)

// Version is the version of the format that this program writes.
const Version = 2

// Document is one learner's work in one lesson, or in the exam.
type Document struct {
	Version int `json:"version"`
	Home
	// Left holds the other steps that the learner has visited.
	Left []*Attempt `json:"left,omitempty"`
	// Undo is the first of the earlier attempts at the current step.
	Undo *Attempt `json:"undo,omitempty"`
	// Step is the current step.
	Step Step `json:"step,omitzero"`
	// Exam is nil for a lesson. For the exam, it takes the place of all the other fields but Version.
	Exam *Exam `json:"sitting,omitempty"`
}

// Home is the learner's files.
type Home struct {
	Files memfs.Contents `json:"files,omitempty"`
	// Given holds the digest of each file as the lesson last gave it.
	Given map[string]string `json:"given,omitempty"`
}

// Step is the learner's cluster and progress in one step.
type Step struct {
	ID   string `json:"id"`
	Case string `json:"case,omitempty"`
	// Index is the position at which to continue if the lesson no longer has the step.
	Index int `json:"index"`
	// Cluster is nil if the cluster was still the step's known start.
	Cluster *sim.Snapshot `json:"cluster,omitempty"`
	// New lists the objects of Cluster that were created during the step.
	New []types.UID `json:"new,omitempty"`
	// Generated holds the files that the step's own shell lines have written since the known start.
	Generated memfs.Contents `json:"made,omitempty"`

	// Solved is true if the step holds the lesson's solution, to which the learner has added nothing.
	Solved bool `json:"solved,omitempty"`
	// Acted is true if the learner has done something in the step.
	Acted bool `json:"acted,omitempty"`
	// Carried is true if the learner brought their own cluster into the step.
	Carried bool `json:"carried,omitempty"`
	// Disturbed is true if a teacher's drill has run since the learner last acted.
	Disturbed bool `json:"disturbed,omitempty"`
	// LastEnded is the ID of the step's latest shell line to have ended.
	LastEnded string `json:"lastEnded,omitempty"`

	// The other fields are those of [play.Progress]. The keys of Goals come from [play.Goal.Key].
	Done       bool                    `json:"done,omitempty"`
	Hints      int                     `json:"hints,omitempty"`
	Goals      map[string]Goal         `json:"goals,omitempty"`
	Results    map[string]*play.Result `json:"results,omitempty"`
	LastRun    string                  `json:"lastRun,omitempty"`
	Placed     map[string]string       `json:"placed,omitempty"`
	Order      []string                `json:"order,omitempty"`
	LeftOut    map[string]bool         `json:"leftOut,omitempty"`
	Stale      bool                    `json:"stale,omitempty"`
	Round      int                     `json:"round,omitempty"`
	Choice     string                  `json:"choice,omitempty"`
	Prediction *play.Result            `json:"prediction,omitempty"`
}

// Goal is the state of one goal.
type Goal struct {
	Met   bool   `json:"met,omitempty"`
	Reply string `json:"reply,omitempty"`
}

// Attempt is work in a step that the learner can come back to.
type Attempt struct {
	Step
	// Files holds the files that differ from one attempt to another.
	Files home.Snapshot `json:"files,omitempty"`
	// ReplacedBy is the action that replaced the attempt, such as [play.Reset]. It is empty if the learner only
	// went to another step.
	ReplacedBy string `json:"replacedBy,omitempty"`
	// Undo is the next of the step's earlier attempts.
	Undo *Attempt `json:"undo,omitempty"`
}

// Exam is a learner's exam. Its first five fields are those of [play.ExamState].
type Exam struct {
	Seed    uint64            `json:"seed,omitempty"`
	Started time.Time         `json:"started"`
	Limit   time.Duration     `json:"limit"`
	Ended   time.Time         `json:"ended,omitzero"`
	Results []play.TaskResult `json:"results,omitempty"`
	// Current is the index of the task on the screen, and Since is when the learner opened that task.
	Current int       `json:"at"`
	Since   time.Time `json:"since"`
	// Tasks is empty once the exam has been marked.
	Tasks []Task `json:"tasks,omitempty"`
}

// Task is one task of an exam. If the learner has not opened it, only its ID, Case and Index are set.
type Task struct {
	Step
	Home
	Undo   *Attempt      `json:"undo,omitempty"`
	Opened bool          `json:"opened,omitempty"`
	Spent  time.Duration `json:"spent,omitempty"`
}

// Read decodes a document of any version, and upgrades it to [Version]. Its errors wrap [play.ErrUnreadable].
func Read(data []byte) (Document, error) {
	var d Document
	if err := json.Unmarshal(data, &d); err != nil {
		return d, fmt.Errorf("%w: %w", play.ErrUnreadable, err)
	}
	switch d.Version {
	case Version:
		return d, nil
	case 1:
		upgradeVersion1(&d)
		return d, nil
	}
	return d, fmt.Errorf("%w: it is in format %d, and this program reads up to format %d",
		play.ErrUnreadable, d.Version, Version)
}

// upgradeVersion1 fills in what version 1 lacks. That version does not say whether the learner has acted, so it is
// safest to assume that they have. The tasks of its exam share one home, so each task gets a copy.
func upgradeVersion1(d *Document) {
	d.Step.Acted = true
	if d.Exam == nil {
		return
	}
	for i := range d.Exam.Tasks {
		if task := &d.Exam.Tasks[i]; task.Opened {
			task.Acted = true
			task.Home = d.Home
		}
	}
}
