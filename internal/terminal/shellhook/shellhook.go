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
	// Wait, if set, moves the cluster's clock in place of the shell. It returns when the controllers have done all the
	// work that is due, at a cluster time no later than until. The command then checks again, and may wait again.
	Wait func(until time.Time) error
	// Waiting is called with the cluster's time after each step of a wait in which the shell moves the clock.
	Waiting func(now, until time.Time)
	// Typed is called with the text of each top-level statement, just before the statement runs.
	Typed func(statement string)
	// Offered is called with each manifest that kubectl is about to send.
	Offered func(observe.Manifest)
	// Files, if set, replaces the shell's own files.
	Files *memfs.FS
	// By is the actor that the line's writes are attributed to. The default is the learner.
	By object.Actor
	// Shown, if set, is recorded as the command behind those writes, in place of the line's text.
	Shown string
}
