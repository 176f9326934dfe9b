package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/lint/support"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/cmd/require"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/lint"
)

// linting holds the flags of helm lint.
type linting struct {
	lint.Options
	values                       values
	kubeVersion                  string
	strict, quiet, withSubcharts bool
}

func lintCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "lint PATH", Short: "look for mistakes in a chart", Args: require.MinimumNArgs(1)}
	l := &linting{}
	flags := cmd.Flags()
	l.values.addFlags(flags)
	addKubeVersionFlag(flags, &l.kubeVersion)
	addSkipSchemaFlag(flags, &l.SkipSchemaValidation)
	flags.BoolVar(&l.strict, "strict", false, "fail on a warning too")
	flags.BoolVar(&l.quiet, "quiet", false, "print only warnings and errors")
	flags.BoolVar(&l.withSubcharts, "with-subcharts", false, "also check the charts in the charts folder")
	cmd.RunE = func(_ *cobra.Command, names []string) error {
		version, err := parseKubeVersion(l.kubeVersion)
		if err != nil {
			return err
		}
		l.KubeVersion = *cmp.Or(version, &common.DefaultCapabilities.KubeVersion)
		if l.Values, err = mergeValues(h, l.values); err != nil {
			return err
		}
		l.Namespace = h.CurrentNamespace()
		l.Funcs = h.config.CustomTemplateFuncs
		l.Log = h.config.Logger()
		if l.withSubcharts {
			names = append(names, subchartsOf(h.Files, names)...)
		}
		return l.run(h, names)
	}
	return cmd
}

// subchartsOf returns the folders and archives of the subcharts of some charts, at any depth.
func subchartsOf(files memfs.Files, charts []string) (subcharts []string) {
	for _, dir := range charts {
		// The charts folder is optional.
		_ = memfs.Walk(files, path.Join(dir, chartutil.ChartsDir), func(name string, entry memfs.Entry) error {
			if entry.Name == chartutil.ChartfileName {
				subcharts = append(subcharts, path.Dir(name))
			} else if lint.IsArchive(name) {
				subcharts = append(subcharts, name)
			}
			return nil
		})
	}
	return subcharts
}

func (l *linting) run(h *helm, names []string) error {
	isProblem := func(finding support.Message) bool { return finding.Severity >= support.WarningSev }
	isFailure := func(finding support.Message) bool {
		return finding.Severity == support.ErrorSev || l.strict && isProblem(finding)
	}
	failed, printed := 0, 0
	for _, name := range names {
		findings, err := lint.Chart(h.Files, h.Dir, name, l.Options)
		if err != nil || slices.ContainsFunc(findings, isFailure) {
			failed++
		}
		if l.quiet && err == nil && !slices.ContainsFunc(findings, isProblem) {
			continue
		}
		printed++
		h.printLine("==> Linting %s", name)
		if err != nil {
			h.printLine("Error %s", err)
		}
		for _, finding := range findings {
			if !l.quiet || isProblem(finding) {
				h.printLine("%s", finding)
			}
		}
		h.printLine("")
	}
	summary := fmt.Sprintf("%d chart(s) linted, %d chart(s) failed", len(names), failed)
	if failed > 0 {
		return errors.New(summary)
	}
	if printed > 0 {
		h.printLine("%s", summary)
	}
	return nil
}
