package celsize

import (
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	apiservercel "k8s.io/apiserver/pkg/cel"
)

// walker measures one expression. It visits each node of the syntax tree at most once.
type walker struct {
	scope *Scope
	// locals are the variables of the loops around the current node, and turns is how often those loops reach it.
	locals []local
	turns  float64

	work               float64
	nodes, copiedNodes int
	// computedMaps counts the expression's own maps with computed keys.
	// inheritedMaps is the highest count among the variables that the expression uses.
	computedMaps, inheritedMaps int
	// err is the first reason for a refusal.
	err error
}

type local struct {
	name  string
	value extent
}

func (w *walker) refuseIf(refused bool, reason error) {
	if refused && w.err == nil {
		w.err = reason
	}
}

// measure returns the extent of a node's value, and checks the limits.
func (w *walker) measure(node ast.Expr) extent {
	if w.err != nil {
		return scalar
	}
	w.nodes++
	value := w.valueOf(node)
	w.refuseIf(value.size > maxSize, errSize)
	w.refuseIf(value.nesting > maxNesting, errNesting)
	w.refuseIf(w.work > maxWork, errWork)
	w.refuseIf(w.computedMaps+w.inheritedMaps > maxComputedMaps, errComputedMaps)
	w.refuseIf(w.copiedNodes > maxCopiedNodes, errCopies)
	value.magnitude = min(value.magnitude, math.MaxInt64)
	return value
}

func (w *walker) measureAll(nodes []ast.Expr) []extent {
	values := make([]extent, len(nodes))
	for i, node := range nodes {
		values[i] = w.measure(node)
	}
	return values
}

func (w *walker) valueOf(node ast.Expr) extent {
	switch node.Kind() {
	case ast.LiteralKind:
		return constant(node)
	case ast.IdentKind:
		// The whole of "variables" includes the variable that is being declared, which could then read itself.
		w.refuseIf(w.isVariables(node), errVariables)
		if value, found := w.local(node.AsIdent()); found {
			return value
		}
		return input
	case ast.SelectKind:
		return w.field(node.AsSelect().Operand(), node.AsSelect().FieldName())
	case ast.ListKind:
		return literal(w.measureAll(node.AsList().Elements())...)
	case ast.MapKind:
		return w.mapLiteral(node.AsMap())
	case ast.StructKind:
		var fields []extent
		for _, field := range node.AsStruct().Fields() {
			fields = append(fields, w.measure(field.AsStructField().Value()))
		}
		return literal(fields...)
	default:
		return w.call(node.AsCall())
	}
}

func constant(node ast.Expr) extent {
	number := scalar
	switch value := node.AsLiteral().(type) {
	case types.String:
		return text(float64(len(value)))
	case types.Bytes:
		return text(float64(len(value)))
	case types.Int:
		number.magnitude = math.Abs(float64(value))
	case types.Uint:
		number.magnitude = float64(value)
	case types.Double:
		number.magnitude = math.Abs(float64(value))
	}
	return number
}

func (w *walker) mapLiteral(node ast.MapExpr) extent {
	var parts []extent
	computed := false
	for _, entry := range node.Entries() {
		key, value := entry.AsMapEntry().Key(), entry.AsMapEntry().Value()
		computed = computed || key.Kind() != ast.LiteralKind
		parts = append(parts, w.measure(key), w.measure(value))
	}
	if computed {
		w.computedMaps++
	}
	e := literal(parts...)
	e.length = float64(node.Size())
	return e
}

func (w *walker) local(name string) (extent, bool) {
	for _, l := range slices.Backward(w.locals) {
		if l.name == name {
			return l.value, true
		}
	}
	return extent{}, false
}

// isVariables reports whether a node names the policy's variables. A leading dot skips the loops' variables.
func (w *walker) isVariables(node ast.Expr) bool {
	_, hidden := w.local(node.AsIdent())
	return w.scope.variables != nil && !hidden && strings.TrimPrefix(node.AsIdent(), ".") == "variables"
}

func (w *walker) field(operand ast.Expr, name string) extent {
	if !w.isVariables(operand) {
		return w.measure(operand).part()
	}
	// Upstream checks the name as it is written, but evaluates the variable that has the unescaped name.
	unescaped, valid := apiservercel.Unescape(name)
	v, declared := w.scope.variables[unescaped]
	if !declared {
		w.refuseIf(valid && unescaped != name, errVariables)
		return input // The compiler reports it.
	}
	w.inheritedMaps = max(w.inheritedMaps, v.computedMaps, w.scope.variables[name].computedMaps)
	return v.value
}
