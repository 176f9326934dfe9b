package loop

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"

	"oplab/internal/object"
	"oplab/internal/observe"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/chance"
)

// maxLogLines is how much of a container's output its node keeps.
const maxLogLines = 200

// Context is a reconciler's whole world for one pass. Reads come from the store, as they would
// from an informer's cache; writes are requests to the API server.
//
// In a pod, a read that RBAC forbids finds nothing and fails the pass: no later write is sent.
type Context struct {
	loop             *Loop
	user             user.Info
	agent, component string
	// container is nil for a built-in controller.
	container *Container
	denied    error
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

func (c *Context) enter(container *Container) {
	c.container, c.user = container, ServiceAccount(container.Pod.Namespace, container.ServiceAccount)
}

// Pod names the pod that the program runs in.
func (c *Context) Pod() Key { return c.container.Pod }

// Now returns the cluster's time.
func (c *Context) Now() time.Time { return c.loop.Now() }

// Timestamp returns the cluster's time as the API stores it.
func (c *Context) Timestamp() metav1.Time { return registry.Timestamp(c.Now()) }

// Chance returns the cluster's source of randomness.
func (c *Context) Chance() *chance.Source { return &c.loop.Chance }

// Serves reports whether discovery lists a kind.
func (c *Context) Serves(kind schema.GroupKind) bool {
	return apiserver.ResourceFor(c.loop.Tree, kind) != nil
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
	read := authorizer.AttributesRecord{
		User: c.user, Verb: verb, ResourceRequest: true, APIGroup: resource.Group, Resource: resource.Resource, Namespace: namespace, Name: name,
	}
	allowed, reason := rbac.Allows(c.loop.Tree, read)
	if !allowed {
		c.denied = responsewriters.ForbiddenStatusError(read, reason)
	}
	return allowed
}

// Log prints a line of JSON, as most operators do. Details are pairs of name and value.
func (c *Context) Log(level, message string, details ...string) {
	if c.container == nil {
		return
	}
	var line strings.Builder
	fmt.Fprintf(&line, `{"level":%q,"ts":%q,"msg":%q`, level, c.Now().Format(time.RFC3339), message)
	for pair := range slices.Chunk(details, 2) {
		line.WriteString("," + strconv.Quote(pair[0]) + ":" + strconv.Quote(pair[1]))
	}
	log := c.container.Current.Log
	kept := log[max(0, len(log)+1-maxLogLines):]
	c.container.Current.DroppedLines += len(log) - len(kept)
	c.container.Current.Log = append(slices.Clip(kept), registry.LogLine{At: c.Now(), Text: line.String() + "}"})
}

// Fault puts something that went wrong with an object in the journal. The text follows its name in a sentence.
func (c *Context) Fault(about metav1.Object, label, text string) {
	if stored := c.loop.Get(object.TypeOf(about).Resource.GroupResource(), about.GetNamespace(), about.GetName()); stored != nil {
		c.loop.Record(observe.Entry{Kind: observe.Fault, Actor: stored.Name, Subject: c.loop.rootOf(stored), Label: label, Text: text})
	}
}
