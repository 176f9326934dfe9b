package apiserver

import (
	"context"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/warning"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/apiserver/admit"
	"oplab/sim/internal/apiserver/custom"
	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

// These errors come from the router, so they name no resource.
var (
	errNoSuchPath = routingError(http.StatusNotFound)
	errNoSuchVerb = routingError(http.StatusMethodNotAllowed)
)

func routingError(code int) *apierrors.StatusError {
	return apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "", 0, false)
}

// Resources returns what a cluster serves now: the built-in kinds, then those of its established CRDs.
func Resources(cluster object.Reader) []*registry.Resource {
	resources := slices.Clone(kinds.All().Resources)
	for _, crd := range cluster.List(custom.Definitions, "") {
		resources = append(resources, custom.Read(crd).Resources...)
	}
	return resources
}

// ResourceFor returns the resource that serves a kind in any version, or nil.
func ResourceFor(cluster object.Reader, kind schema.GroupKind) *registry.Resource {
	for _, r := range Resources(cluster) {
		if r.Group == kind.Group && r.Kind == kind.Kind {
			return r
		}
	}
	return nil
}

// route sends an authorized request to the handler for its path.
func route(w http.ResponseWriter, r *http.Request) {
	backend := registry.From(r.Context())
	info, _ := request.RequestInfoFrom(r.Context())
	backend.Trace.Reach(observe.Route)
	if !info.IsResourceRequest {
		if err := checkDocument(backend, r.URL.Path); err != nil {
			fail(w, r, err)
			return
		}
		serveDocument(backend, w, r)
		return
	}
	if isExec(r, info) {
		if err := admitExec(r, info); err != nil {
			fail(w, r, err)
			return
		}
		serveExec(w, r)
		return
	}
	handler, err := handlerFor(r.Context(), backend, info)
	if err == nil && r.Header.Get("Upgrade") != "" {
		err = apierrors.NewBadRequest("requests over a WebSocket are not simulated")
	}
	if err != nil {
		fail(w, r, err)
		return
	}
	backend.Trace.Reach(observe.Decode)
	handler.ServeHTTP(w, r)
}

func handlerFor(ctx context.Context, cluster *registry.Backend, info *request.RequestInfo) (http.Handler, error) {
	wanted := schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource}
	if remote := remoteFor(cluster, wanted.GroupVersion()); remote != nil {
		return remoteHandler(cluster, remote, wanted.Resource)
	}
	resources := kinds.All().Resources
	endpoints := kinds.All().Endpoints[wanted]
	var definition *custom.Definition
	if endpoints == nil {
		definition = custom.Read(cluster.Get(custom.Definitions, "", wanted.GroupResource().String()))
		if definition == nil {
			return nil, notServed(wanted, "")
		}
		resources = definition.Resources
	}
	i := slices.IndexFunc(resources, func(r *registry.Resource) bool { return r.GroupVersionResource == wanted })
	if i < 0 || !inScope(resources[i], info) {
		return nil, errNoSuchPath
	}
	if definition == nil && info.Subresource == "" && !slices.Contains(resources[i].Verbs, info.Verb) {
		return nil, errNoSuchVerb
	}

	warning.AddWarning(ctx, "", resources[i].Warning)
	admission := admit.Chain{Server: admissionServer{}, Versions: versionsOf(wanted.GroupResource(), resources)}
	if definition != nil {
		admission.Terminating = definition.Terminating
		versions, err := definition.Compile()
		if err != nil {
			return nil, apierrors.NewInternalError(err)
		}
		if endpoints, err = versions[wanted.Version].EndpointsIn(cluster); err != nil {
			return nil, apierrors.NewInternalError(err)
		}
	}
	endpoint := endpoints[info.Subresource]
	switch {
	case endpoint == nil && definition != nil:
		return nil, apierrors.NewNotFound(wanted.GroupResource(), info.Name)
	case endpoint == nil:
		return nil, notServed(wanted, info.Subresource)
	case info.Subresource == "" && !slices.Contains(resources[i].Verbs, info.Verb):
		return nil, apierrors.NewMethodNotSupported(wanted.GroupResource(), info.Verb)
	}
	return endpoint.Handler(ctx, info.Verb, withWarnings{admission})
}

func versionsOf(resource schema.GroupResource, among []*registry.Resource) (versions []*registry.Resource) {
	for _, r := range among {
		if r.GroupResource() == resource {
			versions = append(versions, r)
		}
	}
	return versions
}

// inScope reports whether the path has a namespace if the resource needs one, and none if it is cluster-scoped.
func inScope(r *registry.Resource, info *request.RequestInfo) bool {
	if r.Namespaced {
		return info.Namespace != metav1.NamespaceAll || info.Verb == "list" || info.Verb == "watch"
	}
	return info.Namespace == metav1.NamespaceNone || r.Group == "" && r.Resource == "namespaces"
}
