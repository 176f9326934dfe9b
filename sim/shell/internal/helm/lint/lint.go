// Package lint applies the rules of helm lint to a chart in a learner's files.
//
// Each of Helm's rules, in its package pkg/chart/v2/lint/rules, opens the host's files, so none can be called.
// The rules here report the same findings in the same order.
package lint

import (
	"errors"
	"fmt"
	"log/slog"
	"path"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/lint/support"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
)

// Options say how a chart is rendered while it is checked.
type Options struct {
	Values               map[string]any
	Namespace            string
	KubeVersion          common.KubeVersion
	SkipSchemaValidation bool
	// Funcs replace some of the templates' functions.
	Funcs template.FuncMap
	// Log gets the messages of the functions required and fail, which do not stop a chart that is being linted.
	Log *slog.Logger
}

// Chart returns the findings about the chart in a folder or an archive. A relative name starts at the folder dir.
// The error means that there is no chart to check.
func Chart(files memfs.Files, dir, name string, options Options) ([]support.Message, error) {
	if IsArchive(name) {
		data, err := chartfs.Read(files, name)
		if err != nil {
			return nil, fmt.Errorf("unable to open tarball: %w", err)
		}
		files = memfs.New()
		if name, err = chartfs.Expand(files, memfs.Temp+"/helm-lint", data); err != nil {
			return nil, fmt.Errorf("unable to extract tarball: %w", err)
		}
	}
	if _, err := chartfs.Stat(files, path.Join(name, chartutil.ChartfileName)); err != nil {
		return nil, fmt.Errorf("unable to check Chart.yaml file in chart: %w", err)
	}
	l := &linter{Options: options, files: files, dir: memfs.Abs(dir, name)}
	for _, rule := range []func(*linter){checkChartfile, checkValues, checkTemplates, checkSubcharts, checkCRDs} {
		rule(l)
	}
	return l.findings, nil
}

// IsArchive reports whether helm lint takes a name for an archive.
func IsArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

// linter collects the findings about the chart in one folder.
type linter struct {
	Options
	files    memfs.Files
	dir      string
	findings []support.Message
}

// report adds a finding about a file.
func (l *linter) report(severity int, file, format string, args ...any) {
	l.findings = append(l.findings, support.NewMessage(severity, file, fmt.Errorf(format, args...)))
}

// failed reports err, if there is one, as an error in a file.
func (l *linter) failed(file string, err error) bool {
	if err != nil {
		l.report(support.ErrorSev, file, "%w", err)
	}
	return err != nil
}

func (l *linter) read(file string) ([]byte, error) {
	return chartfs.Read(l.files, path.Join(l.dir, file))
}

func (l *linter) has(file string) bool { return chartfs.Exists(l.files, path.Join(l.dir, file)) }

// checkFolder returns an error if a name in the chart is not a folder.
func (l *linter) checkFolder(name string) error {
	if entry, _ := l.files.Stat(path.Join(l.dir, name)); !entry.IsDir {
		return errors.New("not a directory")
	}
	return nil
}

// checkValues follows rules.ValuesWithOverrides.
func checkValues(l *linter) {
	const file = chartutil.ValuesfileName
	if !l.has(file) {
		l.report(support.InfoSev, file, "file does not exist")
		return
	}
	var defaults common.Values
	text, err := l.read(file)
	if err == nil {
		defaults, err = common.ReadValues(text)
	}
	if err != nil {
		l.report(support.ErrorSev, file, "unable to parse YAML: %w", err)
		return
	}
	schema, _ := l.read(chartutil.SchemafileName) // The file is optional.
	if len(schema) == 0 || l.SkipSchemaValidation || l.failed(file, chartfs.CheckSchema(schema)) {
		return
	}
	// CoalesceTables changes its first argument, so the overrides are copied into a new map.
	overrides := util.CoalesceTables(map[string]any{}, l.Values)
	l.failed(file, util.ValidateAgainstSingleSchema(util.CoalesceTables(overrides, defaults), schema))
}
