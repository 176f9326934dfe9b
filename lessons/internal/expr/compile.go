package expr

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

// maxCost limits one evaluation, in CEL's own units.
const maxCost = 1_000_000

// hiddenPrefix starts the names that macros introduce. CEL's syntax does not allow it, so an author cannot type them.
const hiddenPrefix = "@"

// Program evaluates a compiled expression. It is safe for concurrent use.
type Program = func(Variables) (any, error)

// CompileCondition compiles an expression that gives a bool. An empty source gives a nil program.
func CompileCondition(source string) (Program, error) { return compile(source, cel.BoolType) }

// CompilePhrase compiles an expression that gives a string. An empty source gives a nil program.
func CompilePhrase(source string) (Program, error) { return compile(source, cel.StringType) }

// CompileAnswer compiles an expression that gives a string or a []string. An empty source gives a nil program.
func CompileAnswer(source string) (Program, error) {
	return compile(source, cel.StringType, cel.ListType(cel.StringType))
}

// Parse returns the syntax tree of an expression, with its macros expanded.
func Parse(source string) (ast.Expr, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(source)
	if err := issues.Err(); err != nil {
		return nil, err
	}
	return parsed.NativeRep().Expr(), nil
}

// FunctionName reports whether a call in a syntax tree is to one of this package's functions, and returns the name
// that the author wrote. The first argument of such a call is the cluster, and the author's arguments follow it.
func FunctionName(called string) (string, bool) {
	name, hidden := strings.CutPrefix(called, hiddenPrefix)
	_, known := functions[name]
	return name, hidden && known
}

func compile(source string, results ...*cel.Type) (Program, error) {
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
	program, err := env.Program(checked, cel.CostLimit(maxCost))
	if err != nil {
		return nil, err
	}
	return func(variables Variables) (any, error) {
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

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.Variable(clusterVariable, cel.DynType),
		cel.Variable(Done, cel.BoolType),
		cel.Variable(Failed, cel.StringType),
		cel.Variable(Output, cel.StringType),
		cel.Variable(Order, cel.ListType(cel.StringType)),
		cel.Variable(Card, cel.StringType),
		cel.Variable(Reply, cel.StringType),
		ext.Strings(),
		ext.Encoders(),
		ext.Bindings(),
		cel.OptionalTypes(),
	}
	for name, f := range functions {
		options = append(options, declare(name, f)...)
	}
	return cel.NewEnv(options...)
})

// declare returns a macro and an overload for each number of arguments that a function accepts.
func declare(name string, f function) (options []cel.EnvOption) {
	binding := cel.FunctionBinding(func(values ...ref.Val) ref.Val {
		args := make(arguments, len(values)-1)
		for i, value := range values[1:] {
			args[i] = value.Value()
		}
		result, err := f.call(values[0].(cluster), args)
		if err != nil {
			return types.WrapErr(err)
		}
		return types.DefaultTypeAdapter.NativeToValue(result)
	})
	addCluster := func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		args = append([]ast.Expr{factory.NewIdent(clusterVariable)}, args...)
		return factory.NewCall(hiddenPrefix+name, args...), nil
	}
	for n := f.required; n <= len(f.params); n++ {
		params := append([]*cel.Type{cel.DynType}, f.params[:n]...)
		overload := cel.Overload(fmt.Sprint(name, n), params, f.result, binding)
		options = append(options,
			cel.Macros(cel.GlobalMacro(name, n, addCluster)),
			cel.Function(hiddenPrefix+name, overload))
	}
	return options
}
