// Package openapi serves the OpenAPI schemas. kubectl uses them to explain, validate and patch objects.
package openapi

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/emicklei/go-restful/v3"
	extensions "k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	endpoints "k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/kube-openapi/pkg/builder"
	"k8s.io/kube-openapi/pkg/builder3"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/common/restfuladapter"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/openapi/generated"
	"oplab/sim/internal/apiserver/registry"
)

var info = &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: "unversioned"}}

func definitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	all := extensions.GetOpenAPIDefinitions(ref) // The apiextensions library has the schemas of the CRD kind.
	maps.Copy(all, generated.GetOpenAPIDefinitions(ref))
	return all
}

// builtinV3 builds each group and version's document when it is first asked for.
var builtinV3 = sync.OnceValue(func() map[schema.GroupVersion]func() (*spec3.OpenAPI, error) {
	documents := map[schema.GroupVersion]func() (*spec3.OpenAPI, error){}
	for _, r := range kinds.All().Resources {
		version := r.GroupVersion()
		documents[version] = sync.OnceValues(func() (*spec3.OpenAPI, error) {
			return builder3.BuildOpenAPISpecFromRoutes(
				routes(func(r *registry.Resource) bool { return r.GroupVersion() == version }),
				&common.OpenAPIV3Config{
					Info:              info,
					GetDefinitions:    definitions,
					GetDefinitionName: endpoints.NewDefinitionNamer(kinds.Scheme).GetDefinitionName,
				})
		})
	}
	return documents
})

var builtinV2 = sync.OnceValues(func() (*spec.Swagger, error) {
	return builder.BuildOpenAPISpecFromRoutes(
		routes(func(*registry.Resource) bool { return true }),
		&common.Config{
			Info:              info,
			GetDefinitions:    definitions,
			GetDefinitionName: endpoints.NewDefinitionNamer(kinds.Scheme).GetDefinitionName,
		})
})

// routes describes the main verbs of some built-in resources, in the form that upstream's builders read.
func routes(include func(*registry.Resource) bool) []common.RouteContainer {
	service := new(restful.WebService)
	for _, r := range kinds.All().Resources {
		if include(r) {
			describe(service, r)
		}
	}
	return restfuladapter.AdaptWebServices([]*restful.WebService{service})
}

func describe(service *restful.WebService, r *registry.Resource) {
	collection := "/" + registry.Root(r.GroupVersion())
	if r.Namespaced {
		collection += "/namespaces/{namespace}"
	}
	collection += "/" + r.Resource
	item := collection + "/{name}"

	for _, op := range []struct{ verb, action, method, path string }{
		{"list", "list", http.MethodGet, collection}, {"create", "post", http.MethodPost, collection},
		{"get", "get", http.MethodGet, item}, {"update", "put", http.MethodPut, item},
		{"patch", "patch", http.MethodPatch, item}, {"delete", "delete", http.MethodDelete, item},
	} {
		if !slices.Contains(r.Verbs, op.verb) {
			continue
		}
		kind := r.GroupVersionKind()
		if op.verb == "list" {
			kind.Kind += "List"
		}
		sample, _ := kinds.Scheme.New(kind) // Each served kind is in the scheme.
		route := service.Method(op.method).Path(op.path).To(func(*restful.Request, *restful.Response) {}).
			Operation(op.verb+r.Kind+"_"+r.Group+"_"+r.Version).
			Produces("application/json", "application/yaml").
			Returns(http.StatusOK, "OK", sample).
			Metadata("x-kubernetes-action", op.action).
			Metadata("x-kubernetes-group-version-kind", metav1.GroupVersionKind(r.GroupVersionKind()))
		for _, name := range []string{"name", "namespace"} {
			if strings.Contains(op.path, "{"+name+"}") {
				route.Param(service.PathParameter(name, "The object's "+name+"."))
			}
		}
		switch op.verb {
		case "patch":
			route.Consumes(kinds.PatchTypes...).Reads(metav1.Patch{})
		case "create", "update":
			route.Consumes("*/*").Reads(sample)
		default:
			service.Route(route)
			continue
		}
		route.Param(service.QueryParameter("dryRun", "All checks the request and stores nothing."))
		route.Param(service.QueryParameter("fieldManager", "Who is making the change."))
		// kubectl leaves validation to the server only if it finds fieldValidation here.
		route.Param(service.QueryParameter("fieldValidation",
			"What to do about unknown fields: Ignore, Warn or Strict."))
		service.Route(route)
	}
}
