package argocd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"oplab/sim/internal/operators/kit"
)

// helmOptions says how to render a chart. The later fields override the values of the earlier ones.
type helmOptions struct {
	ReleaseName   string         `json:"releaseName,omitempty"`
	ValueFiles    []string       `json:"valueFiles,omitempty"`
	IgnoreMissing bool           `json:"ignoreMissingValueFiles,omitempty"`
	Values        string         `json:"values,omitempty"`
	ValuesObject  map[string]any `json:"valuesObject,omitempty"`
	Parameters    []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString,omitempty"`
	} `json:"parameters,omitempty"`
}

// longIndex matches a list index above 9 in a parameter. Helm would allocate a list of that length.
var longIndex = regexp.MustCompile(`\[[-+\d\\]{2,}\]`)

// renderChart does what helm template does, for the chart in a folder of the manifests. As in the real Argo CD,
// no Helm release is created. The release's name is the Application's, unless the options give another.
func renderChart(folder, application string, options helmOptions) ([]*unstructured.Unstructured, error) {
	values, err := options.values(folder)
	if err != nil {
		return nil, err
	}
	const template = "templates/guestbook.yaml"
	text, err := fs.ReadFile(files, path.Join("manifests", folder, template))
	if err != nil {
		return nil, err
	}
	loaded := &chart.Chart{
		Metadata:  &chart.Metadata{Name: folder, Version: "0.1.0"},
		Templates: []*common.File{{Name: template, Data: text}},
	}
	release := map[string]any{"Name": cmp.Or(options.ReleaseName, application)}
	rendered, err := engine.Render(loaded, common.Values{"Values": values, "Release": release})
	if err != nil {
		return nil, err
	}
	return kit.Objects(kit.Text(rendered[path.Join(folder, template)]))
}

func (o helmOptions) values(folder string) (map[string]any, error) {
	var layers [][]byte
	for _, name := range append([]string{"values.yaml"}, o.ValueFiles...) {
		if strings.Contains(name, "://") || !fs.ValidPath(path.Clean(name)) {
			return nil, notSimulated("The lab reads a file of values only from the chart's own folder.")
		}
		text, err := fs.ReadFile(files, path.Join("manifests", folder, name))
		if err != nil && !o.IgnoreMissing {
			return nil, fmt.Errorf("open %s: no such file or directory", path.Join(folder, name))
		}
		layers = append(layers, text)
	}
	inline := []byte(o.Values)
	if o.ValuesObject != nil {
		inline, _ = json.Marshal(o.ValuesObject) // It was decoded from JSON.
	}
	values := map[string]any{}
	for _, text := range append(layers, inline) {
		var layer map[string]any
		if err := yaml.Unmarshal(text, &layer); err != nil {
			return nil, fmt.Errorf("failed to parse values: %w", err)
		}
		override(values, layer)
	}
	for _, parameter := range o.Parameters {
		set := strvals.ParseInto
		if parameter.ForceString {
			set = strvals.ParseIntoString
		}
		assignment := parameter.Name + "=" + strings.ReplaceAll(parameter.Value, ",", `\,`)
		if longIndex.MatchString(assignment) {
			return nil, notSimulated("A Helm parameter in the lab may have no index above 9.")
		}
		if err := set(assignment, values); err != nil {
			return nil, fmt.Errorf("failed parsing --set data: %w", err)
		}
	}
	return values, nil
}

// override merges layer into values. Maps are merged, and any other value replaces the old one.
func override(values, layer map[string]any) {
	for name, value := range layer {
		inner, isMap := value.(map[string]any)
		if old, wasMap := values[name].(map[string]any); isMap && wasMap {
			override(old, inner)
		} else {
			values[name] = value
		}
	}
}
