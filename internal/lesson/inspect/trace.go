package inspect

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

// Everyone is the detail of the list of writes that takes in the controllers'.
const Everyone = "everyone"

// Write is a request in one line.
type Write struct {
	Target   string
	At       time.Time
	By, What string
	Refused  bool
}

// WriteList holds the latest first.
type WriteList struct {
	Everyone bool
	Writes   []Write
}

// Trace is one write, stage by stage.
type Trace struct {
	Write
	Method, Path, Status string
	// Command is the learner's, if it sent the write.
	Command string
	Stages  []Stage
}

// Stage is one part of a trace.
type Stage struct {
	State State
	Title string
	Lines []Note
}

// Note is a sentence, with some code or some links after it.
type Note struct {
	Text  string
	Code  []string
	Links []Link
}

func (in inspector) write(r *observe.Request) Write {
	by := r.Origin.Controller
	if by == "" {
		by = doer(r.Origin.Command)
	}
	what := strings.TrimSpace(cmp.Or(r.Verb, r.Method) + " " + strings.TrimSuffix(in.named(r.Subject).String(), "/"))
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
	return in.writes(func(r *observe.Request) bool { return in.named(r.Subject).Names(ref) })
}

func (in inspector) writeList(detail string) *WriteList {
	all := detail == Everyone
	return &WriteList{all, in.writes(func(r *observe.Request) bool { return all || r.Origin.Controller == "" })}
}

var stageTitles = map[observe.Stage]string{
	observe.Authenticate: "Authentication", observe.Authorize: "RBAC", observe.Route: "The endpoint", observe.Decode: "Pruning and defaults",
	observe.Mutate: "Mutating admission", observe.Validate: "The schema", observe.Admit: "Validating admission", observe.Store: "etcd",
}

// trace returns nil for a write that is no longer remembered.
func (in inspector) trace(seq int) *Trace {
	i := slices.IndexFunc(in.Requests, func(r *observe.Request) bool { return r.Seq == seq })
	if i < 0 {
		return nil
	}
	r := in.Requests[i]
	t := &Trace{Write: in.write(r), Method: r.Method, Path: r.Path, Status: fmt.Sprint(r.Status, " ", http.StatusText(r.Status))}
	if deed := r.Origin.Command; r.Origin.Controller == "" && deed.By == object.Learner {
		t.Command = deed.Statement
	}
	for stage := observe.Authenticate; stage <= observe.Store; stage++ {
		shown := Stage{State: Passed, Title: stageTitles[stage]}
		switch refused := r.Refusal != ""; {
		case refused && stage == r.RefusedBy:
			shown.State, shown.Lines = Failed, append(in.beforeRefusal(r, stage), Note{Text: r.Refusal})
		case refused && stage >= r.Reached:
			shown.State = Skipped
		default:
			shown.Lines = in.passing(r, stage)
		}
		t.Stages = append(t.Stages, shown)
	}
	return t.with(in.watchers(r))
}

func (t *Trace) with(last Stage) *Trace {
	t.Stages = append(t.Stages, last)
	return t
}

func (in inspector) beforeRefusal(r *observe.Request, stage observe.Stage) []Note {
	if stage == observe.Mutate || stage == observe.Admit {
		return webhookNotes(r, stage == observe.Mutate)
	}
	return nil
}

func say(format string, args ...any) []Note { return []Note{{Text: fmt.Sprintf(format, args...)}} }

func (in inspector) passing(r *observe.Request, stage observe.Stage) []Note {
	kind, _ := in.kindOf(r.Subject.Resource)
	switch stage {
	case observe.Authenticate:
		return []Note{{Text: "It comes from", Code: []string{r.User}}}
	case observe.Authorize:
		if r.Rule == nil {
			return say("The group system:masters may do anything.")
		}
		return []Note{{Text: "Allowed by " + r.Grant + ". The rule:", Code: []string{
			fmt.Sprintf("apiGroups: %q", r.Rule.APIGroups), fmt.Sprintf("resources: %q", r.Rule.Resources), fmt.Sprintf("verbs: %q", r.Rule.Verbs),
		}}}
	case observe.Route:
		if kind.Custom || kind.Kind == "" {
			return say("The CRD %s serves this path.", r.Subject.Resource)
		}
		return say("This path is built in.")
	case observe.Decode:
		return shapingNotes(r)
	case observe.Mutate, observe.Admit:
		if notes := webhookNotes(r, stage == observe.Mutate); notes != nil {
			return notes
		}
		return say("No webhook matches it.")
	case observe.Validate:
		if r.Method == http.MethodDelete {
			return say("A deletion has nothing to check.")
		}
		return say("The object is valid.")
	}
	return in.storeNotes(r)
}

