package celsize

import "github.com/google/cel-go/common/ast"

// loopVariables returns how many of a method's first arguments declare variables. It is 0 unless the method is a macro.
func loopVariables(method string, args int) int {
	if args < 2 {
		return 0
	}
	switch method {
	case "map", "filter", "sortBy", "optMap", "optFlatMap":
		return 1
	case "all", "exists", "exists_one", "existsOne":
		return args - 1
	case "transformList", "transformMap", "transformMapEntry":
		return min(2, args-1)
	}
	return 0
}

// loop measures a macro that evaluates its body for each item of the target. An optional value has one item.
func (w *walker) loop(macro string, target ast.Expr, variables, body []ast.Expr) extent {
	nodesBefore := w.nodes
	source := w.measure(target)
	item, length := source.part(), max(1, source.length)
	if macro == "optMap" || macro == "optFlatMap" {
		item, length = source, 1
		// These macros write their target twice, so a chain of them doubles at each link.
		copied := w.nodes - nodesBefore
		w.nodes += copied
		w.copiedNodes += copied
	}

	if len(variables) == 2 {
		item.magnitude = max(item.magnitude, length) // The first variable may be an index.
	}

	outerLocals, outerTurns := w.locals, w.turns
	for _, v := range variables {
		w.locals = append(w.locals, local{v.AsIdent(), item})
	}
	w.turns = min(w.turns*length, maxWork)
	// A body of two expressions is a condition, and then the result.
	result := w.measureAll(body)[len(body)-1]
	w.locals, w.turns = outerLocals, outerTurns

	switch macro {
	case "map", "transformList":
		return collection(length, result)
	case "transformMap":
		w.computedMaps++
		return collection(length, anyOf(item, result))
	case "transformMapEntry":
		return collection(length*result.length, result.part())
	case "filter", "sortBy":
		return source
	case "optMap", "optFlatMap":
		return result
	}
	return scalar
}
