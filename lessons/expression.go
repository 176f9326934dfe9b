package lessons

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
)

// maxExpressionCost bounds one evaluation, in CEL's own units.
const maxExpressionCost = 1_000_000

// clusterVariable cannot be typed in CEL. A macro passes it to each of [functions].
const clusterVariable = "@cluster"

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.Variable(clusterVariable, cel.DynType),
		cel.Variable("done", cel.BoolType), cel.Variable("failed", cel.StringType), cel.Variable("output", cel.StringType),
		cel.Variable("order", cel.ListType(cel.StringType)), cel.Variable("card", cel.StringType), cel.Variable("reply", cel.StringType),
		ext.Strings(), ext.Encoders(), ext.Bindings(), cel.OptionalTypes(),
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
	for i, param := range f.params {
		if params = append(params, param); i+1 >= f.required {
			n := i + 1
			options = append(options, cel.Macros(cel.GlobalMacro(name, n, withCluster)),
				cel.Function("@"+name, cel.Overload(fmt.Sprint(name, n), params, f.result, binding)))
		}
	}
	return options
}

func compileExpression(source string, results ...*cel.Type) (func(map[string]any) (any, error), error) {
	env, err := environment()
	if source == "" || err != nil {
		return nil, err
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		message := issues.Errors()[0].Message
		if strings.Contains(message, "token recognition error at: '=") {
			message += " (compare with ==)"
		}
		return nil, errors.New(message)
	}
	if got := checked.OutputType(); !slices.ContainsFunc(results, got.IsAssignableType) {
		return nil, fmt.Errorf("this gives %s, but must give %s", got, results[0])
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
		if value.Type() == types.ListType {
			return value.ConvertToNative(reflect.TypeFor[[]string]())
		}
		return value.Value(), nil
	}, nil
}
