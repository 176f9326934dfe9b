package loop

import (
	"slices"
	"time"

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
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/chance"
)

// Context is a reconciler's whole world for one pass. Reads come from the store, as they would
// from an informer's cache; writes are requests to the API server.
//
// In a pod, a read that RBAC forbids finds nothing and fails the pass: no later write is sent.
type Context struct {
	loop             *Loop
	user             user.Info
	agent, component string
	// container and program are nil for a built-in controller.
	container *Container
	program   *Program
	denied    error
	// origin is nil outside a reconcile.
	origin *object.Origin
}

// ServiceAccount returns the user that a ServiceAccount's token stands for.
func ServiceAccount(namespace, name string) user.Info {
	return &user.DefaultInfo{
		Name:   serviceaccount.MakeUsername(namespace, name),
		Groups: append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated),
	}
}

// As returns a context that acts as a user, outside any controller.
func (l *Loop) As(who user.Info, agent string) *Context {
	return &Context{loop: l, user: who, agent: agent}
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
	return slices.ContainsFunc(apiserver.Resources(c.loop.Tree), func(r *registry.Resource) bool { return r.GroupResource() == resource })
}

// TypeName returns a resource's Go type as client-go logs it, such as *v1.Pod. One that is not served goes by its own name.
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

// typeOf also knows an object that is plain fields.
func (c *Context) typeOf(obj metav1.Object) object.Type {
	fields, isPlain := obj.(*unstructured.Unstructured)
	if !isPlain {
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

// may lets the control plane read everything, as its shared informers do.
func (c *Context) may(verb string, resource schema.GroupResource, namespace, name string) bool {
	if c.container == nil || c.denied != nil {
		return c.denied == nil
	}
	c.denied = c.Can(verb, resource, namespace, name)
	return c.denied == nil
}

// Can returns the refusal that a request would get from RBAC, or nil. Asking does not fail the pass.
func (c *Context) Can(verb string, resource schema.GroupResource, namespace, name string) error {
	asked := authorizer.AttributesRecord{
		User: c.user, Verb: verb, ResourceRequest: true, APIGroup: resource.Group, Resource: resource.Resource, Namespace: namespace, Name: name,
	}
	if rbac.Permits(c.loop.Tree, asked) {
		return nil
	}
	_, reason := rbac.Allows(c.loop.Tree, asked)
	return responsewriters.ForbiddenStatusError(asked, reason)
}

// Permits reads the roles and bindings, and reports whether they would allow someone's request.
func (c *Context) Permits(asked authorizer.Attributes) bool {
	return c.may("list", object.ResourceOf[rbacv1.ClusterRoleBinding](), "", "") && rbac.Permits(c.loop.Tree, asked)
}

// Fault puts something that went wrong with an object in the journal. The text follows its name in a sentence.
func (c *Context) Fault(about metav1.Object, label, text string) {
	if stored := c.loop.Get(object.TypeOf(about).Resource.GroupResource(), about.GetNamespace(), about.GetName()); stored != nil {
		c.loop.RecordFault(stored.Name, stored, label, text)
	}
}
