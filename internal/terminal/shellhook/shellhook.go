// Package shellhook lets a lesson take part in a running shell line.
package shellhook

import (
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/terminal/memfs"
)

// Hooks are called from the goroutine that runs the command.
type Hooks struct {
	// Wait takes over the cluster's clock. It returns once the controllers have done all that
	// is due, at a time no later than until. The command then looks again, and may wait again.
	Wait func(until time.Time) error
	// Waiting is told the cluster's time after each step of a wait that moves the clock itself.
	Waiting func(now, until time.Time)
	// Typed is told of each top-level statement, as written, just before it runs.
	Typed func(statement string)
	// Offered is told of each manifest that kubectl is about to send.
	Offered func(observe.Manifest)
	// Files, if set, takes the place of the shell's own.
	Files *memfs.FS
	// By is whose line it is, if not the learner's. Shown, if set, is the command as they know it.
	By    object.Actor
	Shown string
}
