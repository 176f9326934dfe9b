package query

import (
	"errors"
	"regexp"
	"strings"

	"github.com/itchyny/gojq"
)

// functions returns the Go functions that prelude.jq and yq.jq call.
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
			expression := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
			matched, _ := regexp.MatchString(expression, text)
			return matched
		}),
	}
}
