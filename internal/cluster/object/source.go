package object

import (
	"context"
	"slices"
)

// maxManagers is how many field managers a [Source] remembers.
const maxManagers = 16

// Source records where an object came from, and who has changed it from outside the cluster. It holds nothing that
// was typed, so a shared copy keeps it. It is never changed in place.
type Source struct {
	// By is who created the object. It is empty if a controller did.
	By Actor `json:"By,omitempty"`
	// Client is the name of the program, if By is [Client].
	Client string `json:"Client,omitempty"`
	// Fetched lists the addresses of the offline web that the shell line had read when it created the object.
	Fetched []string `json:"Fetched,omitempty"`
	// Managers lists the field managers of the writes from outside. They tell a person's entries in the object's
	// managedFields from those of controllers.
	Managers []string `json:"Managers,omitempty"`
}

// NewSource returns the source of an object that a command creates.
func NewSource(command *Command) Source {
	if command.By == Client {
		return Source{By: Client, Client: command.Statement}
	}
	return Source{By: command.By}
}

// Recorded returns what is known about an object's source. The origin may be nil.
// If the cluster was saved without sources, the result is derived from the command.
func (o *Origin) Recorded() Source {
	switch {
	case o == nil:
		return Source{}
	case o.Source != nil:
		return *o.Source
	case o.Controller == "" && o.Command != nil:
		return NewSource(o.Command)
	}
	return Source{}
}

// ChangedBy returns the origin of an object after a field manager from outside has written to it.
func (o *Origin) ChangedBy(manager string) *Origin {
	source := o.Recorded()
	if o == nil || slices.Contains(source.Managers, manager) {
		return o
	}
	latest := source.Managers[max(0, len(source.Managers)+1-maxManagers):]
	source.Managers = append(slices.Clip(latest), manager)
	changed := *o
	changed.Source = &source
	return &changed
}

type fetchedKey struct{}

// WithFetched returns a context whose requests come from a shell line that has read the given addresses.
func WithFetched(ctx context.Context, addresses []string) context.Context {
	return context.WithValue(ctx, fetchedKey{}, addresses)
}

// FetchedFrom returns the addresses that [WithFetched] was given, or nil.
func FetchedFrom(ctx context.Context) []string {
	addresses, _ := ctx.Value(fetchedKey{}).([]string)
	return addresses
}
