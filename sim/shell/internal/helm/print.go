package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gosuri/uitable"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/cli/output"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/kubectl/pkg/cmd/get"
)

// encode prints data as JSON or YAML, or else calls table.
func (h *helm) encode(format output.Format, data any, table func() error) error {
	switch format {
	case output.JSON:
		return output.EncodeJSON(h.Stdout, data)
	case output.YAML:
		return output.EncodeYAML(h.Stdout, data)
	}
	return table()
}

// listing is rows that can be printed in any format. A column's key in JSON comes of its heading.
type listing struct {
	headings   []string
	rows       [][]any
	maxWidth   uint
	noHeadings bool
}

func (l *listing) add(cells ...any) { l.rows = append(l.rows, cells) }

// record is one row as a JSON object, with its keys in the order of the columns.
type record struct {
	headings []string
	cells    []any
}

func (r record) MarshalJSON() ([]byte, error) {
	var fields []string
	for i, heading := range r.headings {
		value, err := json.Marshal(r.cells[i])
		if err != nil {
			return nil, err
		}
		fields = append(fields, fmt.Sprintf("%q:%s", strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(heading, "CHART "), " ", "_")), value))
	}
	return []byte("{" + strings.Join(fields, ",") + "}"), nil
}

func (h *helm) printListing(format output.Format, l listing) error {
	table, records := uitable.New(), []record{}
	if table.MaxColWidth = l.maxWidth; !l.noHeadings {
		var headings []any
		for _, heading := range l.headings {
			headings = append(headings, heading)
		}
		table.AddRow(headings...)
	}
	for _, row := range l.rows {
		table.AddRow(row...)
		records = append(records, record{l.headings, row})
	}
	return h.encode(format, records, func() error { return output.EncodeTable(h.Stdout, table) })
}

// shortTime is a time as Helm's tables have it. In JSON it is whole.
type shortTime struct{ time.Time }

func (t shortTime) String() string { return t.Format(time.ANSIC) }

// view says how much of a release to print.
type view struct{ chart, values, hideNotes bool }

func (h *helm) printRelease(format output.Format, r *release.Release, v view) error {
	return h.encode(format, r, func() error {
		h.say("NAME: %s\nLAST DEPLOYED: %s\nNAMESPACE: %s\nSTATUS: %s\nREVISION: %d", r.Name, shortTime{r.Info.LastDeployed}, r.Namespace, r.Info.Status, r.Version)
		if v.chart {
			h.say("CHART: %s\nVERSION: %s\nAPP_VERSION: %s", r.Chart.Name(), r.Chart.Metadata.Version, r.Chart.AppVersion())
		}
		h.say("DESCRIPTION: %s", r.Info.Description)
		if err := h.printResources(r); err != nil {
			return err
		}
		if !slices.ContainsFunc(r.Hooks, func(hook *release.Hook) bool { return slices.Contains(hook.Events, release.HookTest) }) {
			h.say("TEST SUITE: None")
		}
		for _, computed := range []bool{false, true} {
			if v.values {
				if err := h.printValues(output.Table, r, computed); err != nil {
					return err
				}
				h.say("")
			}
		}
		if v.values || r.Info.Description == "Dry run complete" {
			h.say("HOOKS:\n%sMANIFEST:\n%s", hooksOf(r), r.Manifest)
		}
		if !v.hideNotes && r.Info.Notes != "" {
			h.say("NOTES:\n%s", strings.TrimSpace(r.Info.Notes))
		}
		return nil
	})
}

func (h *helm) printResources(r *release.Release) error {
	if len(r.Info.Resources) == 0 {
		return nil
	}
	h.say("RESOURCES:")
	printer := &get.TablePrinter{Delegate: printers.NewTablePrinter(printers.PrintOptions{})}
	for _, kind := range slices.Sorted(maps.Keys(r.Info.Resources)) {
		h.say("==> %s", kind)
		for _, object := range r.Info.Resources[kind] {
			if err := printer.PrintObj(object, h.Stdout); err != nil {
				return err
			}
		}
		h.say("")
	}
	h.say("")
	return nil
}

func (h *helm) printValues(format output.Format, r *release.Release, computed bool) (err error) {
	heading, values := "USER-SUPPLIED VALUES:", r.Config
	if computed {
		heading = "COMPUTED VALUES:"
		if values, err = util.CoalesceValues(r.Chart, r.Config); err != nil {
			return err
		}
	}
	return h.encode(format, values, func() error {
		h.say("%s", heading)
		return output.EncodeYAML(h.Stdout, values)
	})
}

func hooksOf(r *release.Release) string {
	var text strings.Builder
	for _, hook := range r.Hooks {
		fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", hook.Path, hook.Manifest)
	}
	return text.String()
}
