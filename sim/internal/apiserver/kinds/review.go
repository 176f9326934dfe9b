package kinds

import (
	"context"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/rbac"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/apiserver/token"
)

// review is a kind that is never stored. A client creates one to ask a question, and its status is the answer.
type review[T any] struct {
	namespaced bool
	answer     func(backend *registry.Backend, caller user.Info, obj *T) error
}

func (r review[T]) build() *builder {
	apiType := object.TypeOf(new(T))
	b := newBuilder(&registry.Resource{
		GroupVersionResource: apiType.Resource, Kind: apiType.Kind.Kind, Singular: strings.ToLower(apiType.Kind.Kind),
		Namespaced: r.namespaced, Verbs: []string{"create"},
	})
	b.endpoint("", apiType.Kind, r)
	return b
}

func (review[T]) New() runtime.Object { return untyped(new(T)) }

func (r review[T]) Create(
	ctx context.Context, obj runtime.Object, _ rest.ValidateObjectFunc, _ *metav1.CreateOptions,
) (runtime.Object, error) {
	caller, _ := request.UserFrom(ctx)
	registry.Meta(obj).SetManagedFields(nil)
	return obj, r.answer(registry.From(ctx), caller, typed[T](obj))
}

var selfAccessReviews = review[authorizationv1.SelfSubjectAccessReview]{
	answer: func(backend *registry.Backend, caller user.Info, r *authorizationv1.SelfSubjectAccessReview) (err error) {
		r.Status, err = decide(backend, caller, r.Spec.ResourceAttributes, r.Spec.NonResourceAttributes)
		return err
	},
}

var accessReviews = review[authorizationv1.SubjectAccessReview]{
	answer: func(backend *registry.Backend, _ user.Info, r *authorizationv1.SubjectAccessReview) (err error) {
		who := &user.DefaultInfo{Name: r.Spec.User, Groups: r.Spec.Groups}
		r.Status, err = decide(backend, who, r.Spec.ResourceAttributes, r.Spec.NonResourceAttributes)
		return err
	},
}

var localAccessReviews = review[authorizationv1.LocalSubjectAccessReview]{
	namespaced: true,
	answer: func(backend *registry.Backend, _ user.Info, r *authorizationv1.LocalSubjectAccessReview) (err error) {
		if asked := r.Spec.ResourceAttributes; asked == nil || asked.Namespace != r.Namespace {
			return apierrors.NewBadRequest("spec.resourceAttributes.namespace must match namespace: " + r.Namespace)
		}
		who := &user.DefaultInfo{Name: r.Spec.User, Groups: r.Spec.Groups}
		r.Status, err = decide(backend, who, r.Spec.ResourceAttributes, nil)
		return err
	},
}

func decide(
	backend *registry.Backend, who user.Info,
	resource *authorizationv1.ResourceAttributes, url *authorizationv1.NonResourceAttributes,
) (status authorizationv1.SubjectAccessReviewStatus, err error) {
	var question authorizer.AttributesRecord
	switch {
	case (resource == nil) == (url == nil):
		const message = "exactly one of nonResourceAttributes or resourceAttributes must be specified"
		return status, apierrors.NewBadRequest(message)
	case resource != nil:
		question = authorizer.AttributesRecord{
			ResourceRequest: true, Verb: resource.Verb, APIGroup: resource.Group, Resource: resource.Resource,
			Subresource: resource.Subresource, Namespace: resource.Namespace, Name: resource.Name,
		}
	default:
		question = authorizer.AttributesRecord{Verb: url.Verb, Path: url.Path}
	}
	question.User = who
	status.Allowed, status.Reason = rbac.Allows(backend.Tree, question)
	return status, nil
}

var rulesReviews = review[authorizationv1.SelfSubjectRulesReview]{
	answer: func(backend *registry.Backend, caller user.Info, r *authorizationv1.SelfSubjectRulesReview) error {
		if r.Spec.Namespace == "" {
			return apierrors.NewBadRequest("no namespace on request")
		}
		rules, missing := rbac.Rules(backend.Tree, caller, r.Spec.Namespace)
		r.Status = authorizationv1.SubjectRulesReviewStatus{}
		if missing != nil {
			r.Status.EvaluationError = missing.Error()
		}
		for _, rule := range rules {
			if len(rule.NonResourceURLs) > 0 {
				r.Status.NonResourceRules = append(r.Status.NonResourceRules, authorizationv1.NonResourceRule{
					Verbs:           rule.Verbs,
					NonResourceURLs: rule.NonResourceURLs,
				})
			} else {
				r.Status.ResourceRules = append(r.Status.ResourceRules, authorizationv1.ResourceRule{
					Verbs:         rule.Verbs,
					APIGroups:     rule.APIGroups,
					Resources:     rule.Resources,
					ResourceNames: rule.ResourceNames,
				})
			}
		}
		return nil
	},
}

var selfReviews = review[authenticationv1.SelfSubjectReview]{
	answer: func(_ *registry.Backend, caller user.Info, r *authenticationv1.SelfSubjectReview) error {
		r.Status.UserInfo = userInfo(caller)
		return nil
	},
}

var tokenReviews = review[authenticationv1.TokenReview]{
	answer: func(backend *registry.Backend, _ user.Info, r *authenticationv1.TokenReview) error {
		audiences := orAPIServer(r.Spec.Audiences)
		r.Status = authenticationv1.TokenReviewStatus{Error: "invalid bearer token"}
		if who := token.Verify(backend, r.Spec.Token, audiences...); who != nil {
			r.Status = authenticationv1.TokenReviewStatus{
				Authenticated: true,
				User:          userInfo(who),
				Audiences:     audiences,
			}
		}
		return nil
	},
}

func userInfo(who user.Info) authenticationv1.UserInfo {
	return authenticationv1.UserInfo{Username: who.GetName(), UID: who.GetUID(), Groups: who.GetGroups()}
}

func orAPIServer(audiences []string) []string {
	if len(audiences) == 0 {
		return []string{token.Audience}
	}
	return audiences
}
