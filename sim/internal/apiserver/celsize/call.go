package celsize

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

const (
	// smallSize is the size up to which a value may be read any number of times. CEL's own limit ends such a loop.
	smallSize = 200
	// numberCharacters is the length of a number or a time as a string.
	numberCharacters = 24
)

func (w *walker) call(call ast.CallExpr) extent {
	name, args := call.FunctionName(), call.Args()
	if name == operators.OptSelect {
		field, _ := args[1].AsLiteral().(types.String)
		return w.field(args[0], string(field))
	}
	if call.IsMemberFunction() {
		if qualified := call.Target().AsIdent() + "." + name; parser().HasFunction(qualified) {
			name = qualified
		} else if variables := loopVariables(name, len(args)); variables > 0 {
			return w.loop(name, call.Target(), args[:variables], args[variables:])
		} else {
			args = append([]ast.Expr{call.Target()}, args...)
		}
	}
	operands := w.measureAll(args)
	if len(operands) == 0 {
		return scalar
	}
	result := resultOf(name, args, operands)
	if read := partsRead(name, operands, result); read > smallSize {
		w.work += w.turns * read
	}
	return result
}

// resultOf returns the extent of a function's result. The receiver of a method is its first operand.
// The types have not been checked, so there may be too few operands, but there is at least one.
func resultOf(function string, args []ast.Expr, operands []extent) extent {
	first, last := operands[0], operands[len(operands)-1]
	switch function {
	case operators.Equals, operators.NotEquals, operators.In, operators.Has, "hasValue", "includes",
		"sets.contains", "sets.equivalent", "sets.intersects":
		return scalar
	case operators.Conditional:
		return anyOf(operands[1:]...)
	case operators.Index, operators.OptIndex, "first", "last", "min", "max":
		return first.part()
	case operators.Add, operators.Subtract:
		return sum(operands...)
	case operators.Multiply:
		return extent{size: 1, length: 1, magnitude: first.magnitude * last.magnitude}
	case "size":
		return extent{size: 1, length: 1, magnitude: first.length}
	case "string":
		return anyOf(first, text(numberCharacters))
	case "lists.range":
		return collection(first.magnitude, first)
	case "flatten":
		for range len(operands[1:]) * first.nesting { // An argument may ask for any depth.
			first = first.flattened()
		}
		return first.flattened()
	case "split", "findAll":
		pieces := collection(first.length+1, first)
		pieces.size = first.size + pieces.length
		return pieces
	case "join":
		separator := sum(operands[1:]...)
		return extent{
			size:   first.size + first.length*separator.size,
			length: first.length * (first.part().length + separator.length),
		}
	case "format":
		return extent{size: first.size + last.size, length: first.length + last.size}
	case "replace":
		if len(operands) >= 3 {
			return replaced(first, args[1], operands[2])
		}
	}
	// No other function returns much more than it is given.
	return anyOf(operands...)
}

// replaced returns the extent of a string in which every match of old has been replaced.
func replaced(original extent, old ast.Expr, replacement extent) extent {
	matches, kept := original.length+1, original.length // The empty string matches around each character.
	if known, _ := old.AsLiteral().(types.String); known != "" {
		matches, kept = original.length/float64(len(known)), 0
	}
	return extent{
		size:   original.size + matches*max(0, replacement.size-1),
		length: max(original.length, kept+matches*replacement.length),
	}
}

// partsRead estimates the work of one call that CEL's cost may leave out.
func partsRead(function string, operands []extent, result extent) float64 {
	first, last := operands[0], operands[len(operands)-1]
	switch function {
	case operators.Equals, operators.NotEquals:
		return min(first.size, last.size)
	case operators.In:
		return min(last.size, last.length*first.size)
	case "distinct", "sets.contains", "sets.equivalent", "sets.intersects":
		// Each item of one list is compared with each item of the other.
		return min(first.length*last.size, last.length*first.size)
	case "indexOf", "lastIndexOf", "includes", "flatten":
		return first.size
	case "format", "join", "replace":
		return result.size
	}
	return 0
}
