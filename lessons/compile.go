package lessons

import (
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/lesson/play"
	"oplab/internal/text/prose"
)

// compile renders each Prose under value, parses each Script and compiles each expression.
// It returns the glossary terms that were used.
func (f *file) compile(value any, glossary map[string]play.Term) (terms []string) {
	walk(reflect.ValueOf(value), func(field any) {
		var word play.Word
		var err error
		switch field := field.(type) {
		case *play.Prose:
			word = field.Word
			field.Text, err = prose.Render(field.Value)
			for _, term := range field.Terms {
				if _, known := glossary[term]; !known {
					f.complain(word.Line, "the glossary has no entry for %q", term)
				}
			}
			terms = append(terms, field.Terms...)
		case *play.Script:
			word = field.Word
			_, err = syntax.NewParser().Parse(strings.NewReader(field.Value), "shell")
		case *play.Condition:
			word = field.Word
			field.Eval, err = compileExpression(field.Value, cel.BoolType)
		case *play.Phrase:
			word = field.Word
			field.Eval, err = compileExpression(field.Value, cel.StringType)
		case *play.Answer:
			word = field.Word
			field.Eval, err = compileExpression(field.Value, cel.StringType, cel.ListType(cel.StringType))
		}
		if err != nil {
			f.complain(word.Line, "%v", err)
		}
	})
	slices.Sort(terms)
	return slices.Compact(terms)
}

// walk visits a pointer to each struct under value.
func walk(value reflect.Value, visit func(any)) {
	switch value.Kind() {
	case reflect.Pointer:
		walk(value.Elem(), visit)
	case reflect.Slice:
		for i := range value.Len() {
			walk(value.Index(i), visit)
		}
	case reflect.Struct:
		visit(value.Addr().Interface())
		for _, field := range value.Fields() {
			walk(field, visit)
		}
	}
}
