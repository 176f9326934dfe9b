package play

import (
	"strings"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// Screen is all that a page shows.
type Screen struct {
	Lesson *Lesson
	// Step is the step at Index, in the case that was drawn for this learner.
	Step  *Step
	Index int
	// Finished holds the IDs of the steps that are done, and Missed the IDs of the steps whose prediction was wrong.
	Finished, Missed map[string]bool
	*Progress
	Cluster observe.View
	// Playing is the decision that is being shown beat by beat, or nil.
	Playing *Playing
	// Announcement is for a screen reader.
	Announcement Announcement
	// Failure describes the latest of the lesson's own lines to have failed.
	Failure Failure
	// Exam is nil outside an exam.
	Exam *ExamState

	Undo UndoState

	Timeline   Timeline
	MayInspect bool
	// Look inspects the cluster that is shown, for details that Cluster does not have.
	Look func(func(observe.Cluster))
}

// UndoState describes the earlier attempts that a step keeps.
type UndoState struct {
	// Action is the action that [Undo] would undo, such as [Reset]. It is empty if there is none.
	Action string
	// Full is true if keeping the current attempt too would delete the oldest attempt.
	Full bool
}

// Failure holds the root cause of an error. Seq counts all the failures so far.
type Failure struct {
	Seq       int
	RootCause string
}

// announcementLines is how many lines an Announcement keeps.
const announcementLines = 4

// Announcement holds the latest results as sentences for a screen reader. Seq counts all the sentences so far.
type Announcement struct {
	Seq   int
	Lines []string
}

// With returns the announcement with one more line.
func (a Announcement) With(line string) Announcement {
	kept := a.Lines[max(0, len(a.Lines)+1-announcementLines):]
	return Announcement{Seq: a.Seq + 1, Lines: append(kept, line)}
}

// Since returns what a listener who has heard seq lines has yet to hear.
func (a Announcement) Since(seq int) string {
	unheard := min(a.Seq-seq, len(a.Lines))
	return strings.Join(a.Lines[len(a.Lines)-unheard:], " ")
}

// Progress is how far the learner is in the current step.
type Progress struct {
	Done bool
	// Busy is true while a button, the cards, a prediction or the solution is running.
	Busy bool
	// Leaving is true while the next step's set-up waits to run.
	Leaving bool
	Hints   int
	// Feedback is the note, the activity's feedback or the closing text that applies now, or nil.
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
	// Round counts the rounds that the learner has finished as the controller.
	Round int
	// Choice is an option's ID. Prediction is nil until the learner commits to it.
	Choice     string
	Prediction *Result

	// Refused holds the manifests that the latest failed line tried to store.
	Refused []observe.Manifest
	// Lane is the lane that the learner chose to look at.
	Lane string
	// Inspected lists the places that the inspector has shown, ending with the current one. It is empty while the
	// inspector is closed.
	Inspected []Inspection
}

// GoalState says whether a goal is met, and if not, what its check sees.
type GoalState struct {
	Met bool
	// Waiting is true while the goal cannot be met yet, because of the goals above it or an open prediction.
	Waiting bool
	Sees    string
	// Reply is the learner's latest answer to a goal that asks for one.
	Reply string
	// Lookup is the solution's run of the line that finds the answer, or nil.
	Lookup *Result
}

// Beat is one part of showing a decision.
type Beat int

// These are the beats, in order.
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
	// Before holds the objects as the controller found them. Its writes have the revisions after From, up to To.
	Before   object.Reader
	From, To int64
	// After holds the objects as the controller left them. It is set only if the cluster keeps running while the
	// decision plays, as it does in a lab.
	After object.Reader
}
