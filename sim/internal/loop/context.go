package loop

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/chance"
)

// Context is a reconciler's access to its cluster during one pass. Reads come from the store, as they would come
// from an informer's cache. Writes are requests to the API server.
//
// In a pod, a read that RBAC forbids finds nothing and makes the pass fail. No later write of that pass is sent.
// The kinds that a program has [Program.Cached] are an exception.
type Context struct {
	loop *Loop
	user user.Info
	// agent is the User-Agent of requests, and component is the source of Events.
	agent, component string
	// container and program are nil for a built-in controller.
	container *Container
	program   *Program
	// worker is zero outside a reconcile.
	worker workerID
	// denied is the error of the first read that RBAC forbade.
	denied error
	// origin is nil outside a reconcile.
	origin *object.Origin
}

// ServiceAccount returns the user that a ServiceAccount's token authenticates.
func ServiceAccount(namespace, name string) user.Info {
	return &user.DefaultInfo{
		Name:   serviceaccount.MakeUsername(namespace, name),
		Groups: append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated),
	}
}

// Now returns the cluster's time.
func (c *Context) Now() time.Time { return c.loop.Now() }

// Timestamp returns the cluster's time as the API stores it.
func (c *Context) Timestamp() metav1.Time { return registry.Timestamp(c.Now()) }

// Chance returns the cluster's source of randomness.
func (c *Context) Chance() *chance.Source { return &c.loop.Chance }

// Served returns discovery's entry for a kind, or nil.
func (c *Context) Served(kind schema.GroupKind) *registry.Resource {
	return apiserver.ResourceFor(c.loop.Tree, kind)
}

// Serves reports whether discovery lists a resource.
func (c *Context) Serves(resource schema.GroupResource) bool {
	return slices.ContainsFunc(apiserver.Resources(c.loop.Tree), func(r *registry.Resource) bool {
		return r.GroupResource() == resource
	})
}

// TypeName returns a resource's Go type as client-go logs it, such as *v1.Pod.
// If the resource is not served, it returns the resource's name.
func (c *Context) TypeName(resource schema.GroupResource) string {
	for _, r := range apiserver.Resources(c.loop.Tree) {
		if r.GroupResource() == resource {
			return "*" + r.Version + "." + r.Kind
		}
	}
	return resource.Resource
}

// Stored returns the object that has obj's kind, namespace and name, or nil.
func (c *Context) Stored(obj metav1.Object) *object.Object {
	return c.Get(c.typeOf(obj).Resource.GroupResource(), obj.GetNamespace(), obj.GetName())
}

// typeOf is like [object.TypeOf], but also accepts an unstructured object.
func (c *Context) typeOf(obj metav1.Object) object.Type {
	fields, isUnstructured := obj.(*unstructured.Unstructured)
	if !isUnstructured {
		return object.TypeOf(obj)
	}
	found := object.Type{Kind: fields.GroupVersionKind()}
	found.Resource, _ = meta.UnsafeGuessKindToResource(found.Kind)
	if served := c.Served(found.Kind.GroupKind()); served != nil {
		found.Resource.Resource = served.Resource
	}
	return found
}

// Get implements [object.Reader].
func (c *Context) Get(resource schema.GroupResource, namespace, name string) *object.Object {
	if !c.may("get", resource, namespace, name) {
		return nil
	}
	return c.loop.Get(resource, namespace, name)
}

// List implements [object.Reader].
func (c *Context) List(resource schema.GroupResource, namespace string) []*object.Object {
	if !c.may("list", resource, namespace, "") {
		return nil
	}
	return c.loop.List(resource, namespace)
}

// Dependents implements [object.Reader].
func (c *Context) Dependents(owner types.UID) []*object.Object {
	return slices.DeleteFunc(c.loop.Dependents(owner), func(o *object.Object) bool {
		return !c.may("list", o.Resource, o.Namespace, "")
	})
}

