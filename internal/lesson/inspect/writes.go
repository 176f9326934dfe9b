package inspect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

// Everyone is the detail that makes the list of writes include the writes of controllers.
const Everyone = "everyone"

// Write summarizes a request in one line.
type Write struct {
	Target   string
	At       time.Time
	By, What string
	Refused  bool
}

// WriteList lists writes, the latest first.
type WriteList struct {
	Everyone bool
	Writes   []Write
}

func (in inspector) write(r *observe.Request) Write {
	by := r.Origin.Controller
	if by == "" {
		by = actorName(r.Origin.Command)
	}
	what := strings.TrimSpace(cmp.Or(r.Verb, r.Method) + " " + strings.TrimSuffix(in.resolve(r.Subject).String(), "/"))
	if r.Subresource != "" {
		what += "/" + r.Subresource
	}
	return Write{WriteTarget(r.Seq), r.At, by, words.Cut(what, maxMessage), r.Refusal != ""}
}

func (in inspector) writes(keep func(*observe.Request) bool) (writes []Write) {
	for _, r := range slices.Backward(in.Requests) {
		if keep(r) {
			writes = append(writes, in.write(r))
		}
	}
	return writes
}

func (in inspector) writesTo(ref object.Ref) []Write {
	return in.writes(func(r *observe.Request) bool { return in.resolve(r.Subject).Names(ref) })
}

func (in inspector) writeList(detail string) *WriteList {
	all := detail == Everyone
	return &WriteList{all, in.writes(func(r *observe.Request) bool { return all || r.Origin.Controller == "" })}
}

// lastWrite returns the newest trace of a write to an object that keep accepts, or nil.
func (in inspector) lastWrite(ref object.Ref, keep func(*observe.Request) bool) *observe.Request {
	for _, request := range slices.Backward(in.Requests) {
		if in.resolve(request.Subject).Names(ref) && keep(request) {
			return request
		}
	}
	return nil
}
