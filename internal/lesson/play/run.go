package play

import (
	"encoding/json"
	"errors"
	"time"

	"oplab/internal/terminal/memfs"
)

// ErrUnreadable means that a saved run is damaged, or was written by a later release.
var ErrUnreadable = errors.New("the saved lesson cannot be read")

// Run is one learner in one lesson, with a cluster of their own. It is not safe for concurrent use.
type Run interface {
	// Do carries out an intent. An error is a sentence for the learner, and means that nothing changed.
	Do(Intent) error
	// Accept is Do in two halves, so that the page can be drawn in between. If the intent runs one of the step's lines
	// or the next step's set-up, the screen shows that work as running, but the work begins only when start is called.
	// For any other intent, Accept does all of it, and start is nil.
	Accept(Intent) (start func(), err error)
	// Screen is valid until the next call of another method.
	Screen() Screen

	// Next returns how long, at normal speed, until Tick has something to do, and false if nothing is ahead.
	Next() (time.Duration, bool)
	// Tick plays the next beat of a decision, or runs the cluster up to the next thing that happens.
	// It returns true at a good place to pause: a decision has played to its end, or something has failed.
	Tick() bool
	// Idle moves the cluster's clock forward. It does nothing if something is due within that time.
	Idle(time.Duration)

	// RunDrill runs a line that the learner is not shown, and reports whether the line has changed the cluster.
	// The line must not wait. Its changes cannot meet a goal until the learner has acted.
	RunDrill(Script) bool
	// Workspace returns the cluster and files that the page shows. Each task of an exam has its own workspace.
	// It returns nil for an exam that has ended.
	Workspace() Workspace
	// Size estimates the bytes of memory that the run shares with no other learner.
	Size() Size

	// SetProgress adds the IDs of the steps that were finished, and of those whose prediction was wrong, on
	// earlier visits.
	SetProgress(finished, missed map[string]bool)
	// Save captures the run cheaply. The result may be turned into JSON later, on any goroutine.
	Save() json.Marshaler

	// Share is Save for another learner. It has only the files and the cluster that the page shows, as a step of
	// the playground. It leaves out any file that contains one of the secrets.
	Share(step string, secrets ...string) json.Marshaler
	// Restart returns to the step's known start. It is for recovery after a panic, so it does not read the cluster,
	// and it cannot be undone.
	Restart() error
	// Close ends the commands that are still running.
	Close()
}

// Workspace is a cluster and its files, as terminals and the editor use them.
// Its methods must not be called at the same time as each other, or as those of its run.
type Workspace interface {
	// Name distinguishes the workspaces of one run. It is the number of an exam's task, and is empty in a lesson.
	Name() string
	// Step returns the step that the workspace is on. The terminals are closed unless that step has a lab.
	Step() *Step
	// Home returns the learner's files.
	Home() *memfs.FS
	// NewFiles reports whether the lesson has changed any files since the last call, and what to tell the learner.
	NewFiles() (remarks []string, changed bool)
	// Replaced returns a sentence that says why the cluster was last replaced by another.
	Replaced() string

	// RecordWrites tells the run that a terminal or the editor may have changed the cluster or the files. It reports
	// whether the cluster has changed. If so, and line is not empty, the journal names line as the cause.
	RecordWrites(line string) bool
	// RunControllers lets the controllers do all that is due now, with no pause to show it.
	RunControllers()
	// SetPace changes the pace until SetPace is called again.
	SetPace(Pace)
}

// Size is in bytes of memory.
type Size struct {
	// Present is for the objects and files that the learner is working on.
	Present int
	// Kept is for the rest: history, logs, and the attempts that the learner can go back to.
	Kept int
}

// Pace is what a lab asks of the clock.
type Pace struct {
	// Alarm is a time that a waiting line wants the clock to reach, or zero.
	Alarm time.Time
	// Stepping pauses the cluster for each decision. A step with no terminal always does that.
	Stepping bool
}
