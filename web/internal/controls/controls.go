// Package controls describes what a session adds to a lesson's page: the clock's buttons, the kubeconfig for a
// learner's own tools, and whether the work is saved. The session and the views share these plain values.
package controls

import "time"

// The values of [play.Intent.Do] that the session handles itself.
const (
	Pause  = "pause"
	Resume = "resume"
	// Step runs a paused cluster until its next decision has been shown.
	Step = "step"
	// Speed takes a key of [Speeds] as its Item.
	Speed = "speed"
	// Revoke ends the kubeconfig that the learner has downloaded.
	Revoke = "revoke"
)

// Speeds maps the name of each speed to how many times faster than normal it is.
var Speeds = map[string]float64{"0.5": 0.5, "1": 1, "4": 4}

// ConnectionLifetime is how long a downloaded kubeconfig works.
const ConnectionLifetime = 8 * time.Hour

// State is what the controls show.
type State struct {
	Paused bool
	Speed  string
	// Awaited is true while a command in a terminal waits for the cluster.
	Awaited bool
	// Unsaved is why the last save failed. It is empty if that save succeeded.
	Unsaved string
	// Connected is true while a downloaded kubeconfig works.
	Connected bool
	// Actions is the number of the latest action. The page sends it back as [play.Intent.Seen].
	Actions int
}

// Initial returns the state of a new session.
func Initial() State { return State{Speed: "1"} }
