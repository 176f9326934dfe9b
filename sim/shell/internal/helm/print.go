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

// listing holds rows that can be printed in any format. A column's key in JSON is derived from its heading.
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
		key := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(heading, "CHART "), " ", "_"))
		fields = append(fields, fmt.Sprintf("%q:%s", key, value))
	}
	return []byte("{" + strings.Join(fields, ",") + "}"), nil
}

func (h *helm) printListing(format output.Format, l listing) error {
	table := uitable.New()
	table.MaxColWidth = l.maxWidth
	records := []record{}
	if !l.noHeadings {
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

// shortTime prints a time as Helm's tables do. Its JSON form has the full precision.
type shortTime struct{ time.Time }

func (t shortTime) String() string { return t.Format(time.ANSIC) }

// view says how much of a release to print.
type view struct{ chart, values, hideNotes bool }

func (h *helm) printRelease(format output.Format, r *release.Release, v view) error {
	return h.encode(format, r, func() error {
		h.printLine("NAME: %s", r.Name)
		h.printLine("LAST DEPLOYED: %s", shortTime{r.Info.LastDeployed})
		h.printLine("NAMESPACE: %s", r.Namespace)
		h.printLine("STATUS: %s", r.Info.Status)
		h.printLine("REVISION: %d", r.Version)
		if v.chart {
			h.printLine("CHART: %s", r.Chart.Name())
			h.printLine("VERSION: %s", r.Chart.Metadata.Version)
			h.printLine("APP_VERSION: %s", r.Chart.AppVersion())
		}
		h.printLine("DESCRIPTION: %s", r.Info.Description)
		if err := h.printResources(r); err != nil {
			return err
		}
		h.printTests(r)
		for _, computed := range []bool{false, true} {
			if v.values {
				if err := h.printValues(output.Table, r, computed); err != nil {
					return err
				}
				h.printLine("")
			}
		}
		if v.values || r.Info.Description == "Dry run complete" {
			h.printLine("HOOKS:\n%sMANIFEST:\n%s", hooksOf(r), r.Manifest)
		}
		if !v.hideNotes && r.Info.Notes != "" {
			h.printLine("NOTES:\n%s", strings.TrimSpace(r.Info.Notes))
		}
		return nil
	})
}

// printTests prints the result of each test that has been run.
func (h *helm) printTests(r *release.Release) {
	if !slices.ContainsFunc(r.Hooks, isTest) {
		h.printLine("TEST SUITE: None")
	}
	for _, hook := range r.Hooks {
		if run := hook.LastRun; isTest(hook) && !run.StartedAt.IsZero() {
			h.printLine("TEST SUITE:     %s", hook.Name)
			h.printLine("Last Started:   %s", shortTime{run.StartedAt})
			h.printLine("Last Completed: %s", shortTime{run.CompletedAt})
			h.printLine("Phase:          %s", run.Phase)
		}
	}
}

func (h *helm) printResources(r *release.Release) error {
	if len(r.Info.Resources) == 0 {
		return nil
	}
	h.printLine("RESOURCES:")
	printer := &get.TablePrinter{Delegate: printers.NewTablePrinter(printers.PrintOptions{})}
	for _, kind := range slices.Sorted(maps.Keys(r.Info.Resources)) {
		h.printLine("==> %s", kind)
		for _, object := range r.Info.Resources[kind] {
			if err := printer.PrintObj(object, h.Stdout); err != nil {
				return err
			}
		}
		h.printLine("")
	}
	h.printLine("")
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
		h.printLine("%s", heading)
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