// may reports whether a read is allowed, and makes the pass fail if it is not.
// A built-in controller may read everything, as the control plane's shared informers do.
func (c *Context) may(verb string, resource schema.GroupResource, namespace, name string) bool {
	if c.container == nil || c.denied != nil {
		return c.denied == nil
	}
	if c.program != nil && c.container.Current.Prepared && c.program.caches(resource) {
		if scope := c.container.Scope; scope == "" || scope == namespace {
			return true
		}
	}
	c.denied = c.Can(verb, resource, namespace, name)
	return c.denied == nil
}

// Denied returns the error of the first read that RBAC has forbidden in this pass, or nil.
func (c *Context) Denied() error { return c.denied }

// hasLostAccount reports whether the pod's ServiceAccount has been deleted, which makes its token invalid.
func (c *Context) hasLostAccount() bool {
	return c.container != nil &&
		c.loop.Get(object.ResourceOf[corev1.ServiceAccount](), c.Pod().Namespace, c.container.ServiceAccount) == nil
}

// Can returns the error that RBAC would give to a request, or nil. Asking does not make the pass fail.
func (c *Context) Can(verb string, resource schema.GroupResource, namespace, name string) error {
	asked := authorizer.AttributesRecord{
		User:            c.user,
		Verb:            verb,
		ResourceRequest: true,
		APIGroup:        resource.Group,
		Resource:        resource.Resource,
		Namespace:       namespace,
		Name:            name,
	}
	if rbac.Permits(c.loop.Tree, asked) {
		return nil
	}
	_, reason := rbac.Allows(c.loop.Tree, asked)
	return responsewriters.ForbiddenStatusError(asked, reason)
}

// Permits reads the roles and bindings, and reports whether they would allow another user's request.
func (c *Context) Permits(asked authorizer.Attributes) bool {
	return c.may("list", object.ResourceOf[rbacv1.ClusterRoleBinding](), "", "") && rbac.Permits(c.loop.Tree, asked)
}

// RecordProblem adds a problem with an object to the journal. The text follows the object's name in a sentence.
func (c *Context) RecordProblem(about metav1.Object, label, text string) {
	resource := object.TypeOf(about).Resource.GroupResource()
	if stored := c.loop.Get(resource, about.GetNamespace(), about.GetName()); stored != nil {
		c.loop.RecordProblem(stored.Name, stored, label, text)
	}
}

// Outside returns the state that is outside the API server, such as bookings and buckets. Do not change the result.
func (c *Context) Outside() observe.Outside { return c.loop.outside }

// SetOutside writes an entry of the outside world. An empty value removes the entry.
func (c *Context) SetOutside(key, value string) error {
	if c.denied != nil {
		return c.denied
	}
	if c.loop.outside[key] == value {
		return nil
	}
	next, err := withOutsideEntry(c.loop.outside, key, value)
	if err != nil {
		return err
	}
	c.loop.outside = next
	return nil
}

// Network takes the place of a program's network connections. It returns a reader for what the program would learn
// by calling other pods, so RBAC does not apply to it.
func (c *Context) Network() object.Reader { return c.loop.Tree }

// Cluster returns the whole cluster, for the code that runs and tests a script. An operator must not use it.
func (c *Context) Cluster() *Loop { return c.loop }

// KeepRenewing moves the renewTime of a stored Lease forward at an interval, with no timer and no reconcile.
//
// The renewals end when anyone writes or deletes the Lease, and when the container of the caller stops. So a holder
// watches its Lease, and calls KeepRenewing again after each change. The call is cheap, and may be repeated.
func (c *Context) KeepRenewing(lease Key, every time.Duration) {
	l, next := c.loop, renewal{Every: every, By: c.worker, Manager: c.agent}
	if l.renewals[lease] == next || storedLease(l, lease) == nil {
		return
	}
	all := renewals{}
	maps.Copy(all, l.renewals)
	all[lease] = next
	l.renewals = all
}

// StopRenewing ends the renewals of a Lease. The controllers that watch the Lease are told.
func (c *Context) StopRenewing(lease Key) { stopRenewing(c.loop, lease) }
