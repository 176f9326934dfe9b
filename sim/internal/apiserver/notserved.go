package apiserver

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/sim/internal/apiserver/kinds"
	"oplab/sim/internal/apiserver/registry"
)

// notServed returns the error for a path that has no endpoint.
// If discovery lists the path, a real cluster would serve it, so the error says that it is not simulated.
func notServed(resource schema.GroupVersionResource, subresource string) error {
	isAsked := func(sub registry.Subresource) bool { return sub.Name == subresource }
	listed := slices.ContainsFunc(kinds.All().Resources, func(r *registry.Resource) bool {
		return r.GroupVersionResource == resource && slices.ContainsFunc(r.Subresources, isAsked)
	})
	if !listed {
		return errNoSuchPath
	}
	status := errNoSuchPath.Status()
	status.Message = "the resource " + resource.GroupResource().String() + "/" + subresource + " is not simulated"
	status.Details = &metav1.StatusDetails{}
	return &apierrors.StatusError{ErrStatus: status}
}
