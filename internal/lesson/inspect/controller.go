package inspect

import (
	"slices"

	"oplab/internal/cluster/observe"
)

// maxQueued is how many keys, and how many watch events, a controller's view lists.
const maxQueued = 8

// Controller follows one controller round its loop: watch events, the queue, and its latest passes with their writes.
type Controller struct {
	// Shake is the command that tests it, if it is a script.
	Name, Shake string
	observe.ControllerState
	MoreQueued int
	// Events are the writes that have woken it, and that it has yet to look into.
	Events []Write
	// Writes are its latest, for a controller that is no script.
	Writes []Write
}

func (in inspector) controller(name string) *Controller {
	c := &Controller{Name: name, Shake: "shake " + quote(name), ControllerState: in.cluster.ControllerState(name)}
	c.MoreQueued = max(0, len(c.Queue)-maxQueued)
	c.Queue, c.Passes = c.Queue[:len(c.Queue)-c.MoreQueued], slices.Clone(c.Passes)
	slices.Reverse(c.Passes)
	c.Events = in.writes(func(r *observe.Request) bool {
		return slices.ContainsFunc(r.Enqueued, func(w observe.Enqueued) bool {
			return w.Controller == name && !w.Ran && slices.ContainsFunc(c.Queue, func(q observe.Queued) bool { return q.Key == w.Key })
		})
	})
	c.Writes = in.writes(func(r *observe.Request) bool { return r.Origin.Controller == name })
	c.Events, c.Writes = c.Events[:min(len(c.Events), maxQueued)], c.Writes[:min(len(c.Writes), maxQueued)]
	return c
}
