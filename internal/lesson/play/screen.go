package play

import (
	"strings"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// Screen is all that a page shows.
type Screen struct {
	Lesson *Lesson
	// Step is the one at Index, as it was drawn for this learner.
	Step  *Step
	Index int
	// Finished holds the IDs of the steps that have been done, and Missed of those whose prediction was wrong.
	Finished, Missed map[string]bool
	*Progress
	Cluster observe.View
	// Stock is the last revision of a new cluster. An object with a later one is someone's doing.
	Stock int64
	// Playing is the decision that is being shown beat by beat, or nil.
	Playing *Playing
	// Announcement is for a screen reader.
	Announcement Announcement
	// Failure is the latest of the lesson's own lines to have failed.
	Failure Failure
	// Exam is nil outside an exam.
	Exam *ExamState

	Undo UndoState

	Timeline   Timeline
	MayInspect bool
	// Look gives a closer look at the cluster on show.
	Look func(func(observe.Cluster))
}

// UndoState describes the earlier attempts that a step keeps.
type UndoState struct {
	// Action is what [Undo] would take back, such as [Reset]. It is empty if there is nothing.
	Action string
	// Full is true if keeping the present attempt too would delete the oldest one.
	Full bool
}

// Failure is the gist of an error. Seq counts all that there have been.
type Failure struct {
	Seq       int
	RootCause string
}

// announcementLines is how many lines an Announcement keeps.
const announcementLines = 4

// Announcement holds the latest results in words. Seq counts all that there have been.
type Announcement struct {
	Seq   int
	Lines []string
}

// With returns the announcement with one more line.
func (a Announcement) With(line string) Announcement {
	return Announcement{a.Seq + 1, append(a.Lines[max(0, len(a.Lines)+1-announcementLines):], line)}
}

// Since returns what a listener who has heard seq lines has yet to hear.
func (a Announcement) Since(seq int) string {
	return strings.Join(a.Lines[max(0, len(a.Lines)-(a.Seq-seq)):], " ")
}

// Progress is how far the learner is in the current step.
type Progress struct {
	Done bool
	// Busy is true while a button, the cards, a prediction or the solution is running.
	Busy bool
	// Leaving is true while the next step's set-up waits to run.
	Leaving bool
	Hints   int
	// Feedback is the note, feedback or closing words that apply now, or nil.
	Feedback *Prose
	Goals    []GoalState

	// Results holds the latest runs of the buttons, cards, switches and moves, by ID.
	Results map[string]*Result
	// LastRun is the ID of the latest card, switch or move to have started.
	LastRun string
	// Solution is the run of the step's solution line, or nil.
	Solution *Result
	// Placed maps cards to boxes.
	Placed map[string]string
	// Order holds the cards' IDs as arranged. Stale is true if they have moved since they ran.
	Order []string
	Stale bool
	// LeftOut holds the cards that will not run.
	LeftOut map[string]bool
	// On says which switches the cluster shows to be on.
	On map[string]bool
	// Round counts the rounds in which the learner has played the controller to the end.
	Round int
	// Choice is an option's ID. Prediction is nil until the learner commits to it.
	Choice     string
	Prediction *Result

	// Refused holds what failed commands tried to store.
	Refused []observe.Manifest
	// Lane is the lane that the learner chose to look at.
	Lane string
	// Inspected is the way to where the inspector is. It is empty while that is closed.
	Inspected []Inspection
}

// GoalState says whether a goal is met, and if not, what its check sees.
type GoalState struct {
	Met bool
	// Waiting is true while a goal that comes after the others is not yet open.
	Waiting bool
	Sees    string
	// Reply is the learner's latest answer to a goal that asks for one.
	Reply string
	// Lookup is the solution's run of the line that finds the answer, or nil.
	Lookup *Result
}

// Beat is one part of showing a decision.
type Beat int

// The beats, in order.
const (
	BeatEvent Beat = iota
	BeatWant
	BeatSee
	BeatDo
	BeatWrite
)

// Playing is a decision that has been made and is still being shown.
type Playing struct {
	Entry observe.Entry
	Beat  Beat
	// Before holds the objects as the controller found them. Its writes took the revisions after From, up to To.
	Before   object.Reader
	From, To int64
	// After holds the objects as the controller left them. It is set in a lab, where the cluster goes on meanwhile.
	After object.Reader
}
