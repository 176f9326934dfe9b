package policy

import (
	"context"
	"errors"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"oplab/sim/internal/apiserver/celsize"
	"oplab/sim/internal/apiserver/registry"
)

// Kubernetes limits the cost of each expression and of each binding, but not the number of bindings or parameters.
// A request holds its cluster's lock, so the lab also limits what all the policies of one stage cost together.
// The unit is CEL's, in which one million is about a tenth of a second.
const (
	// maxRequestCost is above Kubernetes' limit for one expression, so a learner can still meet that limit.
	maxRequestCost = 3_000_000
	// maxControllerCost is lower, because one reconcile can send hundreds of requests.
	maxControllerCost = 200_000

	// These are charged for the work around an expression, which CEL does not count.
	evaluationCost = 100
	parameterCost  = 500
	// partsPerCost is how many parts of a large value an expression may read for one unit. See [celsize.Scope.Check].
	partsPerCost = 10
	// checkRefund is returned for each question to the authorizer. CEL charges 350,000, because a real authorizer
	// may have to call a webhook.
	checkRefund = 349_000
)

var errOverBudget = errors.New("exceeded quota: oplab, because the admission policies that match this request " +
	"take more work than the lab allows for one request")

// budget is the cost that a request's policies may still use.
type budget struct{ left int64 }

type budgetKey struct{}

func withBudget(ctx context.Context) context.Context {
	b := &budget{left: maxRequestCost}
	if trace := registry.From(ctx).Trace; trace != nil && trace.Origin.Controller != "" {
		b.left = maxControllerCost
	}
	return context.WithValue(ctx, budgetKey{}, b)
}

func budgetFrom(ctx context.Context) *budget { return ctx.Value(budgetKey{}).(*budget) }

func (b *budget) spend(cost int64) { b.left -= cost }
func (b *budget) exhausted() bool  { return b.left < 0 }

// meteredCompiler makes programs that are charged to the budget in their context.
// It refuses an expression whose values could outgrow its cost.
type meteredCompiler struct {
	cel.Compiler
	sizes *celsize.Scope
}

// CompileCELExpression implements [cel.Compiler].
func (c meteredCompiler) CompileCELExpression(
	expression cel.ExpressionAccessor, inScope cel.OptionalVariableDeclarations, mode environment.Type,
) cel.CompilationResult {
	work, err := c.measure(expression)
	if err != nil {
		refusal := &apiservercel.Error{Type: apiservercel.ErrorTypeInvalid, Detail: err.Error()}
		return cel.CompilationResult{ExpressionAccessor: expression, Error: refusal}
	}
	result := c.Compiler.CompileCELExpression(expression, inScope, mode)
	if result.Program != nil {
		result.Program = meteredProgram{result.Program, evaluationCost + work/partsPerCost}
	}
	return result
}

func (c meteredCompiler) measure(expression cel.ExpressionAccessor) (work int64, err error) {
	if variable, ok := expression.(*validating.Variable); ok {
		return c.sizes.Declare(variable.Name, variable.Expression)
	}
	return c.sizes.Check(expression.GetExpression())
}

type meteredProgram struct {
	celgo.Program
	// extraCost is charged for each evaluation, besides the cost that CEL counts.
	extraCost int64
}

// ContextEval runs the program, unless the budget is exhausted.
func (p meteredProgram) ContextEval(ctx context.Context, input any) (ref.Val, *celgo.EvalDetails, error) {
	b := budgetFrom(ctx)
	b.spend(p.extraCost)
	if b.exhausted() {
		return nil, nil, errOverBudget
	}
	value, details, err := p.Program.ContextEval(ctx, input)
	if cost := details.ActualCost(); cost != nil {
		b.spend(int64(min(*cost, 2*maxRequestCost)))
	}
	return value, details, err
}

// withRefunds returns inputs whose authorizer pays checkRefund into the budget.
func withRefunds(ctx context.Context, inputs cel.OptionalVariableBindings) cel.OptionalVariableBindings {
	if inputs.Authorizer != nil {
		inputs.Authorizer = refunder{inputs.Authorizer, budgetFrom(ctx)}
	}
	return inputs
}

type refunder struct {
	authorizer.UnconditionalAuthorizer
	budget *budget
}

// Authorize implements [authorizer.UnconditionalAuthorizer].
func (r refunder) Authorize(ctx context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
	r.budget.spend(-checkRefund)
	return r.UnconditionalAuthorizer.Authorize(ctx, a)
}
