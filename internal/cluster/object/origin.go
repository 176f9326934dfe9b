package object

import (
	"context"
	"time"
)

// Origin says who sent a write, and why. A real cluster keeps no such record, and the API never shows it.
type Origin struct {
	// Controller is empty for a write from outside the cluster. For is the object that the controller was reconciling.
	Controller string `json:"Controller,omitempty"`
	For        Ref    `json:"For,omitzero"`
	// Command started the chain of watch events that led to the write. It is nil while a new cluster starts.
	Command *Command `json:"Deed,omitempty"`
	// Source is nil if nobody outside has written to the object. Read it with [Origin.Recorded].
	Source *Source `json:"Source,omitempty"`
}

// IsDefault reports whether the cluster made an object for itself, and nobody outside has written to it since.
// The origin may be nil.
func (o *Origin) IsDefault() bool { return o != nil && o.Command == nil && o.Source == nil }

// Actor is someone who acts on a cluster from outside.
type Actor string

// These are the actors.
const (
	Learner Actor = "learner"
	// Lesson runs shell lines that the learner is not shown, such as a step's set-up.
	Lesson Actor = "lesson"
	// Client is a program that is connected to the cluster. The Statement of its [Command] is the program's name.
	Client Actor = "client"
	// Sharer is the person who shared the cluster that this cluster is a copy of.
	Sharer Actor = "sharer"
)

// Command is one command from outside a cluster.
type Command struct {
	By Actor `json:"By"`
	// Statement is the shell statement as it was typed.
	// Program is the command in that statement that made the write, with its arguments.
	Statement string    `json:"Command,omitempty"`
	Program   string    `json:"Program,omitempty"`
	At        time.Time `json:"At"`
}

type commandKey struct{}

// WithCommand returns a context whose requests are recorded as caused by a command.
func WithCommand(ctx context.Context, command *Command) context.Context {
	return context.WithValue(ctx, commandKey{}, command)
}

// CommandFrom returns the command that [WithCommand] was given, or nil.
func CommandFrom(ctx context.Context) *Command {
	command, _ := ctx.Value(commandKey{}).(*Command)
	return command
}