func shapingNotes(r *observe.Request) (notes []Note) {
	dropped, filled := shaping(r)
	if dropped != nil {
		notes = append(notes, Note{Text: "Dropped:", Code: dropped})
	}
	if filled != nil {
		notes = append(notes, Note{Text: "Filled in:", Code: filled})
	}
	switch {
	case notes != nil:
		return notes
	case r.Method == http.MethodDelete:
		return say("A deletion has no object to decode.")
	case !canCompare(r) || r.After == nil:
		return say("The body was decoded.")
	}
	return say("Nothing was dropped or filled in.")
}

func webhookNotes(r *observe.Request, mutating bool) (notes []Note) {
	for _, call := range r.Webhooks {
		note := Note{Text: call.Name + " allowed it."}
		switch {
		case call.Mutating != mutating:
			continue
		case call.Ignored:
			note.Text = call.Name + " gave no answer, and its failure policy is Ignore."
		case call.Unreachable != "":
			note.Text = call.Name + " gave no answer."
		case call.Denied:
			note.Text = call.Name + " denied it."
		case call.Left != nil:
			note.Text = call.Name + " changed it:"
			compare(plain(call.Left), "", []any{plain(call.Saw)}, func(path string, value any) { note.Code = append(note.Code, path+" = "+brief(value)) })
			note.Code = few(note.Code)
		}
		notes = append(notes, note)
	}
	return notes
}

func (in inspector) storeNotes(r *observe.Request) []Note {
	note := Note{Code: []string{r.Key}, Links: []Link{linkTo(r.Subject)}}
	switch {
	case r.Writes == 0:
		note.Text = fmt.Sprintf("Nothing changed, so it stays at revision %d:", r.Revision)
	case r.Removed:
		note.Text, note.Links = fmt.Sprintf("Removed at revision %d:", r.Revision), nil
	case r.Method == http.MethodDelete:
		note.Text = fmt.Sprintf("Marked for deletion at revision %d:", r.Revision)
	default:
		note.Text = fmt.Sprintf("Stored at revision %d:", r.Revision)
	}
	if r.Writes > 1 {
		return append([]Note{note}, say("It made %d writes in all.", r.Writes)...)
	}
	return []Note{note}
}

// watchers lists those that did something first.
func (in inspector) watchers(r *observe.Request) Stage {
	stage := Stage{State: Passed, Title: "Watchers"}
	var idle []string
	for _, woken := range r.Enqueued {
		note := Note{Text: woken.Controller + " got the key " + strings.TrimPrefix(woken.Key.Namespace+"/"+woken.Key.Name, "/")}
		for _, next := range in.Requests {
			if woken.Ran && next.Seq >= woken.First && next.Seq <= woken.Last && len(note.Links) < maxPaths {
				note.Links = append(note.Links, Link{in.write(next).What, WriteTarget(next.Seq)})
			}
		}
		switch d := woken.Decision; {
		case !woken.Ran:
			note.Text += ", and has not reconciled it."
		case woken.Failure != "":
			note.Text += ", and failed: " + woken.Failure
		case d.Acted():
			note.Text += fmt.Sprintf(". It wanted %s and saw %s, so it %s.", d.Want, d.See, d.Did)
		case woken.Last >= woken.First:
			note.Text += ", and made " + words.Count(woken.Last-woken.First+1, "write") + "."
		default:
			idle = append(idle, woken.Controller)
			continue
		}
		stage.Lines = append(stage.Lines, note)
	}
	if idle = slices.Compact(idle); len(idle) > 0 {
		stage.Lines = append(stage.Lines, say("%s looked, and had nothing to do.", words.And(idle))...)
	}
	if r.Refusal != "" && r.Writes == 0 {
		stage.State = Skipped
	} else if stage.Lines == nil {
		stage.Lines = say("No controller was woken.")
	}
	return stage
}
