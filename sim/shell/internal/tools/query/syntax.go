package query

import (
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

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
		container := *term
		each := call("_each")
		rest := term.SuffixList[i+1:]
		container.SuffixList = term.SuffixList[:i]
		if len(rest) > 0 && rest[0].Optional {
			each.SuffixList, rest = rest[:1], rest[1:]
		}
		piped := &gojq.Query{Left: &gojq.Query{Term: &container}, Op: gojq.OpPipe, Right: &gojq.Query{Term: each}}
		*term = gojq.Term{Type: gojq.TermTypeQuery, Query: piped, SuffixList: rest}
	}
}

func noteWritten(o *Order, object *gojq.Object) {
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
