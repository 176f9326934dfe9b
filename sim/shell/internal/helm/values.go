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

// values holds the flags that override a chart's defaults. Helm's own would read the host's files.
type values struct{ files, json, set, text, file, literal []string }

func (v *values) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&v.files, "values", "f", nil, "a YAML file of values, or - for the standard input")
	flags.StringArrayVar(&v.set, "set", nil, "values, as in a=1,b.c=true")
	flags.StringArrayVar(&v.text, "set-string", nil, "values that stay strings")
	flags.StringArrayVar(&v.file, "set-file", nil, "values from files, as in key=FILE")
	flags.StringArrayVar(&v.json, "set-json", nil, "values in JSON")
	flags.StringArrayVar(&v.literal, "set-literal", nil, "one string value, taken as it is")
}

// merge applies the flags in Helm's order, so that each kind overrides those before it.
func (h *helm) merge(v values) (map[string]any, error) {
	merged := map[string]any{}
	for _, name := range v.files {
		data, err := h.read(name)
		if err != nil {
			return nil, err
		}
		more, err := loader.LoadValues(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("failed to parse %s: %w", name, err)
		}
		merged = loader.MergeMaps(merged, more)
	}
	for _, kind := range []struct {
		flag  string
		given []string
		parse func(string, map[string]any) error
	}{
		{"set-json", v.json, parseJSON}, {"set", v.set, strvals.ParseInto}, {"set-string", v.text, strvals.ParseIntoString},
		{"set-file", v.file, h.parseFile}, {"set-literal", v.literal, strvals.ParseLiteralInto},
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

func (h *helm) parseFile(text string, into map[string]any) error {
	return strvals.ParseIntoFile(text, into, func(name []rune) (any, error) {
		data, err := h.read(string(name))
		return string(data), err
	})
}

func (h *helm) read(name string) ([]byte, error) {
	if strings.Contains(name, "://") {
		return h.Fetch(name)
	}
	data, err := h.Read(name)
	if err != nil {
		return nil, fmt.Errorf("open %s: %s", name, strings.ToLower(err.Error()))
	}
	return data, nil
}
