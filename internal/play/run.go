package play

import (
	"slices"
	"strings"
	"time"

	"oplab/internal/object"
	"oplab/internal/observe"
)

// Run is one learner in one lesson, with a cluster of their own. It is not safe for concurrent use.
type Run interface {
	// Do carries out an intent. An error is a sentence for the learner, and means that nothing changed.
	Do(Intent) error
	// Screen is valid until the next call of another method.
	Screen() Screen

	// Next returns how long, at normal speed, until Tick has something to do, and false if nothing is ahead.
	Next() (time.Duration, bool)
	// Tick plays the next beat of a decision, or lets the cluster go on to the next thing that happens.
	// It reports true at a natural stop: a decision has played to its end, or something has failed.
	Tick() bool
	// Idle lets time pass in which nothing is due.
	Idle(time.Duration)

	// Wrote takes in what the lines of a lab's terminal have done to the cluster. If they have
	// changed it, Wrote reports true, and the journal gives line as the cause unless it is empty.
	Wrote(line string) bool
	// React lets the controllers do all that is due now, with no pause to show it.
	React()
	// SetPace holds until it is called again.
	SetPace(Pace)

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
	Hint      = "hint"       // Shows one more hint.
	Solve     = "solve"      // Plays the solution.
	Press     = "press"      // Item is a button.
	Place     = "place"      // Item is a card and To a box, or empty to take it back.
	Move      = "move"       // Item is a card and To its new position, from 0.
	RunOrder  = "run"        // Runs the cards from the known start.
	StopOrder = "stop"       // Stops the cards, and keeps their order.
	Choose    = "choose"     // Item is an option.
	Commit    = "commit"     // Runs the prediction.
	DeletePod = "delete-pod" // Item is NAMESPACE/NAME.
	Drain     = "drain"      // Item is a node.
	Uncordon  = "uncordon"   // Item is a node.
	Look      = "look"       // Item is a lane of the board.
)

// Screen is all that a page shows.
type Screen struct {
	Lesson *Lesson
	Index  int
	// Finished holds the IDs of the steps that have been done.
	Finished map[string]bool
	*Progress
	Cluster observe.View
	// Stock is the last revision of a new cluster. An object with a later one is someone's doing.
	Stock int64
	// Playing is the decision that is being shown beat by beat, or nil.
	Playing *Playing
	// Said is for a screen reader.
	Said Announcement
}

// Step returns the step on the screen.
func (s Screen) Step() *Step { return s.Lesson.Steps[s.Index] }

// AnnouncementLines is how many lines an Announcement keeps.
const AnnouncementLines = 4

// Announcement holds the latest results in words. Seq counts all that there have been.
type Announcement struct {
	Seq   int
	Lines []string
}

// Since returns what a listener who has heard seq lines has yet to hear.
func (a Announcement) Since(seq int) string {
	return strings.Join(a.Lines[max(0, len(a.Lines)-(a.Seq-seq)):], " ")
}

// Progress is how far the learner is in the current step.
type Progress struct {
	Done bool
	// Busy is true while a button, the cards, a prediction or the solution is running.
	Busy  bool
	Hints int
	// Coach is the note, feedback or closing words that apply now, or nil.
	Coach *Prose
	Goals []GoalState

	// Results holds the buttons' and cards' latest runs, by ID.
	Results map[string]*Result
	// LastRun is the ID of the latest card to have started.
	LastRun string
	// Solution is the run of the step's solution line, or nil.
	Solution *Result
	// Placed maps cards to boxes.
	Placed map[string]string
	// Order holds the cards' IDs as arranged. Stale is true if they have moved since they ran.
	Order []string
	Stale bool
	// Choice is an option's ID. Prediction is nil until the learner commits to it.
	Choice     string
	Prediction *Result

	// Refused holds what failed commands tried to store.
	Refused []observe.Manifest
	// Lane is the lane that the learner chose to look at.
	Lane string
}

// GoalState says whether a goal is met, and if not, what its check sees.
type GoalState struct {
	Met  bool
	Sees string
}

// Outcome is how a shell line has gone.
type Outcome string

// The outcomes.
const (
	Running Outcome = "running"
	Passed  Outcome = "passed"
	// Warned is a failure that does not stop the cards after it.
	Warned Outcome = "warned"
	Failed Outcome = "failed"
)

// Result is one run of a shell line.
type Result struct {
	Outcome Outcome
	Output  []Output
}

// Ended reports whether there was a run and it is over.
func (r *Result) Ended() bool { return r != nil && r.Outcome != Running }

// Printed returns all that the line wrote to either stream.
func (r *Result) Printed() string {
	var text strings.Builder
	for _, part := range r.Output {
		if part.Stream != Typed {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// Gist returns the root cause in a failed line's last error: Go wraps errors from left to right.
func (r *Result) Gist() string {
	for _, part := range slices.Backward(r.Output) {
		if part.Stream == Stderr {
			line, _, _ := strings.Cut(strings.TrimSpace(part.Text), "\n")
			causes := strings.Split(line, ": ")
			return causes[len(causes)-1]
		}
	}
	return "it printed no error"
}

// Output is a stretch of a transcript.
type Output struct {
	Text   string
	Stream Stream
}

// Stream says where output came from.
type Stream string

// The streams. Typed is a statement of the line itself.
const (
	Typed  Stream = "typed"
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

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
