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

// Key names the object to reconcile. It does not say what has changed.
type Key = object.Key

// KeyOf returns an object's key.
func KeyOf(o *object.Object) Key { return Key{Namespace: o.Namespace, Name: o.Name} }

// Reconciler reads the actual state, and makes the writes that bring it closer to the desired state.
//
//   - If it returns an error, the key is reconciled again after a delay that doubles with each failure.
//   - If it sets [Result.RequeueAfter], the key is reconciled again after that time.
//   - Otherwise the key is not reconciled until an object that the controller watches changes.
type Reconciler func(c *Context, key Key) (Result, error)

// Result is the outcome of one pass.
type Result struct {
	RequeueAfter time.Duration
	// Again puts the key back in the queue at once, as another event would.
	Again bool
	// Decision is shown on the controller's dial. Background controllers leave it empty.
	Decision observe.Decision
}

// Controller is a reconciler and the changes that trigger it. It holds no state of its own.
type Controller struct {
	Name      string
	Reconcile Reconciler

	// For is the resource that the controller reconciles. A change to one of its objects queues that object.
	For schema.GroupResource
	// Owns lists the resources that the controller creates. A change to one of their objects queues its owner.
	Owns []schema.GroupResource
	// Watches queue keys when other objects change.
	Watches []Watch

	// Operates is the kind of For. Set it to show the controller's dial on the board, beside objects of that kind.
	Operates schema.GroupVersionKind
	Retry    Retry
	// Scripted marks a learner's controller. It has a dial without Operates, and is slowed down if it never settles.
	Scripted bool

	// Component is the source of the controller's Events.
	Component string
	// A built-in controller acts as User, and Agent is its name in managedFields.
	// A controller in a pod acts as the pod's ServiceAccount.
	User  user.Info
	Agent string
	// InAPIServer marks a controller that runs as part of a request, even while the clock is paused.
	InAPIServer bool

	// elects marks the controller that runs a container's part in a leader election.
	elects bool
}

// Retry holds the first and the longest delay after a failed pass. A zero field means client-go's default.
type Retry struct{ First, Last time.Duration }

// Watch turns a change to one object into keys. Keys is called with the old object and with the new object.
type Watch struct {
	// Resource is empty to watch every kind.
	Resource schema.GroupResource
	Keys     func(cluster object.Reader, changed *object.Object) []Key
}

// Watching returns a watch on the objects of type T.
func Watching[T any](keys func(cluster object.Reader, changed *object.Object) []Key) Watch {
	return Watch{Resource: object.ResourceOf[T](), Keys: keys}
}

// KeysOf returns the keys of the objects of type T in a namespace that keep accepts. A nil keep accepts all.
func KeysOf[T any](cluster object.Reader, namespace string, keep func(*T) bool) []Key {
	var keys []Key
	for _, o := range cluster.List(object.ResourceOf[T](), namespace) {
		if keep == nil || keep(object.As[T](o)) {
			keys = append(keys, KeyOf(o))
		}
	}
	return keys
}

// keysFor returns the keys that the controller must reconcile after a change to an object.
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
