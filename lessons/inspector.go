package lessons

import (
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/inspect"
	"oplab/internal/lesson/play"
)

// maxInspected is how far back the inspector's Back goes, and maxTarget the longest name or filter that it takes.
const maxInspected, maxTarget = 12, 800

var errNoInspector = errors.New("The inspector is off in this step.")

// mayInspect is false where it would give the answer away.
func (r *run) mayInspect() bool {
	return r.keepsHistory() && r.step().Board.Inspects() && !r.predicting() && r.lesson.ID != play.ShowcaseID
}

func (r *run) inspect(target, detail string) error {
	p := r.progress
	switch last := len(p.Inspected) - 1; {
	case target == "":
		p.Inspected = nil
	case !r.mayInspect():
		return errNoInspector
	case len(target)+len(detail) > maxTarget:
		return noSuch("object", target)
	case target == play.Back:
		p.Inspected = p.Inspected[:max(0, last)]
	case last >= 0 && p.Inspected[last].Target == target:
		p.Inspected[last].Detail = detail
	default:
		p.Inspected = append(p.Inspected[max(0, last+2-maxInspected):], play.Inspection{Target: target, Detail: detail})
	}
	return nil
}

// openInspector opens it where a step asks: on the list of writes, on a controller, or on an object.
func (r *run) openInspector() {
	open := r.step().Board.Open.Value
	kindName, name, _ := strings.Cut(open, "/")
	switch {
	case open == "":
	case name == "" || kindName == "controller":
		r.progress.Inspected = []play.Inspection{{Target: open}}
	default:
		view := r.view()
		kind, _ := view.Kind(kindName)
		ref := object.Ref{Resource: kind.Resource, Namespace: metav1.NamespaceDefault, Name: name}
		if i := slices.IndexFunc(view.List(kind.Resource, ""), func(o *object.Object) bool { return o.Name == name }); i >= 0 {
			ref = view.List(kind.Resource, "")[i].Ref()
		}
		r.progress.Inspected = []play.Inspection{{Target: inspect.ObjectTarget(ref)}}
	}
}

func (r *run) workings(controller string) (found observe.ControllerState) {
	r.cluster.Inspect(func(c observe.Cluster) { found = c.ControllerState(controller) })
	return found
}

// flipMishap turns one on or off for a scripted controller.
func (r *run) flipMishap(controller string, mishap observe.Fault) error {
	workings := r.workings(controller)
	switch {
	case !r.mayInspect():
		return errNoInspector
	case !workings.Scripted:
		return noSuch("scripted operator", controller)
	case !slices.Contains(observe.Faults, mishap):
		return noSuch("mishap", string(mishap))
	}
	r.cluster.Control(func(c observe.Control) { c.SetFault(controller, mishap, !slices.Contains(workings.On, mishap)) })
	return nil
}

// How far turn looks ahead for a controller's next key, on the cluster's clock and in reconciles.
const turnTime, turnReconciles = 6 * time.Minute, 500

// turn takes a controller half way round its loop: up to its next key, or through the pass for the one that is due.
func (r *run) turn(controller string) error {
	if !r.mayInspect() {
		return errNoInspector
	}
	r.playing = nil
	isDue := func() bool {
		queue := r.workings(controller).Queue
		return len(queue) > 0 && queue[0].At.IsZero()
	}
	wasDue, before, limit := isDue(), r.workings(controller), r.cluster.Now().Add(turnTime)
	for range turnReconciles {
		next, busy := r.cluster.Next()
		if !busy || next.After(limit) {
			r.say("Nothing is on its way to " + controller + ".")
			break
		}
		if next.After(r.cluster.Now()) {
			r.cluster.Control(func(c observe.Control) { c.MoveClock(next) })
		} else {
			r.cluster.Step(next)
		}
		now := r.workings(controller)
		if r.remember(); wasDue && (now.Reconciles != before.Reconciles || !slices.Equal(now.Passes, before.Passes)) || isDue() != wasDue {
			break
		}
	}
	_, r.worked = r.objects()
	return nil
}
