package inspect

import (
	"slices"

	"oplab/internal/cluster/observe"
)

// maxQueued is how many keys, and how many watch events, a controller's view lists.
const maxQueued = 8

// Controller shows one controller's loop: its watch events, its work queue, and its latest reconciles with their
// writes.
type Controller struct {
	// Shake is the command that tests the controller, if the controller is a script.
	Name, Shake string
	observe.ControllerState
	MoreQueued int
	// Events are the writes that have queued a key which the controller has not reconciled yet.
	Events []Write
	// Writes are the controller's latest writes. They are shown for a controller that is not a script.
	Writes []Write
}

func buildController(in inspector, name string) *Controller {
	c := &Controller{Name: name, Shake: "shake " + quote(name), ControllerState: in.cluster.ControllerState(name)}
	c.MoreQueued = max(0, len(c.Queue)-maxQueued)
	c.Queue = c.Queue[:len(c.Queue)-c.MoreQueued]
	c.Passes = slices.Clone(c.Passes)
	slices.Reverse(c.Passes)
	c.Events = in.writes(func(r *observe.Request) bool {
		return slices.ContainsFunc(r.Enqueued, func(w observe.Enqueued) bool {
			isSameKey := func(q observe.Queued) bool { return q.Key == w.Key }
			return w.Controller == name && !w.Ran && slices.ContainsFunc(c.Queue, isSameKey)
		})
	})
	c.Writes = in.writes(func(r *observe.Request) bool { return r.Origin.Controller == name })
	c.Events = c.Events[:min(len(c.Events), maxQueued)]
	c.Writes = c.Writes[:min(len(c.Writes), maxQueued)]
	return c
}
