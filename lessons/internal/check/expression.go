package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/expr"
)

// scope holds the shapes of the variables that macros such as filter and cel.bind have declared.
type scope map[string]shape

func (s scope) with(name string, value shape) scope {
	inner := maps.Clone(s)
	inner[name] = value
	return inner
}

// checkExpression reads the syntax tree, so it also finds a mistake in a branch that no run has evaluated.
func (n *nameChecker) checkExpression(e play.Expression) {
	if e.Empty() {
		return
	}
	if tree, err := expr.Parse(e.Value); err == nil { // Loading has reported any error.
		n.at = e.Word
		n.infer(tree, scope{})
	}
}

// infer returns the shape of an expression's value, and checks each name that the expression uses.
func (n *nameChecker) infer(e ast.Expr, variables scope) shape {
	switch e.Kind() {
	case ast.LiteralKind:
		if text, is := e.AsLiteral().Value().(string); is {
			return shape{texts: []string{text}}
		}
	case ast.IdentKind:
		return variables[e.AsIdent()]
	case ast.SelectKind:
		return n.checkField(n.infer(e.AsSelect().Operand(), variables), e.AsSelect().FieldName())
	case ast.ListKind:
		var items shape
		for _, item := range e.AsList().Elements() {
			items = items.or(n.infer(item, variables))
		}
		return shape{items: &items}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			n.infer(entry.AsMapEntry().Value(), variables)
		}
	case ast.ComprehensionKind:
		// Macros expand to this loop. The accumulator is the value of cel.bind, or the result of filter and map.
		loop := e.AsComprehension()
		inner := variables.with(loop.AccuVar(), n.infer(loop.AccuInit(), variables))
		item := n.infer(loop.IterRange(), variables).item()
		step := n.infer(loop.LoopStep(), inner.with(loop.IterVar(), item))
		return n.infer(loop.Result(), inner.with(loop.AccuVar(), step))
	case ast.CallKind:
		call := e.AsCall()
		var args []shape
		if call.IsMemberFunction() {
			args = append(args, n.infer(call.Target(), variables))
		}
		for _, arg := range call.Args() {
			args = append(args, n.infer(arg, variables))
		}
		if name, ours := expr.FunctionName(call.FunctionName()); ours {
			return n.inferFunction(name, args[1:]) // The first argument is the cluster.
		}
		return n.inferOperator(call.FunctionName(), args)
	}
	return shape{}
}

func (n *nameChecker) inferOperator(name string, args []shape) (result shape) {
	switch name {
	case operators.OptSelect, operators.Index, operators.OptIndex:
		result = args[0].item()
		if keys := args[1].texts; len(keys) > 0 && !args[1].partial {
			result = shape{}
			for _, key := range keys {
				result = result.or(n.checkField(args[0], key))
			}
		}
	case operators.Conditional:
		result = args[1].or(args[2])
	case operators.Add:
		// Joined lists keep their items. Of joined strings, only a prefix such as "pod/" can still be checked.
		result = args[0].or(args[1])
		cannotBeChecked := func(text string) bool { return !strings.HasSuffix(text, "/") }
		result.texts = slices.DeleteFunc(slices.Clone(args[0].texts), cannotBeChecked)
		result.partial = true
	case "value", "or", "orValue":
		for _, arg := range args {
			result = result.or(arg)
		}
	}
	return result
}

// inferFunction checks the arguments of one of package expr's functions, and returns the shape of its result.
func (n *nameChecker) inferFunction(name string, args []shape) (result shape) {
	each := func(position int, check func(string)) {
		if position < len(args) && (!args[position].partial || name == "get" || name == "found") {
			for _, text := range args[position].texts {
				check(text)
			}
		}
	}
	addKind := func(kind string) { result = result.or(n.shapeOf(n.checkKind(kind)...)) }
	switch name {
	case "get":
		each(0, func(text string) { addKind(n.kindOfObject(text)) })
	case "found":
		each(0, func(text string) { n.checkKind(n.kindOfObject(text)) })
	case "objects":
		each(0, addKind)
		each(1, n.checkSelector)
		return shape{items: new(result)}
	case "serves", "learned":
		each(0, func(text string) { n.checkKind(text) })
	case "may":
		each(2, func(text string) { n.checkKind(text) })
	case "decisions":
		each(0, n.checkController)
	case "ready":
		types := args[0].field("status").field("conditions").item().field("type").sampleTexts()
		each(1, func(text string) { n.checkSpelling("condition", text, types) })
	case "accepts", "stored":
		each(0, func(text string) { result = result.or(n.checkManifest(text)) })
	}
	return result
}

func (n *nameChecker) kindOfObject(text string) string {
	kind, _, named := strings.Cut(text, "/")
	if !named {
		n.report(text, "%q names no object; write KIND/NAME", text)
	}
	return kind
}

func (n *nameChecker) checkSelector(text string) {
	if _, err := labels.Parse(text); err != nil {
		n.report(text, "%q is not a label selector: %v", text, err)
	}
}

// checkManifest returns the shape of the object in one of the lesson's files.
func (n *nameChecker) checkManifest(name string) shape {
	data, found := n.lesson.File(name)
	if !found {
		n.report(name, "the lesson's folder has no file %q", name)
	}
	var o unstructured.Unstructured
	if err := yaml.Unmarshal(data, &o); err != nil {
		return shape{} // The file may be invalid on purpose, to test that it is refused.
	}
	return n.shapeOf(n.seen.named(o.GroupVersionKind().GroupKind().String())...)
}
