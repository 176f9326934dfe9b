package policy

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/cache"
)

// maxCachedBytes bounds the compiled policies that a process keeps. Package capacity sets this memory aside.
const maxCachedBytes = 2 * maxClusterBytes

var compiledPolicies = cache.New[[sha256.Size]byte, compiledPolicy](maxCachedBytes)

// compiledPolicy has the field for its kind of policy set.
type compiledPolicy struct {
	validator validating.Validator
	mutator   mutating.PolicyEvaluator
}

// summary identifies a policy's kind and spec, and estimates the memory of its compiled form.
type summary struct {
	digest [sha256.Size]byte
	bytes  int
}

func summaryOf(stored *object.Object) summary {
	return object.Derive(stored, func(stored *object.Object) summary {
		content, _ := json.Marshal([]any{stored.Resource, stored.Fields()["spec"]}) // The spec was decoded from JSON.
		var policy runtime.Object = object.As[validating.Policy](stored)
		if stored.Resource == mutatingPolicies {
			policy = object.As[mutating.Policy](stored)
		}
		return summary{digest: sha256.Sum256(content), bytes: SizeOf(policy).compiledBytes()}
	})
}

// validatorFor returns the compiled form of a ValidatingAdmissionPolicy. It follows validating.compilePolicy.
func validatorFor(stored *object.Object) validating.Validator {
	s := summaryOf(stored)
	// A compile error is part of the result, and is reported when the policy is evaluated.
	compiled, _ := compiledPolicies.Get(s.digest, s.bytes, func() (compiledPolicy, error) {
		spec := object.As[validating.Policy](stored).Spec
		c := compilerWith(spec.ParamKind, spec.Variables)
		validator := validating.NewValidator(
			compileAll(c, spec.Validations, c.Validation),
			matcherFor(c, spec.MatchConditions, spec.FailurePolicy),
			compileAll(c, spec.AuditAnnotations, c.AuditAnnotation),
			compileAll(c, spec.Validations, c.Message),
			spec.FailurePolicy, nil)
		return compiledPolicy{validator: validator}, nil
	})
	return compiled.validator
}

// mutatorFor returns the compiled form of a MutatingAdmissionPolicy. It follows mutating.compilePolicy.
func mutatorFor(stored *object.Object) mutating.PolicyEvaluator {
	s := summaryOf(stored)
	compiled, _ := compiledPolicies.Get(s.digest, s.bytes, func() (compiledPolicy, error) {
		spec := object.As[mutating.Policy](stored).Spec
		c := compilerWith(spec.ParamKind, spec.Variables)
		mutator := mutating.PolicyEvaluator{Matcher: matcherFor(c, spec.MatchConditions, spec.FailurePolicy)}
		for _, m := range spec.Mutations {
			newPatcher := patch.NewApplyConfigurationPatcher
			if m.PatchType == registrationv1.PatchTypeJSONPatch {
				newPatcher = patch.NewJSONPatcher
			}
			evaluator := cel.NewMutatingEvaluator(c.Mutation(m))
			mutator.Mutators = append(mutator.Mutators, mutation{newPatcher(evaluator), c})
		}
		return compiledPolicy{mutator: mutator}, nil
	})
	return compiled.mutator
}

func compilerWith(params *registrationv1.ParamKind, variables []registrationv1.Variable) *Compiler {
	c := NewCompiler(params)
	for _, variable := range variables {
		c.Variable(variable)
	}
	return c
}

// matcherFor returns nil if there are no match conditions.
func matcherFor(
	c *Compiler, all []registrationv1.MatchCondition, onFailure *registrationv1.FailurePolicyType,
) matchconditions.Matcher {
	if len(all) == 0 {
		return nil
	}
	// The last three arguments only label upstream's metrics.
	return matchconditions.NewMatcher(compileAll(c, all, c.Condition), onFailure, "policy", "validate", "")
}

// mutation is one of a policy's mutations.
type mutation struct {
	patcher  patch.Patcher
	compiler *Compiler
}

// Patch implements [patch.Patcher]. Patching takes longer for a larger object, so each byte of the result is charged.
func (m mutation) Patch(ctx context.Context, request patch.Request, limit int64) (runtime.Object, error) {
	request.OptionalVariables = withRefunds(ctx, request.OptionalVariables)
	patched, err := m.patcher.Patch(m.compiler.withVariables(ctx), request, limit)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(patched)
	budgetFrom(ctx).spend(int64(len(data)))
	return patched, err
}
