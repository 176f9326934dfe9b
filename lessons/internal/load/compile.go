package load

import (
	"reflect"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/lesson/play"
	"oplab/internal/text/prose"
	"oplab/lessons/internal/expr"
)

// compile renders each Prose under value, parses each Script and compiles each expression.
// It returns the glossary terms that were used.
func compile(f *file, value any, glossary map[string]play.Term) (terms []string) {
	Walk(value, func(field any) {
		var word play.Word
		var err error
		switch field := field.(type) {
		case *play.Prose:
			word = field.Word
			field.Text, err = prose.Render(field.Value)
			for _, term := range field.Terms {
				if _, known := glossary[term]; !known {
					f.Errorf(word.Line, "the glossary has no entry for %q", term)
				}
			}
			terms = append(terms, field.Terms...)
		case *play.Script:
			word = field.Word
			_, err = syntax.NewParser().Parse(strings.NewReader(field.Value), "shell")
		case *play.Condition:
			word = field.Word
			field.Eval, err = expr.CompileCondition(field.Value)
		case *play.Phrase:
			word = field.Word
			field.Eval, err = expr.CompilePhrase(field.Value)
		case *play.Answer:
			word = field.Word
			field.Eval, err = expr.CompileAnswer(field.Value)
		}
		if err != nil {
			f.Errorf(word.Line, "%v", err)
		}
	})
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Walk calls visit with a pointer to each struct that can be reached from value, which must be a pointer.
// It follows pointers, slices and struct fields, but not maps.
func Walk(value any, visit func(any)) { walk(reflect.ValueOf(value), visit) }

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
