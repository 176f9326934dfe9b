package lessons

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"oplab/internal/object"
	"oplab/internal/observe"
)

// maxExpressionCost bounds one evaluation, in CEL's own units.
const maxExpressionCost = 1_000_000

// clusterVariable cannot be typed in CEL. A macro passes it to each function below.
const clusterVariable = "@cluster"

// scene is the cluster that an expression looks at, now and when the step began.
type scene struct {
	ref.Val
	now   *observe.View
	began object.Reader
}

// function is something that an expression can ask of the cluster.
type function struct {
	minArgs, maxArgs int
	param, result    *cel.Type
	call             func(s scene, args []any) (any, error)
}

var functions = map[string]function{
	"get": {1, 2, cel.StringType, cel.DynType, func(s scene, args []any) (any, error) {
		o := s.find(args)
		if o == nil {
			return nil, fmt.Errorf("%s does not exist", args[0])
		}
		return o.Fields(), nil
	}},
	"found":   {1, 2, cel.StringType, cel.BoolType, func(s scene, args []any) (any, error) { return s.find(args) != nil, nil }},
	"objects": {1, 3, cel.StringType, cel.ListType(cel.DynType), scene.objects},
	"serves": {1, 1, cel.StringType, cel.BoolType, func(s scene, args []any) (any, error) {
		_, served := s.now.Kind(args[0].(string))
		return served, nil
	}},
	"learned": {1, 1, cel.StringType, cel.BoolType, func(s scene, args []any) (any, error) {
		kind, _ := s.now.Kind(args[0].(string))
		return kind.Learned, nil
	}},
	"ready": {1, 1, cel.DynType, cel.BoolType, func(_ scene, args []any) (any, error) {
		o := asObject(args[0])
		return o.GetDeletionTimestamp() == nil && object.HasCondition(o.Object, "Ready"), nil
	}},
	"isNew": {1, 1, cel.DynType, cel.BoolType, func(s scene, args []any) (any, error) {
		o := asObject(args[0])
		kind, _ := s.now.Kind(o.GroupVersionKind().GroupKind().String())
		was := s.began.Get(kind.Resource, o.GetNamespace(), o.GetName())
		return was == nil || was.UID != o.GetUID(), nil
	}},
}

func asObject(value any) *unstructured.Unstructured {
	fields, _ := value.(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

// argument returns the text at position i, or else a default.
func argument(args []any, i int, otherwise string) string {
	if i < len(args) {
		return args[i].(string)
	}
	return otherwise
}

// locate takes a kind's name and a namespace, and ignores the namespace of a cluster-wide kind.
func (s scene) locate(kindName, namespace string) (observe.Kind, string) {
	kind, _ := s.now.Kind(kindName)
	if !kind.Namespaced {
		namespace = ""
	}
	return kind, namespace
}

func (s scene) find(args []any) *object.Object {
	kindName, name, _ := strings.Cut(args[0].(string), "/")
	kind, namespace := s.locate(kindName, argument(args, 1, metav1.NamespaceDefault))
	return s.now.Get(kind.Resource, namespace, name)
}

func (s scene) objects(args []any) (any, error) {
	selector, err := labels.Parse(argument(args, 1, ""))
	if err != nil {
		return nil, err
	}
	kind, namespace := s.locate(args[0].(string), argument(args, 2, metav1.NamespaceDefault))
	found := []any{}
	for _, o := range s.now.List(kind.Resource, namespace) {
		if selector.Matches(labels.Set(o.Labels)) {
			found = append(found, o.Fields())
		}
	}
	return found, nil
}

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.Variable(clusterVariable, cel.DynType),
		cel.Variable("done", cel.BoolType), cel.Variable("failed", cel.StringType), cel.Variable("output", cel.StringType),
		cel.Variable("order", cel.ListType(cel.StringType)), cel.Variable("card", cel.StringType),
	}
	for name, f := range functions {
		options = append(options, f.declare(name)...)
	}
	return cel.NewEnv(options...)
})

func (f function) declare(name string) (options []cel.EnvOption) {
	binding := cel.FunctionBinding(func(values ...ref.Val) ref.Val {
		args := make([]any, len(values)-1)
		for i, value := range values[1:] {
			args[i] = value.Value()
		}
		result, err := f.call(values[0].(scene), args)
		if err != nil {
			return types.WrapErr(err)
		}
		return types.DefaultTypeAdapter.NativeToValue(result)
	})
	withCluster := func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		return factory.NewCall("@"+name, append([]ast.Expr{factory.NewIdent(clusterVariable)}, args...)...), nil
	}
	params := []*cel.Type{cel.DynType}
	for n := 1; n <= f.maxArgs; n++ {
		if params = append(params, f.param); n >= f.minArgs {
			options = append(options, cel.Macros(cel.GlobalMacro(name, n, withCluster)),
				cel.Function("@"+name, cel.Overload(fmt.Sprint(name, n), params, f.result, binding)))
		}
	}
	return options
}

func compileExpression(source string, result *cel.Type) (func(map[string]any) (any, error), error) {
	env, err := environment()
	if source == "" || err != nil {
		return nil, err
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	if got := checked.OutputType(); !got.IsAssignableType(result) {
		return nil, fmt.Errorf("this gives %s, but must give %s", got, result)
	}
	program, err := env.Program(checked, cel.CostLimit(maxExpressionCost))
	if err != nil {
		return nil, err
	}
	return func(variables map[string]any) (any, error) {
		value, _, err := program.Eval(variables)
		if err != nil {
			return nil, err
		}
		return value.Value(), nil
	}, nil
}
