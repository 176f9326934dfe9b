package board

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"oplab/internal/cluster/object"
	"oplab/internal/lesson/play"
)

// unplayed is a reader that hides the writes of a decision that is still being played, so that a tile changes only
// after the dial has shown the decision. Later writes are visible immediately, with one exception: in a lab, an object
// that the decision wrote stays hidden while other controllers work on it.
type unplayed struct {
	now     object.Reader
	playing *play.Playing
}

func (u unplayed) shown(o *object.Object) *object.Object {
	written := o
	if o != nil && u.playing.After != nil {
		written = u.playing.After.Get(o.Resource, o.Namespace, o.Name)
	}
	if written != nil && written.Revision > u.playing.From && written.Revision <= u.playing.To {
		return u.playing.Before.Get(o.Resource, o.Namespace, o.Name)
	}
	return o
}

func (u unplayed) allShown(objects []*object.Object) (shown []*object.Object) {
	for _, o := range objects {
		o = u.shown(o)
		if o != nil {
			shown = append(shown, o)
		}
	}
	return shown
}

func (u unplayed) Get(resource schema.GroupResource, namespace, name string) *object.Object {
	return u.shown(u.now.Get(resource, namespace, name))
}

func (u unplayed) List(resource schema.GroupResource, namespace string) []*object.Object {
	return u.allShown(u.now.List(resource, namespace))
}

func (u unplayed) Dependents(owner types.UID) []*object.Object {
	return u.allShown(u.now.Dependents(owner))
}
