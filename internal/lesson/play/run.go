package play

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"oplab/internal/terminal/memfs"
)

// ErrUnreadable means that a saved run is damaged, or was written by a later release.
var ErrUnreadable = errors.New("the saved lesson cannot be read")

// Run is one learner in one lesson, with a cluster of their own. It is not safe for concurrent use.
type Run interface {
	// Do carries out an intent. An error is a sentence for the learner, and means that nothing changed.
	Do(Intent) error
	// Accept is Do in two halves, so that a frame can be drawn in between. If the intent runs a line of the step, or
	// the next one's set-up, that shows as under way, and does nothing until start is called. Otherwise start is nil.
	Accept(Intent) (start func(), err error)
	// Screen is valid until the next call of another method.
	Screen() Screen

	// Next returns how long, at normal speed, until Tick has something to do, and false if nothing is ahead.
	Next() (time.Duration, bool)
	// Tick plays the next beat of a decision, or lets the cluster go on to the next thing that happens.
	// It reports true at a natural stop: a decision has played to its end, or something has failed.
	Tick() bool
	// Idle lets time pass in which nothing is due.
	Idle(time.Duration)

	// RunDrill runs a line that the learner is not shown, and reports whether it has changed the cluster. It must not wait.
	// What the line brings about finishes no step until the learner has acted.
	RunDrill(Script) bool
	// Workspace returns the cluster and files that are on show. Each task of an exam has its own, and a marked exam has none.
	Workspace() Workspace
	// Size estimates the bytes of memory that the run shares with no other learner.
	Size() Size

	// SetProgress takes in the steps that were finished or missed on earlier visits.
	SetProgress(finished, missed map[string]bool)
	// Save captures the run cheaply. The result may be turned into JSON later, on any goroutine.
	Save() json.Marshaler

	// Share is Save for someone else: the cluster on show and the files alone, as a step of the playground.
	// It leaves out any file that has one of the secrets in it.
	Share(step string, secrets ...string) json.Marshaler
	// Restart returns to the step's known start without reading the cluster, and so with no undo. It is for after a panic.
	Restart() error
	// Close ends the commands that are still running.
	Close()
}

// Workspace is a cluster and its files, as terminals and the editor use them. It shares its run's rules for concurrent use.
type Workspace interface {
	// Name tells the workspaces of one run apart. It is the number of an exam's task, and otherwise empty.
	Name() string
	// Step returns the step that the workspace is on. The terminals are closed unless that has a lab.
	Step() *Step
	// Home returns the learner's files.
	Home() *memfs.FS
	// NewFiles reports whether the lesson has put files there since the last call, and what to tell the learner.
	NewFiles() (remarks []string, changed bool)
	// Replaced says why the cluster last became another one.
	Replaced() string

	// RecordWrites takes in what the terminals and the editor have done to the cluster and the files. If the cluster
	// has changed, Wrote reports true, and the journal gives line as the cause unless it is empty.
	RecordWrites(line string) bool
	// RunControllers lets the controllers do all that is due now, with no pause to show it.
	RunControllers()
	// SetPace holds until it is called again.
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
	// Stepping stops the cluster for each decision, as a step with no terminal always does.
	Stepping bool
}

// Intent is something that the learner asks for.
type Intent struct {
	Do string `json:"do"`
	// Step is the step that the learner was looking at.
	Step string `json:"step"`
	Item string `json:"item"`
	To   string `json:"to"`
	// Seen is the number of the latest action whose result the page was showing, or zero if the sender does not say.
	// It tells a repeat, such as half of a double click, from the same action done again on purpose.
	Seen int `json:"seen,omitempty"`
}

// What an intent can do, and what its Item and To are.
const (
	Open           = "open"       // Item is a step. One that the learner has been on is as they left it.
	Continue       = "continue"   // Goes on to the next step, or skips to it.
	Reset          = "reset"      // Returns to the step's known start.
	Undo           = "undo"       // Takes back the latest action that replaced the learner's work.
	Forget         = "forget"     // Deletes all the work that Undo could bring back in the step.
	Replay         = "replay"     // Starts the whole lesson again. Each step can then undo that for itself.
	Redraw         = "redraw"     // Starts the step again, with another of its cases.
	Hint           = "hint"       // Shows one more hint.
	Solve          = "solve"      // Plays the solution.
	Press          = "press"      // Item is a button.
	Flip           = "flip"       // Item is a switch.
	Reply          = "reply"      // Item is a goal, and To the learner's answer.
	Typing         = "typing"     // Reply for an answer of the exam that is still being typed. It may be empty.
	Act            = "act"        // Item is a controller's move.
	Place          = "place"      // Item is a card and To a box, or empty to take it back.
	Move           = "move"       // Item is a card and To its new position, from 0.
	LeaveOut       = "leave-out"  // Item is a card to leave out of the order, or to put back.
	RunOrder       = "run"        // Runs the cards from the known start.
	StopOrder      = "stop"       // Stops the cards, and keeps their order.
	Choose         = "choose"     // Item is an option.
	Commit         = "commit"     // Runs the prediction.
	DeletePod      = "delete-pod" // Item is NAMESPACE/NAME.
	Drain          = "drain"      // Item is a node.
	Uncordon       = "uncordon"   // Item is a node.
	Look           = "look"       // Item is a lane of the board.
	HandIn         = "hand-in"    // Ends an exam.
	Rewind         = "rewind"     // Item is a stop of the timeline, or empty for the present.
	Branch         = "branch"     // Goes on from the stop on show.
	Inspect        = "inspect"    // Item is a target and To its detail. An empty Item closes the inspector.
	ToggleFault    = "mishap"     // Item is a scripted controller, and To a mishap to turn on or off.
	StepController = "turn"       // Item is a controller to take half way round its loop.
)

// OnlyLooks reports whether an intent leaves the learner's answers, cards and clusters as they are.
func (i Intent) OnlyLooks() bool {
	return slices.Contains([]string{Open, Continue, Look, Rewind, Inspect}, i.Do)
}

// Back is the target that the inspector was on before.
const Back = "back"
