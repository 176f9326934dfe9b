package play

import "slices"

// Intent is something that the learner asks for.
type Intent struct {
	Do string `json:"do"`
	// Step is the step that the learner was looking at.
	Step string `json:"step"`
	Item string `json:"item"`
	To   string `json:"to"`
	// Seen is the number of the latest action whose result the page was showing, or zero if the sender does not say.
	// It distinguishes a repeat, such as the second half of a double click, from an action that was done twice
	// on purpose.
	Seen int `json:"seen,omitempty"`
}

// These are the values of [Intent.Do]. The comments say what Item and To hold.
const (
	Open           = "open"            // Item is a step. A visited step is as the learner left it.
	Continue       = "continue"        // Goes on to the next step, or skips to it.
	Reset          = "reset"           // Returns to the step's known start.
	Undo           = "undo"            // Undoes the latest action that replaced the learner's work.
	Forget         = "forget"          // Deletes all the work that Undo could bring back in the step.
	Replay         = "replay"          // Starts the whole lesson again. Each step can then undo that for itself.
	Redraw         = "redraw"          // Starts the step again, with another of its cases.
	Hint           = "hint"            // Shows one more hint.
	Solve          = "solve"           // Plays the solution.
	Press          = "press"           // Item is a button.
	Flip           = "flip"            // Item is a switch.
	Reply          = "reply"           // Item is a goal, and To the learner's answer.
	Typing         = "typing"          // Like Reply, for an exam answer that is being typed. To may be empty.
	Act            = "act"             // Item is a controller's move.
	Place          = "place"           // Item is a card and To a box, or empty to take it back.
	Move           = "move"            // Item is a card and To its new position, from 0.
	LeaveOut       = "leave-out"       // Item is a card to leave out of the order, or to put back.
	RunOrder       = "run"             // Runs the cards from the known start.
	StopOrder      = "stop"            // Stops the cards, and keeps their order.
	Choose         = "choose"          // Item is an option.
	Commit         = "commit"          // Runs the prediction.
	DeletePod      = "delete-pod"      // Item is NAMESPACE/NAME.
	Drain          = "drain"           // Item is a node.
	Uncordon       = "uncordon"        // Item is a node.
	Look           = "look"            // Item is a lane of the board.
	HandIn         = "hand-in"         // Ends an exam.
	Rewind         = "rewind"          // Item is a stop of the timeline, or empty for the present.
	Branch         = "branch"          // Continues from the stop that is shown.
	Inspect        = "inspect"         // Item is a target and To its detail. An empty Item closes the inspector.
	ToggleFault    = "toggle-fault"    // Item is a scripted controller, and To a fault to turn on or off.
	StepController = "step-controller" // Item is a controller to run up to its next key, or through that key.
)

// OnlyLooks reports whether an intent only changes what is shown, and not the learner's answers, cards or clusters.
func (i Intent) OnlyLooks() bool {
	return slices.Contains([]string{Open, Continue, Look, Rewind, Inspect}, i.Do)
}

// Back is the Item of an [Inspect] intent that returns to the inspector's previous target.
const Back = "back"
