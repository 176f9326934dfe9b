package policy

import (
	"context"
	"fmt"
	"sync"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
)

// Server is what admission needs from the API server that it is a part of.
type Server interface {
	// Resources returns what a cluster serves.
	Resources(cluster object.Reader) []*registry.Resource
	// Endpoint returns the main endpoint of a resource that the cluster serves.
	Endpoint(cluster *registry.Backend, resource schema.GroupVersionResource) (*registry.Endpoint, error)
	// MergeSchema returns the schema that says how the lists and maps of a served resource are merged.
	MergeSchema(cluster object.Reader, resource *registry.Resource) (managedfields.TypeConverter, error)
}

// cluster is one request's cluster, with the interfaces that upstream's dispatchers ask for.
type cluster struct {
	// ctx is the request's context. It is kept here because upstream's listers do not take one.
	ctx       context.Context
	backend   *registry.Backend
	server    Server
	resources func() []*registry.Resource
}

func newCluster(ctx context.Context, server Server) *cluster {
	backend := registry.From(ctx)
	resources := sync.OnceValue(func() []*registry.Resource { return server.Resources(backend) })
	return &cluster{ctx: ctx, backend: backend, server: server, resources: resources}
}

// resourceFor returns the resource that serves a kind, or nil.
func (c *cluster) resourceFor(kind schema.GroupVersionKind) *registry.Resource {
	for _, r := range c.resources() {
		if r.GroupVersionKind() == kind {
			return r
		}
	}
	return nil
}

func kindOf(params *registrationv1.ParamKind) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(params.APIVersion, params.Kind)
}

// Authorize answers the questions that an expression asks of its variable "authorizer".
func (c *cluster) Authorize(_ context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
	return rbac.Authorizer.Authorize(c.ctx, a)
}

// GetTypeConverter implements [patch.TypeConverterManager].
func (c *cluster) GetTypeConverter(kind schema.GroupVersionKind) managedfields.TypeConverter {
	r := c.resourceFor(kind)
	if r == nil {
		return managedfields.NewDeducedTypeConverter() // It is the kind of a subresource, such as Scale.
	}
	converter, err := c.server.MergeSchema(c.backend, r)
	if err != nil {
		return nil // The dispatcher reports that the kind is unavailable.
	}
	return converter
}

// Run implements [patch.TypeConverterManager]. There is no cache to refresh.
func (c *cluster) Run(context.Context) {}

// EquivalentResourcesFor returns every served version of a resource that has the subresource.
func (c *cluster) EquivalentResourcesFor(
	resource schema.GroupVersionResource, subresource string,
) (versions []schema.GroupVersionResource) {
	for _, r := range c.resources() {
		if r.GroupResource() == resource.GroupResource() && !kindAt(r, subresource).Empty() {
			versions = append(versions, r.GroupVersionResource)
		}
	}
	return versions
}

// KindFor returns the kind that a resource or its subresource accepts.
func (c *cluster) KindFor(resource schema.GroupVersionResource, subresource string) schema.GroupVersionKind {
	for _, r := range c.resources() {
		if r.GroupVersionResource == resource {
			return kindAt(r, subresource)
		}
	}
	return schema.GroupVersionKind{}
}

func kindAt(r *registry.Resource, subresource string) schema.GroupVersionKind {
	if subresource == "" {
		return r.GroupVersionKind()
	}
	for _, s := range r.Subresources {
		if s.Name == subresource {
			return s.Kind
		}
	}
	return schema.GroupVersionKind{}
}

// withVersions lets a rule for one version of a resource match a request to another version.
type withVersions struct {
	admission.ObjectInterfaces
	versions runtime.EquivalentResourceMapper
}

// GetEquivalentResourceMapper implements [admission.ObjectInterfaces].
func (o withVersions) GetEquivalentResourceMapper() runtime.EquivalentResourceMapper {
	return o.versions
}

// namespaces is a lister of a cluster's namespaces.
type namespaces struct{ cluster *cluster }

// Get never returns a NotFound error, because upstream would then ask again through a client.
func (n namespaces) Get(name string) (*corev1.Namespace, error) {
	if namespace := object.Get[corev1.Namespace](n.cluster.backend, "", name); namespace != nil {
		return namespace, nil
	}
	return nil, fmt.Errorf("namespaces %q not found", name)
}

// List returns the namespaces that a selector matches.
func (n namespaces) List(selector labels.Selector) ([]*corev1.Namespace, error) {
	return object.Where[corev1.Namespace](n.cluster.backend, "", object.Matching(selector)), nil
}
