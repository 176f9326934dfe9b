package awk

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A function is a built-in function that takes between least and most arguments.
// It has onValues if it needs only the arguments' values, and otherwise onTerms.
type function struct {
	least, most int
	onValues    func(m *machine, args []value) value
	onTerms     func(m *machine, args []term) value
}

var functions = map[string]function{
	"length": {least: 0, most: 1, onValues: func(m *machine, args []value) value {
		return number(float64(utf8.RuneCountInString(append(args, text(m.line))[0].String())))
	}},
	"tolower": {least: 1, most: 1, onValues: func(_ *machine, args []value) value {
		return text(strings.ToLower(args[0].String()))
	}},
	"toupper": {least: 1, most: 1, onValues: func(_ *machine, args []value) value {
		return text(strings.ToUpper(args[0].String()))
	}},
	"int": {least: 1, most: 1, onValues: func(_ *machine, args []value) value {
		return number(math.Trunc(args[0].number()))
	}},
	"index":   {least: 2, most: 2, onValues: index},
	"substr":  {least: 2, most: 3, onValues: substr},
	"sprintf": {least: 1, most: math.MaxInt, onValues: (*machine).sprintf},
	"sub":     {least: 2, most: 3, onTerms: func(m *machine, args []term) value { return m.substitute(args, 1) }},
	"gsub":    {least: 2, most: 3, onTerms: func(m *machine, args []term) value { return m.substitute(args, -1) }},
}

func (p *parser) call(f function) term {
	var args []term
	if p.at("(") {
		args = p.enclosed(")", f.least, f.most)
	} else if f.least > 0 {
		p.unexpected()
	}
	if f.onTerms != nil {
		return term{eval: func(m *machine) value { return f.onTerms(m, args) }}
	}
	evals := make([]expression, len(args))
	for i, arg := range args {
		evals[i] = arg.eval
	}
	return term{eval: func(m *machine) value { return f.onValues(m, m.values(evals)) }}
}

func (m *machine) values(args []expression) (values []value) {
	for _, arg := range args {
		values = append(values, arg(m))
	}
	return values
}

func index(_ *machine, args []value) value {
	before, _, found := strings.Cut(args[0].String(), args[1].String())
	if !found {
		return number(0)
	}
	return number(float64(utf8.RuneCountInString(before) + 1))
}

func substr(_ *machine, args []value) value {
	runes := []rune(args[0].String())
	clamp := func(n float64) int {
		if n > 0 {
			return int(min(n, float64(len(runes))))
		}
		return 0
	}
	runes = runes[clamp(args[1].number()-1):]
	if len(args) > 2 {
		runes = runes[:clamp(args[2].number())]
	}
	return text(string(runes))
}

// substitute replaces up to limit matches, or all for -1, in the line or in the third argument.
func (m *machine) substitute(args []term, limit int) value {
	var target place
	if len(args) > 2 && args[2].place == nil {
		m.fail(errors.New("the third argument of sub or gsub must be a variable or a field"))
	} else if len(args) > 2 {
		target = args[2].place(m)
	}
	template := strings.NewReplacer(`\&`, "&", `\\`, `\`, "&", "${0}", "$", "$$").Replace(args[1].eval(m).String())
	pattern := args[0].regexp(m)
	original := m.get(target).String()
	matches := pattern.FindAllStringIndex(original, limit)
	var result []byte
	done := 0
	for _, match := range matches {
		result = pattern.ExpandString(append(result, original[done:match[0]]...), template, original, match)
		done = match[1]
	}
	if len(matches) > 0 {
		m.set(target, text(string(result)+original[done:]))
	}
	return number(float64(len(matches)))
}

var conversion = regexp.MustCompile(`%[-+ #0]*\d{0,5}(\.\d{0,5})?.`)

func (m *machine) sprintf(args []value) value {
	format, args := args[0].String(), args[1:]
	return text(conversion.ReplaceAllStringFunc(format, func(spec string) string {
		options, verb := spec[:len(spec)-1], spec[len(spec)-1]
		if verb == '%' {
			return "%"
		} else if len(args) == 0 {
			m.fail(errors.New("not enough arguments to satisfy format string"))
			return ""
		}
		arg := args[0]
		args = args[1:]
		switch verb {
		case 's':
			return fmt.Sprintf(spec, arg.String())
		case 'd', 'i':
			return fmt.Sprintf(options+"d", int64(arg.number()))
		case 'o', 'x', 'X':
			return fmt.Sprintf(spec, int64(arg.number()))
		case 'e', 'f':
			return fmt.Sprintf(spec, arg.number())
		}
		m.fail(fmt.Errorf("the format %q is not supported in this lab; use %%s, %%d or %%f", spec))
		return ""
	}))
}
