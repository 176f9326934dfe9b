package inspect

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/text/words"
)

// Trace is one write, stage by stage.
type Trace struct {
	Write
	Method, Path, Status string
	// Command is the learner's command, if that command sent the write.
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

var stageTitles = map[observe.Stage]string{
	observe.Authenticate: "Authentication",
	observe.Authorize:    "RBAC",
	observe.Route:        "The endpoint",
	observe.Decode:       "Pruning and defaults",
	observe.Mutate:       "Mutating admission",
	observe.Validate:     "The schema",
	observe.Admit:        "Validating admission",
	observe.Store:        "etcd",
}

// tracer explains what each stage of the API server did with a write.
type tracer struct{ inspector }

// trace returns nil for a write that is no longer remembered.
func (in tracer) trace(seq int) *Trace {
	i := slices.IndexFunc(in.Requests, func(r *observe.Request) bool { return r.Seq == seq })
	if i < 0 {
		return nil
	}
	r := in.Requests[i]
	t := &Trace{
		Write:  in.write(r),
		Method: r.Method,
		Path:   r.Path,
		Status: fmt.Sprint(r.Status, " ", http.StatusText(r.Status)),
	}
	if command := r.Origin.Command; r.Origin.Controller == "" && command.By == object.Learner {
		t.Command = command.Statement
	}
	for stage := observe.Authenticate; stage <= observe.Store; stage++ {
		shown := Stage{State: Passed, Title: stageTitles[stage]}
		switch refused := r.Refusal != ""; {
		case refused && stage == r.RefusedBy:
			shown.State = Failed
			shown.Lines = append(in.beforeRefusal(r, stage), Note{Text: r.Refusal})
		case refused && stage >= r.Reached:
			shown.State = Skipped
		default:
			shown.Lines = in.passedNotes(r, stage)
		}
		t.Stages = append(t.Stages, shown)
	}
	t.Stages = append(t.Stages, in.watchers(r))
	return t
}

func (in tracer) beforeRefusal(r *observe.Request, stage observe.Stage) []Note {
	if stage == observe.Mutate || stage == observe.Admit {
		return webhookNotes(r, stage == observe.Mutate)
	}
	return nil
}

func notef(format string, args ...any) []Note { return []Note{{Text: fmt.Sprintf(format, args...)}} }

func (in tracer) passedNotes(r *observe.Request, stage observe.Stage) []Note {
	kind, _ := in.kindOf(r.Subject.Resource)
	switch stage {
	case observe.Authenticate:
		return []Note{{Text: "It comes from", Code: []string{r.User}}}
	case observe.Authorize:
		if r.Rule == nil {
			return notef("The group system:masters may do anything.")
		}
		return []Note{{Text: "Allowed by " + r.Grant + ". The rule:", Code: []string{
			fmt.Sprintf("apiGroups: %q", r.Rule.APIGroups),
			fmt.Sprintf("resources: %q", r.Rule.Resources),
			fmt.Sprintf("verbs: %q", r.Rule.Verbs),
		}}}
	case observe.Route:
		if kind.Custom || kind.Kind == "" {
			return notef("The CRD %s serves this path.", r.Subject.Resource)
		}
		return notef("This path is built in.")
	case observe.Decode:
		return decodeNotes(r)
	case observe.Mutate, observe.Admit:
		if notes := webhookNotes(r, stage == observe.Mutate); notes != nil {
			return notes
		}
		return notef("No webhook matches it.")
	case observe.Validate:
		if r.Method == http.MethodDelete {
			return notef("A deletion has nothing to check.")
		}
		return notef("The object is valid.")
	}
	return in.storeNotes(r)
}

func decodeNotes(r *observe.Request) (notes []Note) {
	dropped, filled := prunedAndDefaulted(r)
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
		return notef("A deletion has no object to decode.")
	case !canCompare(r) || r.After == nil:
		return notef("The body was decoded.")
	}
	return notef("Nothing was dropped or filled in.")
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
		case call.After != nil:
			note.Text = call.Name + " changed it:"
			compare(decode(call.After), "", []any{decode(call.Before)}, func(path string, value any) {
				note.Code = append(note.Code, path+" = "+brief(value))
			})
			note.Code = truncatePaths(note.Code)
		}
		notes = append(notes, note)
	}
	return notes
}

func (in tracer) storeNotes(r *observe.Request) []Note {
	note := Note{Code: []string{r.Key}, Links: []Link{linkTo(r.Subject)}}
	switch {
	case r.Writes == 0:
		note.Text = fmt.Sprintf("Nothing changed, so it stays at revision %d:", r.Revision)
	case r.Removed:
		note.Text = fmt.Sprintf("Removed at revision %d:", r.Revision)
		note.Links = nil
	case r.Method == http.MethodDelete:
		note.Text = fmt.Sprintf("Marked for deletion at revision %d:", r.Revision)
	default:
		note.Text = fmt.Sprintf("Stored at revision %d:", r.Revision)
	}
	if r.Writes > 1 {
		return append([]Note{note}, notef("It made %d writes in all.", r.Writes)...)
	}
	return []Note{note}
}

// watchers lists the controllers for which a write queued a key. The controllers that had nothing to do come last.
func (in tracer) watchers(r *observe.Request) Stage {
	stage := Stage{State: Passed, Title: "Watchers"}
	var idle []string
	for _, enqueued := range r.Enqueued {
		key := strings.TrimPrefix(enqueued.Key.Namespace+"/"+enqueued.Key.Name, "/")
		note := Note{Text: enqueued.Controller + " got the key " + key}
		for _, next := range in.Requests {
			if enqueued.Ran && next.Seq >= enqueued.First && next.Seq <= enqueued.Last && len(note.Links) < maxPaths {
				note.Links = append(note.Links, Link{in.write(next).What, WriteTarget(next.Seq)})
			}
		}
		switch d := enqueued.Decision; {
		case !enqueued.Ran:
			note.Text += ", and has not reconciled it."
		case enqueued.Failure != "":
			note.Text += ", and failed: " + enqueued.Failure
		case d.Acted():
			note.Text += fmt.Sprintf(". It wanted %s and saw %s, so it %s.", d.Want, d.See, d.Did)
		case enqueued.Last >= enqueued.First:
			note.Text += ", and made " + words.Count(enqueued.Last-enqueued.First+1, "write") + "."
		default:
			idle = append(idle, enqueued.Controller)
			continue
		}
		stage.Lines = append(stage.Lines, note)
	}
	idle = slices.Compact(idle)
	if len(idle) > 0 {
		stage.Lines = append(stage.Lines, notef("%s looked, and had nothing to do.", words.And(idle))...)
	}
	if r.Refusal != "" && r.Writes == 0 {
		stage.State = Skipped
	} else if stage.Lines == nil {
		stage.Lines = notef("No controller was woken.")
	}
	return stage
}
