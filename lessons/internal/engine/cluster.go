package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim"
)

// liveCluster adds short forms of the calls to Inspect and Control that the engine makes often.
type liveCluster struct{ *sim.Cluster }

func (c liveCluster) view() (view observe.View) {
	c.Inspect(func(o observe.Cluster) { view = o.View() })
	return view
}

func (c liveCluster) objects() (objects object.Reader, revision int64) {
	c.Inspect(func(o observe.Cluster) { objects, revision = o.Objects() })
	return objects, revision
}

func (c liveCluster) revision() int64 {
	_, revision := c.objects()
	return revision
}

func (c liveCluster) activity() (activity int64) {
	c.Inspect(func(o observe.Cluster) { activity = o.Activity() })
	return activity
}

func (c liveCluster) outside() (world observe.Outside) {
	c.Inspect(func(o observe.Cluster) { world = o.OutsideWorld() })
	return world
}

func (c liveCluster) lastEntry() (seq int) {
	c.Inspect(func(o observe.Cluster) { seq = o.LastEntry() })
	return seq
}

func (c liveCluster) lastCommand() (command *object.Command) {
	c.Inspect(func(o observe.Cluster) { command = o.LastCommand() })
	return command
}

func (c liveCluster) controller(name string) (state observe.ControllerState) {
	c.Inspect(func(o observe.Cluster) { state = o.ControllerState(name) })
	return state
}

func (c liveCluster) addToJournal(entry observe.Entry) {
	c.Control(func(o observe.Control) { o.Record(entry) })
}

// baseline is the set of objects that existed when the learner began a step.
type baseline struct {
	objects object.Reader
	// except lists objects that are in objects but were created during the step. A step that is restored from a
	// save has only its latest cluster, so it needs this list.
	except []types.UID
}

func (b baseline) isNew(resource schema.GroupResource, namespace, name string, uid types.UID) bool {
	old := b.objects.Get(resource, namespace, name)
	return old == nil || old.UID != uid || slices.Contains(b.except, uid)
}

// newObjects lists the objects of a view that were created during the step.
func (b baseline) newObjects(view observe.View) (uids []types.UID) {
	for _, kind := range view.Kinds {
		for _, o := range view.List(kind.Resource, "") {
			if b.isNew(o.Resource, o.Namespace, o.Name, o.UID) {
				uids = append(uids, o.UID)
			}
		}
	}
	return uids
}
