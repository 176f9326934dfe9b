package board

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/lesson/play"
)

// State is what a controller is doing.
type State string

// The states of a controller.
const (
	Watching State = "watching"
	Acting   State = "acting"
	Stopped  State = "stopped"
)

// Dial shows what a controller wants, sees and does in one lane.
type Dial struct {
	Name  string
	State State
	// InPod is true for an operator, and false for a controller on the control plane.
	InPod bool
	// Pods counts the pods that the operator could run in.
	Pods int
	// Starting is true for a stopped operator whose pod runs, but has not started to watch yet.
	Starting bool
	observe.Dial
	// Beat is valid only while State is Acting.
	Beat play.Beat
}

// newDial returns the dial of a lane, or nil if the lane has no controller to show.
func newDial(view *observe.View, l *Lane, playing *play.Playing) *Dial {
	d := &Dial{State: Watching}
	if l.Tab == BuiltIn {
		if !d.readBuiltIn(view, l.root) {
			return nil
		}
		if slices.Contains(view.Paused, d.Name) {
			d.stop()
		}
	} else if l.operator == nil || !d.readOperator(view, l) {
		return nil
	}
	if playing == nil || !l.isDecision(playing.Entry) {
		return d
	}
	if entry := playing.Entry; entry.Actor != d.Name {
		d.Name = entry.Actor
		d.Fixed = view.Dials[observe.DialID{Controller: entry.Actor, Object: entry.Subject}].Fixed
	}
	d.State = Acting
	d.Beat = playing.Beat
	d.Decision = playing.Entry.Decision
	d.Fixed-- // The decision is counted only after it has been played.
	return d
}

func (d *Dial) stop() {
	d.State = Stopped
	d.Decision = observe.Decision{Want: "unknown", See: "unknown", Do: "nothing"}
}

// readBuiltIn fills in the built-in controller that creates an object's pods, and reports whether there is one. For a
// Deployment, that is the ReplicaSet controller, on the ReplicaSet that was written last. It skips the ReplicaSets
// that a rollout has emptied, because their "0 pods" is not what the Deployment wants.
func (d *Dial) readBuiltIn(view *observe.View, root *object.Object) bool {
	subjects := []*object.Object{root}
	if root.Kind == "Deployment" || root.Kind == "CronJob" {
		subjects = view.Dependents(root.UID)
	}
	inUse := func(o *object.Object) bool { return o.Kind != "ReplicaSet" || hasPods(o) }
	anyInUse := slices.ContainsFunc(subjects, inUse)
	var newest int64
	fixed := 0
	for _, subject := range subjects {
		for _, name := range []string{"replicaset", "replicationcontroller", "statefulset", "daemonset", "job"} {
			dial, found := view.Dials[observe.DialID{Controller: name, Object: subject.UID}]
			fixed += dial.Fixed
			if found && subject.Revision > newest && (inUse(subject) || !anyInUse) {
				d.Name = name
				d.Dial = dial
				newest = subject.Revision
			}
		}
	}
	d.Fixed = fixed
	if d.Name == "" && root.Kind == "Deployment" {
		d.Name = "deployment"
		d.Dial = view.Dials[observe.DialID{Controller: "deployment", Object: root.UID}]
	}
	if kind := strings.ToLower(root.Kind); d.Name == "" && slices.Contains(view.Paused, kind) {
		d.Name = kind // The controller has been paused since before the object was created.
	}
	return d.Name != ""
}

// readOperator fills in the lane's operator. It reports whether the operator is installed, or has worked on the lane's
// object before.
func (d *Dial) readOperator(view *observe.View, l *Lane) bool {
	var subject types.UID
	if l.root != nil {
		subject = l.root.UID
	}
	last, worked := view.Dials[observe.DialID{Controller: l.operator.Name, Object: subject}]
	d.Name = l.operator.Name
	d.InPod = true
	d.Pods = len(l.operator.pods)
	d.Dial = last
	switch {
	case l.operator.Leader == "":
		d.stop()
		d.Starting = slices.ContainsFunc(l.operator.pods, podstate.Serving)
	case !worked:
		d.Decision = observe.Decision{Want: "nothing yet", See: "no " + l.Kind.Kind, Do: "nothing"}
	}
	return worked || len(l.operator.pods)+len(l.operator.deployments) > 0
}
