package query

import (
	"strings"

	"github.com/itchyny/gojq"
)

// Style is how to print JSON. With no Indent it takes one line.
type Style struct {
	Indent          string
	SortKeys, Color bool
}

// JSON returns a value as jq prints it.
func (o *Order) JSON(value any, style Style) string {
	if style.SortKeys {
		o = NewOrder()
	}
	e := jsonEncoder{order: o, Style: style}
	e.value(value, 0)
	return e.out.String()
}

type jsonEncoder struct {
	Style
	order *Order
	out   strings.Builder
}

// The colours of jq.
const (
	nullColor    = "0;90"
	scalarColor  = "0;39"
	stringColor  = "0;32"
	bracketColor = "1;39"
	keyColor     = "1;34"
)

func (e *jsonEncoder) write(color, text string) {
	if e.Color {
		text = "\x1b[" + color + "m" + text + "\x1b[0m"
	}
	e.out.WriteString(text)
}

func (e *jsonEncoder) scalar(color string, value any) {
	text, _ := gojq.Marshal(value)
	e.write(color, string(text))
}

func (e *jsonEncoder) value(value any, depth int) {
	switch value := value.(type) {
	case []any:
		e.container("[]", len(value), depth, func(i int) any { return value[i] })
	case map[string]any:
		keys := e.order.keys(value)
		e.container("{}", len(keys), depth, func(i int) any {
			e.scalar(keyColor, keys[i])
			e.write(bracketColor, ":")
			if e.Indent != "" {
				e.out.WriteByte(' ')
			}
			return value[keys[i]]
		})
	case nil:
		e.scalar(nullColor, value)
	case string:
		e.scalar(stringColor, value)
	default:
		e.scalar(scalarColor, value)
	}
}

// container prints brackets around some items. begin prints what goes before an item, and returns it.
func (e *jsonEncoder) container(brackets string, items, depth int, begin func(i int) any) {
	if items == 0 {
		e.write(bracketColor, brackets)
		return
	}
	for i, before := 0, brackets[:1]; i < items; i, before = i+1, "," {
		e.write(bracketColor, before)
		e.newline(depth + 1)
		e.value(begin(i), depth+1)
	}
	e.newline(depth)
	e.write(bracketColor, brackets[1:])
}

func (e *jsonEncoder) newline(depth int) {
	if e.Indent != "" {
		e.out.WriteString("\n" + strings.Repeat(e.Indent, depth))
	}
}
