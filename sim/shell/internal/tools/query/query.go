// Package query runs the filters of jq and yq on gojq, and keeps the order of keys, which gojq does not.
// A filter cannot load modules, and sees only the time and the variables that its [World] gives it.
package query

import (
	"context"
	_ "embed" // For the preludes.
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
	// Inputs supplies the values for jq's functions input and inputs. It may be nil.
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

var yqToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\.[A-Za-z_]\w*[-/][\w/-]*|\b(?:str)?env\(\w+\)`)

// CompileYQ compiles an expression of yq. world must have the variable $documentIndex. Unlike in jq, a name may
// contain - and /, env takes a name without quotes, and == treats a string that contains * as a pattern.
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
			noteWritten(world.Order, node)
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

// Run yields a filter's results. It stops after the first error.
func (f *Filter) Run(ctx context.Context, input any) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		var values []any
		for _, name := range f.names {
			values = append(values, f.Variables[name])
		}
		results := f.code.RunWithContext(ctx, input, values...)
		for {
			result, more := results.Next()
			err, _ := result.(error)
			if !more || !yield(result, err) || err != nil {
				return
			}
		}
	}
}
