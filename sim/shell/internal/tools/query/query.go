// Package query runs the filters of jq and yq on gojq, and keeps the order of keys, which gojq does not.
// A filter has no modules, and sees only the time and the variables that it is handed.
package query

import (
	"context"
	_ "embed" // For the preludes.
	"errors"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
)

var (
	//go:embed prelude.jq
	prelude string
	//go:embed yq.jq
	yqPrelude string
)

// World is all that a filter can reach.
type World struct {
	Order   *Order
	Environ []string
	Now     func() time.Time
	Stderr  func(text string)
	// Variables are named with their $. Their values may change between runs, but not their names.
	Variables map[string]any
	// Inputs feeds input and inputs. It may be nil.
	Inputs gojq.Iter
}

// Filter is a compiled filter.
type Filter struct {
	World
	code  *gojq.Code
	names []string
}

// CompileJQ compiles a filter of jq.
func CompileJQ(text string, world World) (*Filter, error) {
	return compile(text, prelude, world, func(*gojq.Query) {})
}

var yqToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\.\w+[-/][\w/-]*|\b(?:str)?env\(\w+\)`)

// CompileYQ compiles an expression of yq, which needs the variable $documentIndex. There a
// name may hold - and /, env takes a bare word, and == matches a text that holds * as a pattern.
func CompileYQ(text string, world World) (*Filter, error) {
	text = yqToken.ReplaceAllStringFunc(text, func(token string) string {
		switch token[0] {
		case '"':
			return token
		case '.':
			return `."` + token[1:] + `"`
		}
		return strings.NewReplacer("(", `("`, ")", `")`).Replace(token)
	})
	return compile(text, prelude+yqPrelude, world, func(q *gojq.Query) {
		if name := map[gojq.Operator]string{gojq.OpEq: "_equal", gojq.OpNe: "_differ"}[q.Op]; name != "" {
			*q = gojq.Query{FuncDefs: q.FuncDefs, Term: call(name, q.Left, q.Right)}
		}
	})
}

var word = regexp.MustCompile(`[\w-]+`)

func compile(text, definitions string, world World, rewrite func(*gojq.Query)) (*Filter, error) {
	parsed, err := gojq.Parse(text)
	if err != nil {
		return nil, err
	}
	if parsed.Term == nil && parsed.Left == nil {
		parsed.Term = &gojq.Term{Type: gojq.TermTypeIdentity}
	}
	for i, name := range word.FindAllString(text, -1) {
		world.Order.mentions[name] = i + 1
	}
	walk(reflect.ValueOf(parsed), func(node any) {
		switch node := node.(type) {
		case *gojq.Query:
			rewrite(node)
		case *gojq.Term:
			iterateInOrder(node)
		case *gojq.Object:
			world.Order.noteWritten(node)
		}
	})
	own, err := gojq.Parse(definitions + ".")
	if err != nil {
		return nil, err
	}
	parsed.FuncDefs = append(own.FuncDefs, parsed.FuncDefs...)
	f := &Filter{World: world, names: slices.Sorted(maps.Keys(world.Variables))}
	f.code, err = gojq.Compile(parsed, append(world.functions(), gojq.WithVariables(f.names),
		gojq.WithInputIter(world.Inputs), gojq.WithEnvironLoader(func() []string { return world.Environ }))...)
	return f, err
}

// Run yields a filter's results. An error comes last.
func (f *Filter) Run(ctx context.Context, input any) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		var values []any
		for _, name := range f.names {
			values = append(values, f.Variables[name])
		}
		for results := f.code.RunWithContext(ctx, input, values...); ; {
			result, more := results.Next()
			if err, _ := result.(error); !more || !yield(result, err) || err != nil {
				return
			}
		}
	}
}

// walk visits each node of a syntax tree, after its children. gojq has no walker of its own.
func walk(v reflect.Value, visit func(node any)) {
	switch {
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	case v.Kind() == reflect.Pointer && !v.IsNil():
		for _, field := range v.Elem().Fields() {
			walk(field, visit)
		}
		visit(v.Interface())
	}
}

func call(name string, args ...*gojq.Query) *gojq.Term {
	return &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}
}

// iterateInOrder turns x[] into (x | _each).
func iterateInOrder(term *gojq.Term) {
	for {
		i := slices.IndexFunc(term.SuffixList, func(s *gojq.Suffix) bool { return s.Iter })
		if i < 0 {
			return
		}
		container, each, rest := *term, call("_each"), term.SuffixList[i+1:]
		container.SuffixList = term.SuffixList[:i]
		if len(rest) > 0 && rest[0].Optional {
			each.SuffixList, rest = rest[:1], rest[1:]
		}
		piped := &gojq.Query{Left: &gojq.Query{Term: &container}, Op: gojq.OpPipe, Right: &gojq.Query{Term: each}}
		*term = gojq.Term{Type: gojq.TermTypeQuery, Query: piped, SuffixList: rest}
	}
}

func (o *Order) noteWritten(object *gojq.Object) {
	var keys []string
	for _, pair := range object.KeyVals {
		if pair.KeyString != nil {
			keys = append(keys, pair.KeyString.Str)
		} else {
			keys = append(keys, strings.TrimPrefix(pair.Key, "$"))
		}
	}
	o.written[signature(keys)] = keys
}

// functions returns the Go halves of the preludes.
func (w World) functions() []gojq.CompilerOption {
	return []gojq.CompilerOption{
		gojq.WithFunction("_now", 0, 0, func(any, []any) any { return float64(w.Now().UnixMicro()) / 1e6 }),
		gojq.WithFunction("_json", 0, 0, func(v any, _ []any) any { return w.Order.JSON(v, Style{}) }),
		gojq.WithFunction("_stderr", 0, 0, func(v any, _ []any) any {
			text, _ := v.(string)
			w.Stderr(text)
			return nil
		}),
		gojq.WithFunction("_parse", 0, 0, func(v any, _ []any) any {
			text, isText := v.(string)
			if !isText {
				return errors.New("only strings can be parsed")
			}
			value, err := w.Order.ParseJSON(text)
			if err != nil {
				return err
			}
			return value
		}),
		gojq.WithFunction("_keys", 0, 0, func(v any, _ []any) any {
			object, _ := v.(map[string]any)
			keys := []any{}
			for _, key := range w.Order.keys(object) {
				keys = append(keys, key)
			}
			return keys
		}),
		gojq.WithFunction("_ordered", 1, 1, func(v any, args []any) any {
			object, _ := v.(map[string]any)
			listed, _ := args[0].([]any)
			names := make([]string, len(listed))
			for i, name := range listed {
				names[i], _ = name.(string)
			}
			w.Order.remember(object, present(object, names))
			return v
		}),
		gojq.WithFunction("_matches", 2, 2, func(_ any, args []any) any {
			text, isText := args[0].(string)
			pattern, _ := args[1].(string)
			if !isText || !strings.Contains(pattern, "*") {
				return false
			}
			matched, _ := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", text)
			return matched
		}),
	}
}
