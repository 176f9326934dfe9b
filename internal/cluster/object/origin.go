package object

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Ref names an object, which need not exist.
type Ref struct {
	Resource  schema.GroupResource `json:"Resource"`
	Kind      string               `json:"Kind,omitempty"`
	Namespace string               `json:"Namespace,omitempty"`
	Name      string               `json:"Name"`
}

// Ref returns the object's name and place.
func (o *Object) Ref() Ref { return Ref{o.Resource, o.Kind, o.Namespace, o.Name} }

// In returns the object, or nil.
func (r Ref) In(cluster Reader) *Object { return cluster.Get(r.Resource, r.Namespace, r.Name) }

// Names reports whether two references are to the same object.
func (r Ref) Names(other Ref) bool {
	return r.Resource == other.Resource && r.Namespace == other.Namespace && r.Name == other.Name
}

// String returns such as "Pod web".
func (r Ref) String() string {
	if r.Kind == "" {
		return r.Resource.Resource + "/" + r.Name
	}
	return r.Kind + " " + r.Name
}

// Origin is who sent a write, and why. A real cluster keeps no such record, and the API never shows it.
type Origin struct {
	// Controller is empty for a write from outside. For is what it was reconciling.
	Controller string `json:"Controller,omitempty"`
	For        Ref    `json:"For,omitzero"`
	// Command set off the chain of watch events that led to the write. It is nil while a new cluster starts.
	Command *Command `json:"Deed,omitempty"`
	// Source is nil if nobody outside has written to the object. Read it with [Origin.Recorded].
	Source *Source `json:"Source,omitempty"`
}

// Actor is someone outside a cluster.
type Actor string

// Those who act on a cluster.
const (
	Learner Actor = "learner"
	// Lesson is a line that the learner is not shown, such as a set-up.
	Lesson Actor = "lesson"
	// Client is a program that is connected to the cluster. Its deed's Command is its name.
	Client Actor = "client"
	// Sharer made the cluster of which this one is a copy.
	Sharer Actor = "sharer"
)

// Command is one command from outside a cluster.
type Command struct {
	By Actor `json:"By"`
	// Statement is the statement as it was typed, and Program the one command in it that wrote, with its arguments.
	Statement string    `json:"Command,omitempty"`
	Program   string    `json:"Program,omitempty"`
	At        time.Time `json:"At"`
}

type commandKey struct{}

// WithCommand returns a context whose requests are put down to a deed.
func WithCommand(ctx context.Context, deed *Command) context.Context {
	return context.WithValue(ctx, commandKey{}, deed)
}

// CommandFrom returns nil if the context has none.
func CommandFrom(ctx context.Context) *Command {
	deed, _ := ctx.Value(commandKey{}).(*Command)
	return deed
}
