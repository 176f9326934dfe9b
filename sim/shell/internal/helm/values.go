package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
)

// values holds the flags that override a chart's defaults. Helm's own values.Options would read the host's files.
type values struct{ files, json, set, text, file, literal []string }

func (v *values) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&v.files, "values", "f", nil, "a YAML file of values, or - for the standard input")
	flags.StringArrayVar(&v.set, "set", nil, "values, as in a=1,b.c=true")
	flags.StringArrayVar(&v.text, "set-string", nil, "values that stay strings")
	flags.StringArrayVar(&v.file, "set-file", nil, "values from files, as in key=FILE")
	flags.StringArrayVar(&v.json, "set-json", nil, "values in JSON")
	flags.StringArrayVar(&v.literal, "set-literal", nil, "one string value, taken as it is")
}

// mergeValues applies the flags in Helm's order, so that each kind of flag overrides the kinds before it.
func mergeValues(h *helm, v values) (map[string]any, error) {
	merged := map[string]any{}
	for _, name := range v.files {
		data, err := readValuesFile(h, name)
		if err != nil {
			return nil, err
		}
		more, err := loader.LoadValues(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("failed to parse %s: %w", name, err)
		}
		merged = loader.MergeMaps(merged, more)
	}
	parseFile := func(text string, into map[string]any) error { return parseFileValues(h, text, into) }
	for _, kind := range []struct {
		flag  string
		given []string
		parse func(string, map[string]any) error
	}{
		{"set-json", v.json, parseJSON},
		{"set", v.set, strvals.ParseInto},
		{"set-string", v.text, strvals.ParseIntoString},
		{"set-file", v.file, parseFile},
		{"set-literal", v.literal, strvals.ParseLiteralInto},
	} {
		for _, text := range kind.given {
			if err := kind.parse(text, merged); err != nil {
				return nil, fmt.Errorf("failed parsing --%s data: %w", kind.flag, err)
			}
		}
	}
	return merged, nil
}

// parseJSON takes a whole object, or key=JSON.
func parseJSON(text string, into map[string]any) error {
	var whole map[string]any
	if json.Unmarshal([]byte(text), &whole) != nil {
		return strvals.ParseJSON(text, into)
	}
	maps.Copy(into, loader.MergeMaps(into, whole))
	return nil
}

func parseFileValues(h *helm, text string, into map[string]any) error {
	return strvals.ParseIntoFile(text, into, func(name []rune) (any, error) {
		data, err := readValuesFile(h, string(name))
		return string(data), err
	})
}

func readValuesFile(h *helm, name string) ([]byte, error) {
	if strings.Contains(name, "://") {
		return h.Fetch(name)
	}
	data, err := h.Read(name)
	if err != nil {
		return nil, fmt.Errorf("open %s: %s", name, strings.ToLower(err.Error()))
	}
	return data, nil
}
