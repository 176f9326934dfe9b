package kinds

import (
	"context"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/token"
)

var tokenRequestKind = authenticationv1.SchemeGroupVersion.WithKind("TokenRequest")

// tokenRequests is a ServiceAccount's token subresource.
type tokenRequests struct{}

func (tokenRequests) New() runtime.Object { return &authenticationv1.TokenRequest{} }

func (tokenRequests) Create(
	ctx context.Context, name string, obj runtime.Object, admit rest.ValidateObjectFunc, _ *metav1.CreateOptions,
) (runtime.Object, error) {
	const shortest, longest = 10 * time.Minute, 1 << 32
	backend := registry.From(ctx)
	asked := obj.(*authenticationv1.TokenRequest)
	account := object.Get[corev1.ServiceAccount](backend, request.NamespaceValue(ctx), name)
	orDefault(&asked.Spec.ExpirationSeconds, new(int64(3600)))
	seconds := *asked.Spec.ExpirationSeconds
	switch {
	case account == nil:
		return nil, apierrors.NewNotFound(corev1.Resource("serviceaccounts"), name)
	case seconds < int64(shortest.Seconds()):
		return nil, apierrors.NewInvalid(tokenRequestKind.GroupKind(), "", field.ErrorList{
			field.Invalid(specPath.Child("expirationSeconds"), seconds,
				"may not specify a duration less than 10 minutes"),
		})
	}
	asked.Name = name
	asked.ManagedFields = nil
	asked.Spec.Audiences = orAPIServer(asked.Spec.Audiences)
	lifetime := time.Duration(min(seconds, longest)) * time.Second
	asked.Status.ExpirationTimestamp = registry.Timestamp(backend.Now().Add(lifetime))
	if err := admit(ctx, asked); err != nil {
		return nil, err
	}
	bound, err := boundObject(backend, account.Namespace, asked.Spec.BoundObjectRef)
	if err != nil {
		return nil, err
	}
	expires := asked.Status.ExpirationTimestamp.Time
	asked.Status.Token, err = token.Issue(backend, account, bound, asked.Spec.Audiences, expires)
	return asked, err
}

func boundObject(
	cluster object.Reader, namespace string, ref *authenticationv1.BoundObjectReference,
) (*object.Object, error) {
	if ref == nil {
		return nil, nil
	}
	if ref.Kind != "Pod" && ref.Kind != "Secret" {
		return nil, apierrors.NewBadRequest("tokens that are bound to a " + ref.Kind + " are not simulated")
	}
	resource := corev1.Resource(strings.ToLower(ref.Kind) + "s")
	if bound := cluster.Get(resource, namespace, ref.Name); bound != nil && (ref.UID == "" || ref.UID == bound.UID) {
		return bound, nil
	}
	return nil, apierrors.NewNotFound(resource, ref.Name)
}
