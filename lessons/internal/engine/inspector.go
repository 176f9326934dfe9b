package engine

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
	"oplab/lessons/internal/engine/activity"
)

const (
	// maxInspected is how many places the inspector's Back button remembers.
	maxInspected = 12
	// maxTarget is the length of the longest name and filter that the inspector accepts.
	maxTarget = 800
)

// These limit how far stepController runs the cluster: in time on the cluster's clock, and in reconciles.
const (
	maxStepTime       = 6 * time.Minute
	maxStepReconciles = 500
)

var errNoInspector = errors.New("The inspector is off in this step.")

// inspector keeps track of what the inspector shows, and carries out its buttons. Package inspect builds its contents.
type inspector struct {
	*stepState
	activities *activity.Set
	pacer      *pacer
	// enabled is false in a step where the inspector would reveal the answer.
	enabled bool
}

func (in inspector) available() bool { return in.enabled && !in.activities.Status().Locked }

// show carries out [play.Inspect].
func (in inspector) show(target, detail string) error {
	p := in.progress
	switch last := len(p.Inspected) - 1; {
	case target == "":
		p.Inspected = nil
	case !in.available():
		return errNoInspector
	case len(target)+len(detail) > maxTarget:
		return activity.NotFound("object", target)
	case target == play.Back:
		p.Inspected = p.Inspected[:max(0, last)]
	case last >= 0 && p.Inspected[last].Target == target:
		p.Inspected[last].Detail = detail
	default:
		kept := p.Inspected[max(0, len(p.Inspected)+1-maxInspected):]
		p.Inspected = append(kept, play.Inspection{Target: target, Detail: detail})
	}
	return nil
}

// showDefault opens the inspector where the step asks for it: on a list, a controller or an object.
// It does nothing if the inspector is already open.
func (in inspector) showDefault() {
	target := in.variant.Board.Open.Value
	if target == "" || in.progress.Inspected != nil {
		return
	}
	if kind, name, _ := strings.Cut(target, "/"); name != "" && kind != "controller" {
		target = inspect.ObjectTarget(findByName(in.cluster.view(), kind, name))
	}
	in.progress.Inspected = []play.Inspection{{Target: target}}
}

// findByName looks for an object in every namespace. If there is none, it assumes the default namespace.
func findByName(view observe.View, kindName, name string) object.Ref {
	kind, _ := view.Kind(kindName)
	for _, o := range view.List(kind.Resource, "") {
		if o.Name == name {
			return o.Ref()
		}
	}
	return object.Ref{Resource: kind.Resource, Namespace: metav1.NamespaceDefault, Name: name}
}

// toggleFault turns a fault on or off for a scripted controller.
func (in inspector) toggleFault(controller string, fault observe.Fault) error {
	state := in.cluster.controller(controller)
	switch {
	case !in.available():
		return errNoInspector
	case !state.Scripted:
		return activity.NotFound("scripted operator", controller)
	case !slices.Contains(observe.Faults, fault):
		return activity.NotFound("mishap", string(fault))
	}
	wasEnabled := slices.Contains(state.EnabledFaults, fault)
	in.cluster.Control(func(c observe.Control) { c.SetFault(controller, fault, !wasEnabled) })
	return nil
}

// stepController runs the cluster until a controller is half a loop further. If the controller has a key that is due,
// the cluster runs until that key has been reconciled. Otherwise it runs until the controller has a key that is due.
func (in inspector) stepController(controller string) error {
	if !in.available() {
		return errNoInspector
	}
	before := in.cluster.controller(controller)
	limit := in.cluster.Now().Add(maxStepTime)
	for range maxStepReconciles {
		next, busy := in.cluster.Next()
		if !busy || next.After(limit) {
			in.announce("Nothing is on its way to " + controller + ".")
			break
		}
		if next.After(in.cluster.Now()) {
			in.cluster.Control(func(c observe.Control) { c.MoveClock(next) })
		} else {
			in.cluster.Step(next)
		}
		in.recordMoment()
		if hasStepped(before, in.cluster.controller(controller)) {
			break
		}
	}
	in.pacer.reset()
	return nil
}

func hasStepped(before, now observe.ControllerState) bool {
	if hasDueKey(before) != hasDueKey(now) {
		return true
	}
	return hasDueKey(before) && (now.Reconciles != before.Reconciles || !slices.Equal(now.Passes, before.Passes))
}

func hasDueKey(state observe.ControllerState) bool {
	return len(state.Queue) > 0 && state.Queue[0].At.IsZero()
}
