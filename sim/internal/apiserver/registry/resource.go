package registry

import (
	"context"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/endpoints/handlers"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// watchTimeout is kube-apiserver's default --min-request-timeout.
const watchTimeout = 30 * time.Minute

// Resource is one version of one kind, as discovery lists it.
type Resource struct {
	schema.GroupVersionResource
	Kind         string
	Singular     string
	Namespaced   bool
	ShortNames   []string
	Categories   []string
	Verbs        []string
	Subresources []Subresource
	// Warning is sent with every response. It is empty unless the version is deprecated.
	Warning string
	// Custom is true when a CRD defines the resource.
	Custom bool
	// Stale marks an entry of discovery that has only a group and a version, because their server does not answer.
	Stale bool
}

// Subresource is a path below an object, such as status.
type Subresource struct {
	Name  string
	Kind  schema.GroupVersionKind
	Verbs []string
}

// GroupVersionKind returns the kind that the resource stores.
func (r *Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupVersion().WithKind(r.Kind)
}

// Scope returns the part of a request scope that follows from the resource's names.
func (r *Resource) Scope() handlers.RequestScope {
	return handlers.RequestScope{
		Namer:               handlers.ContextBasedNaming{Namer: meta.NewAccessor(), ClusterScoped: !r.Namespaced},
		Resource:            r.GroupVersionResource,
		Kind:                r.GroupVersionKind(),
		HubGroupVersion:     r.GroupVersion(),
		MetaGroupVersion:    metav1.SchemeGroupVersion,
		MaxRequestBodyBytes: MaxBodyBytes,
	}
}

// Endpoint serves a resource or one of its subresources.
type Endpoint struct {
	// Storage decides which verbs are served. Each interface of package rest that it implements adds a verb.
	Storage    any
	Scope      handlers.RequestScope
	PatchTypes []string
}

// Endpoints maps subresources to their endpoints; "" is the resource itself.
type Endpoints map[string]*Endpoint

// TrackFields turns on managedFields and server-side apply.
func (e *Endpoint) TrackFields(types managedfields.TypeConverter, custom bool) (err error) {
	var reset map[fieldpath.APIVersion]*fieldpath.Set
	if strategy, ok := e.Storage.(rest.ResetFieldsStrategy); ok {
		reset = strategy.GetResetFields()
	}
	newManager := managedfields.NewDefaultFieldManager
	if custom {
		newManager = managedfields.NewDefaultCRDFieldManager
	}
	s := &e.Scope
	s.FieldManager, err = newManager(
		withoutManagers{types}, s.Convertor, s.Defaulter, s.Creater,
		s.Kind, s.HubGroupVersion, s.Subresource, fieldpath.NewExcludeFilterSetMap(reset))
	return err
}

// Handler returns upstream's handler for a verb. A handler keeps state, so it must serve only one request.
func (e *Endpoint) Handler(ctx context.Context, verb string, admit admission.Interface) (http.Handler, error) {
	scopeFrom(ctx).endpoint = e
	if s, ok := e.Storage.(http.Handler); ok && verb == "get" {
		return s, nil
	}
	if s, ok := e.Storage.(rest.Getter); ok && verb == "get" {
		return handlers.GetResource(s, &e.Scope), nil
	}
	if s, ok := e.Storage.(rest.StandardStorage); ok && (verb == "list" || verb == "watch") {
		return handlers.ListResource(s, s, &e.Scope, verb == "watch", watchTimeout), nil
	}
	if s, ok := e.Storage.(rest.Creater); ok && verb == "create" {
		return handlers.CreateResource(s, &e.Scope, admit), nil
	}
	if s, ok := e.Storage.(rest.NamedCreater); ok && verb == "create" {
		return handlers.CreateNamedResource(s, &e.Scope, admit), nil
	}
	if s, ok := e.Storage.(rest.Updater); ok && verb == "update" {
		return handlers.UpdateResource(s, &e.Scope, admit), nil
	}
	if s, ok := e.Storage.(rest.Patcher); ok && verb == "patch" {
		return handlers.PatchResource(s, &e.Scope, admit, e.PatchTypes), nil
	}
	if s, ok := e.Storage.(rest.GracefulDeleter); ok && verb == "delete" {
		return handlers.DeleteResource(s, true, &e.Scope, admit), nil
	}
	if s, ok := e.Storage.(rest.CollectionDeleter); ok && verb == "deletecollection" {
		return handlers.DeleteCollection(s, true, &e.Scope, admit), nil
	}
	return nil, apierrors.NewMethodNotSupported(e.Scope.Resource.GroupResource(), verb)
}

// These are the verbs that discovery lists for a resource, and for a subresource such as status.
var (
	AllVerbs  = []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	PartVerbs = []string{"get", "patch", "update"}
)

// Root returns where a group and version is served, with no leading slash.
func Root(version schema.GroupVersion) string {
	if version.Group == "" {
		return "api/" + version.Version
	}
	return "apis/" + version.String()
}
