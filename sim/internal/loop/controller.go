// Package loop runs a cluster's controllers: one reconcile at a time, in an order that the
// seed and the requests fix, on a virtual clock. It starts no goroutine. Queues and timers
// are plain data, so a cluster can be copied between any two steps.
package loop

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// Key names the object to reconcile. It says nothing of what changed.
type Key struct {
	Namespace string `json:"Namespace"`
	Name      string `json:"Name"`
	// Resource is set only by controllers that work on every kind.
	Resource schema.GroupResource `json:"Resource,omitzero"`
}

// KeyOf returns an object's key.
func KeyOf(o *object.Object) Key { return Key{Namespace: o.Namespace, Name: o.Name} }

// Reconciler reads the state of the world, and writes whatever brings it closer to what was asked for.
//
//   - With an error, the key is tried again after a delay that doubles with each failure.
//   - With [Result.RequeueAfter], it is looked at again then.
//   - Otherwise it rests until something that the controller watches changes.
type Reconciler func(c *Context, key Key) (Result, error)

// Result is the outcome of one pass.
type Result struct {
	RequeueAfter time.Duration
	// Again puts the key straight back in the queue, as another event would.
	Again bool
	// Decision is shown on the controller's dial. Background controllers leave it empty.
	Decision observe.Decision
}

// Controller is a reconciler and the changes that wake it. It holds no state of its own.
type Controller struct {
	Name      string
	Reconcile Reconciler

	// For is reconciled whenever one of its objects changes.
	For schema.GroupResource
	// Owns wakes the owner of an object that changes.
	Owns    []schema.GroupResource
	Watches []Watch

	// Operates is For's kind, if the board is to show the controller's dial beside objects of it.
	Operates schema.GroupVersionKind
	Retry    Retry
	// Scripted marks a learner's own. It has a dial whatever For's kind is called, and is restrained if it never settles.
	Scripted bool

	// Component is the source of its Events.
	Component string
	// A built-in controller acts as User, and Agent is its name in managedFields. In a pod, it acts as the pod's ServiceAccount.
	User  user.Info
	Agent string
	// InAPIServer marks a controller that runs as part of a request, even while the clock is paused.
	InAPIServer bool
}

// Retry bounds the delay after a failed pass. Zero means client-go's bounds.
type Retry struct{ First, Last time.Duration }

// Watch turns a change in one object into keys. It is asked about the old and the new state.
type Watch struct {
	// Resource is empty to watch every kind.
	Resource schema.GroupResource
	Keys     func(cluster object.Reader, changed *object.Object) []Key
}

// Watching returns a watch on the objects of type T.
func Watching[T any](keys func(cluster object.Reader, changed *object.Object) []Key) Watch {
	return Watch{Resource: object.ResourceOf[T](), Keys: keys}
}

// KeysOf returns the keys of a namespace's objects of type T that keep accepts.
func KeysOf[T any](cluster object.Reader, namespace string, keep func(*T) bool) []Key {
	var keys []Key
	for _, o := range cluster.List(object.ResourceOf[T](), namespace) {
		if keep == nil || keep(object.As[T](o)) {
			keys = append(keys, KeyOf(o))
		}
	}
	return keys
}

// keysFor returns what the controller should look at now that changed has changed.
func (c *Controller) keysFor(cluster object.Reader, changed *object.Object) []Key {
	var keys []Key
	if changed.Resource == c.For {
		keys = append(keys, KeyOf(changed))
	}
	if slices.Contains(c.Owns, changed.Resource) {
		for _, ref := range changed.Owners {
			owner := cmp.Or(cluster.Get(c.For, changed.Namespace, ref.Name), cluster.Get(c.For, "", ref.Name))
			if owner != nil && owner.UID == ref.UID {
				keys = append(keys, KeyOf(owner))
			}
		}
	}
	for _, watch := range c.Watches {
		if watch.Resource.Empty() || watch.Resource == changed.Resource {
			keys = append(keys, watch.Keys(cluster, changed)...)
		}
	}
	return keys
}
