package apiserver

import (
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"oplab/sim/internal/apiserver/kinds"
)

// stableResources are the resources that every real cluster serves.
var stableResources = sync.OnceValue(func() sets.Set[schema.GroupVersionResource] {
	found := sets.New[schema.GroupVersionResource]()
	for kind := range kinds.Scheme.AllKnownTypes() {
		if kind.Version == "v1" && kinds.Scheme.Recognizes(kind.GroupVersion().WithKind(kind.Kind+"List")) {
			resource, _ := meta.UnsafeGuessKindToResource(kind)
			found.Insert(resource)
		}
	}
	return found
})

var realSubresources = []string{
	"pods/attach",
	"pods/ephemeralcontainers",
	"pods/exec",
	"pods/portforward",
	"pods/proxy",
	"pods/resize",
	"nodes/proxy",
	"services/proxy",
}

// notServed returns the error for a path that the lab does not serve.
// If a real cluster would serve the path, the error says that it is not simulated.
func notServed(resource schema.GroupVersionResource, subresource string) error {
	name := strings.TrimSuffix(resource.GroupResource().String()+"/"+subresource, "/")
	served := kinds.All().Endpoints[resource] != nil
	if !slices.Contains(realSubresources, name) && (served || !stableResources().Has(resource)) {
		return errNoSuchPath
	}
	status := errNoSuchPath.Status()
	status.Message = "the resource " + name + " is not simulated"
	status.Details = &metav1.StatusDetails{}
	return &apierrors.StatusError{ErrStatus: status}
}
