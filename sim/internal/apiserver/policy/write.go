package policy

import (
	"context"
	"fmt"
	"reflect"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/rbac"
)

// CheckWrite checks the write of a policy or a binding. It accepts every other request.
//
// A policy can copy its parameters into a message, so its author must be allowed to read them.
// Upstream checks that in the strategies of the four kinds.
func CheckWrite(ctx context.Context, server Server, a admission.Attributes) error {
	if a.GetResource().Group != registrationv1.GroupName || a.GetObject() == nil {
		return nil
	}
	c := newCluster(ctx, server)
	next, old := paramsOf(a.GetObject()), paramsOf(a.GetOldObject())
	var problem *field.Error
	switch {
	case reflect.DeepEqual(next, old):
	case next.kind != nil:
		problem = checkParamKind(c, a, next.kind)
	case next.ref != nil:
		problem = checkParamRef(c, a, next)
	}
	if problem != nil {
		return apierrors.NewInvalid(a.GetKind().GroupKind(), a.GetName(), field.ErrorList{problem})
	}
	return checkRoom(c.backend, a)
}

// paramSource is what a policy or a binding says about parameters.
type paramSource struct {
	// kind is set for a policy. The other fields are set for a binding.
	kind     *registrationv1.ParamKind
	ref      *registrationv1.ParamRef
	policies schema.GroupResource
	policy   string
}

func paramsOf(obj runtime.Object) paramSource {
	switch obj := obj.(type) {
	case *registrationv1.ValidatingAdmissionPolicy:
		return paramSource{kind: obj.Spec.ParamKind}
	case *registrationv1.MutatingAdmissionPolicy:
		return paramSource{kind: obj.Spec.ParamKind}
	case *registrationv1.ValidatingAdmissionPolicyBinding:
		return paramSource{ref: obj.Spec.ParamRef, policies: validatingPolicies, policy: obj.Spec.PolicyName}
	case *registrationv1.MutatingAdmissionPolicyBinding:
		return paramSource{ref: obj.Spec.ParamRef, policies: mutatingPolicies, policy: obj.Spec.PolicyName}
	}
	return paramSource{}
}

func checkParamKind(c *cluster, a admission.Attributes, kind *registrationv1.ParamKind) *field.Error {
	read := readOf(c, a, kind)
	read.Namespace, read.Name = "*", "*"
	if rbac.Permits(c.backend.Tree, read) {
		return nil
	}
	detail := fmt.Sprintf(`user %v must have "get" permission on all objects of the referenced paramKind `+
		"(kind=%s, apiVersion=%s)", read.User, kind.Kind, kind.APIVersion)
	return field.Forbidden(field.NewPath("spec", "paramKind"), detail)
}

func checkParamRef(c *cluster, a admission.Attributes, binding paramSource) *field.Error {
	// Both kinds of policy have paramKind in the same place.
	policy := object.As[registrationv1.ValidatingAdmissionPolicy](c.backend.Get(binding.policies, "", binding.policy))
	var kind *registrationv1.ParamKind
	if policy != nil {
		kind = policy.Spec.ParamKind
	}
	read := readOf(c, a, kind)
	read.Namespace, read.Name = binding.ref.Namespace, binding.ref.Name
	if read.Name == "" {
		read.Verb = "list"
	}
	if rbac.Permits(c.backend.Tree, read) {
		return nil
	}
	const unknown = "%s to determine minimum required permissions and %s for all groups, versions and resources"
	lacks := fmt.Sprintf("user %v does not have %q permission", read.User, read.Verb)
	detail := lacks + " on the object referenced by paramRef"
	if policy == nil {
		detail = fmt.Sprintf(unknown, "unable to get policy "+binding.policy, lacks)
	} else if kind != nil && read.Resource == "*" {
		detail = fmt.Sprintf(unknown, fmt.Sprintf("unable to resolve paramKind &%v", *kind), lacks)
	}
	return field.Forbidden(field.NewPath("spec", "paramRef"), detail)
}

// readOf describes a read of parameters by the request's user. What is not known about their kind is a wildcard.
func readOf(c *cluster, a admission.Attributes, kind *registrationv1.ParamKind) authorizer.AttributesRecord {
	read := authorizer.AttributesRecord{
		User: a.GetUserInfo(), Verb: "get", ResourceRequest: true, APIGroup: "*", Resource: "*",
	}
	if kind == nil {
		return read
	}
	read.APIGroup = kindOf(kind).Group
	if resource := c.resourceFor(kindOf(kind)); resource != nil {
		read.Resource = resource.Resource
	}
	return read
}
