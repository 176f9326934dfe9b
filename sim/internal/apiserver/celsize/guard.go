package celsize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
)

// maxProduct bounds the characters that one call writes, or the comparisons that it makes.
const maxProduct = 10_000_000

// Guard makes every later evaluation of CEL in this process pay for the whole size of the values that it builds, so
// that Kubernetes' own cost limit bounds their memory. Call it once, before anything compiles an expression.
//
// Upstream compiles the rules of CRDs in one cached environment, and has no option for another. Guard therefore
// replaces that cached environment, which policies and webhooks use too.
func Guard() error {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	g := guard{bindings: map[string]*functions.Overload{}}
	for name := range products {
		bindings, err := base.StoredExpressionsEnv().Functions()[name].Bindings()
		if err != nil {
			return fmt.Errorf("guard CEL's %s: %w", name, err)
		}
		for _, binding := range bindings {
			g.bindings[binding.Operator] = binding
		}
	}
	guarded, err := base.Extend(environment.VersionedOptions{
		IntroducedVersion: version.MajorMinor(1, 0),
		ProgramOptions: []cel.ProgramOption{cel.CustomDecoratorV2(g.decorate), cel.CostTrackerOptions(
			interpreter.OverloadCostTracker(literalOverload, literalCost),
			interpreter.OverloadCostTracker(overloads.AddList, concatenationCost),
			interpreter.OverloadCostTracker("", concatenationCost), // A call on dynamic types has no overload.
			interpreter.OverloadCostTracker("@mapInsert_map_key_value", insertionCost),
			interpreter.OverloadCostTracker("@mapInsert_map_map", insertionCost),
		)},
	})
	if err != nil {
		return fmt.Errorf("guard CEL: %w", err)
	}
	*base = *guarded
	return nil
}

// products has the functions whose work is the product of their arguments' sizes. CEL charges for a call only after it
// has run, which is too late for these.
var products = map[string]func(args []ref.Val) int64{
	"replace": func(args []ref.Val) int64 {
		text, _ := args[0].(types.String)
		old, _ := args[1].(types.String)
		return int64(strings.Count(string(text), string(old))) * lengthOf(args[2])
	},
	"join":            firstTimesLast,
	"distinct":        firstTimesLast,
	"sets.contains":   firstTimesLast,
	"sets.equivalent": firstTimesLast,
	"sets.intersects": firstTimesLast,
}

func firstTimesLast(args []ref.Val) int64 { return lengthOf(args[0]) * lengthOf(args[len(args)-1]) }

func lengthOf(value ref.Val) int64 {
	if sizer, ok := value.(traits.Sizer); ok {
		length, _ := sizer.Size().(types.Int)
		return int64(length)
	}
	return 0
}

// guard changes the steps of a program while CEL plans it.
type guard struct {
	// bindings holds the implementations of the products, by overload and by function.
	bindings map[string]*functions.Overload
}

func (g guard) decorate(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	switch step := step.(type) {
	case interpreter.InterpretableConstructor:
		if slices.ContainsFunc(step.InitVals(), isComputed) {
			return literalStep{step, step.InitVals()}, nil
		}
	case interpreter.InterpretableCall:
		if products[step.Function()] != nil {
			return g.checkFirst(step), nil
		}
	}
	return step, nil
}

func isComputed(step interpreter.InterpretableV2) bool {
	_, isConstant := step.(interpreter.InterpretableConst)
	return !isConstant
}

// checkFirst returns a call that fails if its arguments are too large together.
func (g guard) checkFirst(call interpreter.InterpretableCall) interpreter.InterpretableCall {
	name, binding := call.Function(), g.bindings[call.OverloadID()]
	if binding == nil {
		binding = g.bindings[name]
	}
	return interpreter.NewCall(call.ID(), name, call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
		hasNoSeparator := name == "join" && len(args) == 1
		switch {
		case !hasNoSeparator && products[name](args) > maxProduct:
			return types.NewErr("the lab does not run %s on such large values", name)
		case len(args) == 1 && binding.Unary != nil:
			return binding.Unary(args[0])
		case len(args) == 2 && binding.Binary != nil:
			return binding.Binary(args[0], args[1])
		}
		return binding.Function(args...)
	})
}

const literalOverload = "oplab_literal"

// literalStep builds a list, a map or an object. It looks like a call to CEL's cost tracker, because only the cost of
// a call can be changed.
type literalStep struct {
	interpreter.InterpretableV2
	parts []interpreter.InterpretableV2
}

func (literalStep) Function() string                      { return literalOverload }
func (literalStep) OverloadID() string                    { return literalOverload }
func (l literalStep) Args() []interpreter.InterpretableV2 { return l.parts }

// literalCost is CEL's own cost for a literal, and the extra cost of what it holds.
func literalCost(_ []ref.Val, result ref.Val) *uint64 {
	base := uint64(common.StructCreateBaseCost)
	switch result.Type() {
	case types.ListType:
		base = common.ListCreateBaseCost
	case types.MapType:
		base = common.MapCreateBaseCost
	}
	return new(base + extraCost(result))
}

// concatenationCost returns nil, which leaves the cost to CEL, unless the call has made a large list of two lists.
// The list that a macro fills is mutable, and the literal around each of its items has already paid.
func concatenationCost(args []ref.Val, result ref.Val) *uint64 {
	_, isMutable := result.(traits.MutableLister)
	if isMutable || len(args) != 2 || args[1].Type() != types.ListType || result.Type() != types.ListType {
		return nil
	}
	return extraOrNil(result)
}

func insertionCost(args []ref.Val, _ ref.Val) *uint64 { return extraOrNil(args[len(args)-1]) }

func extraOrNil(value ref.Val) *uint64 {
	if extra := extraCost(value); extra > 0 {
		return &extra
	}
	return nil
}
