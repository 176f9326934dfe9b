package play

import (
	"encoding/json"
	"errors"
	"time"

	"oplab/internal/memfs"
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

	// Wrote takes in what a lab's terminal and editor have done to the cluster and the files. If the cluster
	// has changed, Wrote reports true, and the journal gives line as the cause unless it is empty.
	Wrote(line string) bool
	// Disturb runs a line that the learner is not shown, and reports whether it has changed the cluster. It must not wait.
	Disturb(Script) bool
	// React lets the controllers do all that is due now, with no pause to show it.
	React()
	// SetPace holds until it is called again.
	SetPace(Pace)

	// Home returns the learner's files, which last for the whole lesson.
	Home() *memfs.FS
	// Furnished reports whether the lesson has put files there since the last call, and what to tell the learner.
	Furnished() (remarks []string, changed bool)
	// Recall takes in the steps that were finished or missed on earlier visits.
	Recall(finished, missed map[string]bool)
	// Save captures the run cheaply. The result may be turned into JSON later, on any goroutine.
	Save() json.Marshaler

	// Share is Save for someone else: the cluster and the files alone, as a step of the playground.
	// It leaves out any file that has secret in it, unless that is empty.
	Share(step, secret string) json.Marshaler
	// Close ends the commands that are still running.
	Close()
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
}

// What an intent can do, and what its Item and To are.
const (
	Open      = "open"       // Item is a step.
	Continue  = "continue"   // Goes on to the next step, or skips to it.
	Reset     = "reset"      // Returns to the step's known start.
	Redraw    = "redraw"     // Starts the step again, with another of its cases.
	Hint      = "hint"       // Shows one more hint.
	Solve     = "solve"      // Plays the solution.
	Press     = "press"      // Item is a button.
	Flip      = "flip"       // Item is a switch.
	Reply     = "reply"      // Item is a goal, and To the learner's answer.
	Act       = "act"        // Item is a controller's move.
	Place     = "place"      // Item is a card and To a box, or empty to take it back.
	Move      = "move"       // Item is a card and To its new position, from 0.
	LeaveOut  = "leave-out"  // Item is a card to leave out of the order, or to put back.
	RunOrder  = "run"        // Runs the cards from the known start.
	StopOrder = "stop"       // Stops the cards, and keeps their order.
	Choose    = "choose"     // Item is an option.
	Commit    = "commit"     // Runs the prediction.
	DeletePod = "delete-pod" // Item is NAMESPACE/NAME.
	Drain     = "drain"      // Item is a node.
	Uncordon  = "uncordon"   // Item is a node.
	Look      = "look"       // Item is a lane of the board.
	HandIn    = "hand-in"    // Ends an exam.
	Rewind    = "rewind"     // Item is a stop of the timeline, or empty for the present.
	Branch    = "branch"     // Goes on from the stop on show.
	Inspect   = "inspect"    // Item is a target and To its detail. An empty Item closes the inspector.
	Mishap    = "mishap"     // Item is a scripted controller, and To a mishap to turn on or off.
	Turn      = "turn"       // Item is a controller to take half way round its loop.
)

// Back is the target that the inspector was on before.
const Back = "back"
