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

// Dial is a controller's view of one lane.
type Dial struct {
	Name  string
	State State
	// InPod is true of an operator, and false of a controller on the control plane.
	InPod bool
	// Pods counts the pods that it could run in.
	Pods int
	// Starting is true of a stopped one whose pod runs, but has not got as far as watching.
	Starting bool
	observe.Dial
	// Beat matters only while it is Acting.
	Beat play.Beat
}

func (l *Lane) dial(view *observe.View, playing *play.Playing) *Dial {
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
	if playing == nil || !l.plays(playing.Entry) {
		return d
	}
	if entry := playing.Entry; entry.Actor != d.Name {
		d.Name, d.Fixed = entry.Actor, view.Dials[observe.DialID{Controller: entry.Actor, Object: entry.Subject}].Fixed
	}
	// The count rises when the decision has played.
	d.State, d.Beat, d.Decision, d.Fixed = Acting, playing.Beat, playing.Entry.Decision, d.Fixed-1
	return d
}

func (d *Dial) stop() {
	d.State, d.Decision = Stopped, observe.Decision{Want: "unknown", See: "unknown", Do: "nothing"}
}

// readBuiltIn shows the controller that makes the pods. For a Deployment, that is the
// ReplicaSet controller, on the ReplicaSet that was written last.
func (d *Dial) readBuiltIn(view *observe.View, root *object.Object) bool {
	subjects := []*object.Object{root}
	if root.Kind == "Deployment" || root.Kind == "CronJob" {
		subjects = view.Dependents(root.UID)
	}
	var newest int64
	fixed := 0
	for _, subject := range subjects {
		for _, name := range []string{"replicaset", "statefulset", "daemonset", "job"} {
			dial, found := view.Dials[observe.DialID{Controller: name, Object: subject.UID}]
			fixed += dial.Fixed
			if found && subject.Revision > newest {
				d.Name, d.Dial, newest = name, dial, subject.Revision
			}
		}
	}
	d.Fixed = fixed
	if d.Name == "" && root.Kind == "Deployment" {
		d.Name, d.Dial = "deployment", view.Dials[observe.DialID{Controller: "deployment", Object: root.UID}]
	}
	if kind := strings.ToLower(root.Kind); d.Name == "" && slices.Contains(view.Paused, kind) {
		d.Name = kind // It has been off since before the object was made.
	}
	return d.Name != ""
}

// readOperator shows an operator that is installed, or that once worked on this object.
func (d *Dial) readOperator(view *observe.View, l *Lane) bool {
	var subject types.UID
	if l.root != nil {
		subject = l.root.UID
	}
	last, worked := view.Dials[observe.DialID{Controller: l.operator.Name, Object: subject}]
	d.Name, d.InPod, d.Pods, d.Dial = l.operator.Name, true, len(l.operator.pods), last
	switch {
	case l.operator.Leader == "":
		d.stop()
		d.Starting = slices.ContainsFunc(l.operator.pods, podstate.Serving)
	case !worked:
		d.Decision = observe.Decision{Want: "nothing yet", See: "no " + l.Kind.Kind, Do: "nothing"}
	}
	return worked || len(l.operator.pods)+len(l.operator.deployments) > 0
}
