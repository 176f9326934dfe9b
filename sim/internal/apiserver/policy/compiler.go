package policy

import (
	"context"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"oplab/sim/internal/apiserver/celsize"
)

func baseEnvironment() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
}

// plainCompiler serves every policy that has no variables. Making a compiler costs more than using it.
var plainCompiler = sync.OnceValue(func() cel.Compiler { return cel.NewCompiler(baseEnvironment()) })

// Compiler compiles the expressions of one policy. A compile error is part of each method's result.
type Compiler struct {
	hasParams bool
	sizes     celsize.Scope
	// composed knows the policy's variables. It is nil until the first variable is declared.
	composed *cel.CompositedCompiler
}

// NewCompiler returns the compiler for a policy with the given paramKind, which may be nil.
func NewCompiler(params *registrationv1.ParamKind) *Compiler {
	return &Compiler{hasParams: params != nil}
}

// Variable compiles a variable, and declares it for the expressions that are compiled later.
func (c *Compiler) Variable(v registrationv1.Variable) cel.CompilationResult {
	if c.composed == nil {
		composed, err := cel.NewCompositedCompiler(baseEnvironment())
		if err != nil {
			panic(err) // The environment does not depend on the policy, so this is a bug.
		}
		composed.Compiler = meteredCompiler{composed.Compiler, &c.sizes}
		c.composed = composed
	}
	variable := &validating.Variable{Name: v.Name, Expression: v.Expression}
	inScope := cel.OptionalVariableDeclarations{HasParams: c.hasParams, HasAuthorizer: true}
	return c.composed.CompileAndStoreVariable(variable, inScope, environment.StoredExpressions)
}

// Condition compiles a match condition.
func (c *Compiler) Condition(condition registrationv1.MatchCondition) cel.CompilationResult {
	expression := matchconditions.MatchCondition(condition)
	return c.compile(&expression, cel.OptionalVariableDeclarations{HasAuthorizer: true})
}

// Validation compiles a validation's expression.
func (c *Compiler) Validation(v registrationv1.Validation) cel.CompilationResult {
	expression := &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason}
	return c.compile(expression, cel.OptionalVariableDeclarations{HasAuthorizer: true})
}

// Message compiles a validation's messageExpression. If there is none, it returns the zero value.
func (c *Compiler) Message(v registrationv1.Validation) cel.CompilationResult {
	if v.MessageExpression == "" {
		return cel.CompilationResult{}
	}
	expression := &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
	return c.compile(expression, cel.OptionalVariableDeclarations{})
}

// AuditAnnotation compiles the expression for an audit annotation's value.
func (c *Compiler) AuditAnnotation(a registrationv1.AuditAnnotation) cel.CompilationResult {
	expression := &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression}
	return c.compile(expression, cel.OptionalVariableDeclarations{HasAuthorizer: true})
}

// Mutation compiles a mutation. The field that its patchType names must be set.
func (c *Compiler) Mutation(m registrationv1.Mutation) cel.CompilationResult {
	inScope := cel.OptionalVariableDeclarations{HasAuthorizer: true, HasPatchTypes: true}
	if m.PatchType == registrationv1.PatchTypeJSONPatch {
		return c.compile(&patch.JSONPatchCondition{Expression: m.JSONPatch.Expression}, inScope)
	}
	return c.compile(&patch.ApplyConfigurationCondition{Expression: m.ApplyConfiguration.Expression}, inScope)
}

func (c *Compiler) compile(
	expression cel.ExpressionAccessor, inScope cel.OptionalVariableDeclarations,
) cel.CompilationResult {
	inScope.HasParams = c.hasParams
	if c.composed != nil {
		return c.composed.CompileCELExpression(expression, inScope, environment.StoredExpressions)
	}
	plain := meteredCompiler{plainCompiler(), &c.sizes}
	return plain.CompileCELExpression(expression, inScope, environment.StoredExpressions)
}

// withVariables returns a context in which the policy's expressions can read its variables.
func (c *Compiler) withVariables(ctx context.Context) context.Context {
	if c.composed == nil {
		return ctx
	}
	return c.composed.CreateContext(ctx)
}

// conditions is a list of a policy's expressions that are evaluated together.
type conditions struct {
	cel.ConditionEvaluator
	compiler *Compiler
}

func compileAll[T any](c *Compiler, items []T, compile func(T) cel.CompilationResult) conditions {
	results := make([]cel.CompilationResult, len(items))
	for i, item := range items {
		results[i] = compile(item)
	}
	return conditions{cel.NewCondition(results), c}
}

// ForInput implements [cel.ConditionEvaluator].
func (c conditions) ForInput(
	ctx context.Context, attributes *admission.VersionedAttributes, request *admissionv1.AdmissionRequest,
	inputs cel.OptionalVariableBindings, namespace *corev1.Namespace, limit int64,
) ([]cel.EvaluationResult, int64, error) {
	ctx = c.compiler.withVariables(ctx)
	return c.ConditionEvaluator.ForInput(ctx, attributes, request, withRefunds(ctx, inputs), namespace, limit)
}
