package admit

import (
	"context"
	"slices"
	"sync"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/cache"
	"oplab/sim/internal/apiserver/celsize"
	"oplab/sim/internal/apiserver/rbac"
)

// inVersion is a request as if it had been sent to another version.
type inVersion struct {
	admission.Attributes
	resource schema.GroupVersionResource
}

func (v inVersion) GetResource() schema.GroupVersionResource { return v.resource }

// matchRules reports whether a webhook's rules match the request, and in which version the webhook wants to see it.
// Unless the match policy is Exact, a rule for one served version also matches requests to the other versions.
func (r review) matchRules(hook webhook) (schema.GroupVersionResource, bool) {
	candidates := []schema.GroupVersionResource{r.GetResource()}
	if *hook.MatchPolicy == registrationv1.Equivalent {
		for _, version := range r.versions {
			candidates = append(candidates, version.GroupVersionResource)
		}
	}
	for _, resource := range candidates {
		for _, rule := range hook.Rules {
			if (&rules.Matcher{Rule: rule, Attr: inVersion{r.Attributes, resource}}).Matches() {
				return resource, true
			}
		}
	}
	return schema.GroupVersionResource{}, false
}

// matchSelectors reports whether a webhook's namespace selector and object selector both match the request.
func (r review) matchSelectors(hook webhook) bool {
	selected := func(selector *metav1.LabelSelector) bool {
		return slices.ContainsFunc([]runtime.Object{r.GetObject(), r.GetOldObject()}, func(obj runtime.Object) bool {
			var labels map[string]string
			if info, ok := obj.(metav1.Object); ok {
				labels = info.GetLabels()
			}
			return obj != nil && object.Selects(selector, labels)
		})
	}
	namespaces := corev1.Resource("namespaces")
	if r.GetResource().GroupResource() == namespaces {
		return selected(hook.NamespaceSelector) && selected(hook.ObjectSelector)
	}
	namespace := r.backend.Get(namespaces, "", r.GetNamespace())
	if namespace != nil && !object.Selects(hook.NamespaceSelector, namespace.Labels) {
		return false
	}
	return selected(hook.ObjectSelector)
}

func (w webhook) conditionsMet(ctx context.Context, request *admission.VersionedAttributes) (bool, error) {
	if len(w.MatchConditions) == 0 {
		return true, nil
	}
	var programs []cel.CompilationResult
	for _, condition := range w.MatchConditions {
		programs = append(programs, compileCondition(condition.Expression))
	}
	matcher := matchconditions.NewMatcher(cel.NewCondition(programs), w.FailurePolicy, "webhook", "admit", "")
	result := matcher.Match(ctx, request, nil, rbac.Authorizer)
	if result.Error != nil {
		return false, apierrors.NewForbidden(request.GetResource().GroupResource(), request.GetName(), result.Error)
	}
	return result.Matches, nil
}

// ConditionProblems returns the reason why a match condition does not compile, or nil if it compiles.
func ConditionProblems(expression string) []string {
	if err := compileCondition(expression).Error; err != nil {
		return []string{err.Detail}
	}
	return nil
}

const (
	// A compiled condition was measured to take conditionBytes, plus bytesPerCharacter for each character of its text.
	conditionBytes    = 20 << 10
	bytesPerCharacter = 50
	// maxConditionBytes limits the memory of the compiled conditions that a process keeps.
	maxConditionBytes = 8 << 20
)

var (
	compiler = sync.OnceValue(func() cel.Compiler {
		return cel.NewCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	})
	compiledConditions = cache.New[string, cel.CompilationResult](maxConditionBytes)
)

func compileCondition(expression string) cel.CompilationResult {
	size := conditionBytes + bytesPerCharacter*len(expression)
	program, _ := compiledConditions.Get(expression, size, func() (cel.CompilationResult, error) {
		condition := &matchconditions.MatchCondition{Expression: expression}
		// A refusal or a compile error is part of the result.
		if err := celsize.Check(expression); err != nil {
			refusal := &apiservercel.Error{Type: apiservercel.ErrorTypeInvalid, Detail: err.Error()}
			return cel.CompilationResult{ExpressionAccessor: condition, Error: refusal}, nil
		}
		variables := cel.OptionalVariableDeclarations{HasAuthorizer: true}
		return compiler().CompileCELExpression(condition, variables, environment.StoredExpressions), nil
	})
	return program
}
