package helm

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/cmd/require"
	release "helm.sh/helm/v4/pkg/release/v1"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/helm/chartfs"
)

// installation holds the flags that install, upgrade and template share.
type installation struct {
	*action.Install
	source source
	values values
	format output.Format
}

func newInstallation(h *helm, flags *pflag.FlagSet) *installation {
	i := &installation{Install: action.NewInstall(h.config)}
	i.source.addFlags(flags)
	i.values.addFlags(flags)
	addWaitFlags(flags, &i.WaitStrategy, &i.Timeout, &i.DisableHooks)
	addDryRunFlag(flags, &i.DryRunStrategy)
	flags.BoolVar(&i.CreateNamespace, "create-namespace", false, "create the namespace if it is missing")
	flags.BoolVar(&i.WaitForJobs, "wait-for-jobs", false, "with --wait, also wait for Jobs to complete")
	flags.BoolVar(&i.RollbackOnFailure, "rollback-on-failure", false, "wait, and undo the change if it fails")
	flags.BoolVar(&i.RollbackOnFailure, "atomic", false, "")
	_ = flags.MarkDeprecated("atomic", "use --rollback-on-failure instead")
	flags.BoolVar(&i.SkipCRDs, "skip-crds", false, "leave out the chart's crds folder")
	addSkipSchemaFlag(flags, &i.SkipSchemaValidation)
	flags.BoolVar(&i.DisableOpenAPIValidation, "disable-openapi-validation", false, "do not check the objects' fields")
	flags.BoolVar(&i.DependencyUpdate, "dependency-update", false, "fetch the dependencies if any is missing")
	flags.BoolVar(&i.TakeOwnership, "take-ownership", false, "adopt objects that exist already")
	addForceFlags(flags, &i.ForceConflicts, &i.ForceReplace)
	flags.BoolVar(&i.ServerSideApply, "server-side", true, "apply on the server")
	flags.BoolVar(&i.HideNotes, "hide-notes", false, "do not print the chart's notes")
	flags.BoolVar(&i.SubNotes, "render-subchart-notes", false, "also print the subcharts' notes")
	flags.BoolVar(&i.HideSecret, "hide-secret", false, "with --dry-run, do not print Secrets")
	flags.StringVar(&i.Description, "description", "", "a description for the history")
	flags.StringToStringVarP(&i.Labels, "labels", "l", nil, "labels for the release")
	return i
}

// addNameFlags adds the flags that upgrade does not have.
func (i *installation) addNameFlags(flags *pflag.FlagSet) {
	flags.BoolVarP(&i.GenerateName, "generate-name", "g", false, "make up the release's name")
	flags.BoolVar(&i.Replace, "replace", false, "reuse the name of a release that is only in the history")
}

// prepareChart loads a chart, checks that it can be installed, and returns it with the values to give it.
func prepareChart(h *helm, i *installation, name string) (*chart.Chart, map[string]any, error) {
	c, err := loadChart(h, name, i.source, chartfs.LoadSupported)
	if err != nil {
		return nil, nil, err
	}
	if kind := c.Metadata.Type; kind != "" && kind != "application" {
		return nil, nil, fmt.Errorf("%s charts are not installable", kind)
	}
	if c.Metadata.Deprecated {
		h.config.Logger().Warn("this chart is deprecated")
	}
	if c, err = withDependencies(h, i, name, c); err != nil {
		return nil, nil, err
	}
	if !i.SkipSchemaValidation {
		if err := chartfs.CheckSchemas(c); err != nil {
			return nil, nil, err
		}
	}
	merged, err := mergeValues(h, i.values)
	return c, merged, err
}

// withDependencies returns a chart that has all its subcharts. With --dependency-update, it fetches the missing ones.
func withDependencies(h *helm, i *installation, name string, c *chart.Chart) (*chart.Chart, error) {
	err := checkDependencies(c)
	if err == nil {
		return c, nil
	}
	if !i.DependencyUpdate {
		return nil, fmt.Errorf("an error occurred while checking for chart dependencies. "+
			"You may need to run 'helm dependency build' to fetch missing dependencies: %w", err)
	}
	dir := memfs.Abs(h.Dir, name)
	if err := newManager(h, dir).Update(); err != nil {
		return nil, err
	}
	if c, err = chartfs.LoadSupported(h.Files, dir); err != nil {
		return nil, fmt.Errorf("failed reloading chart after repo update: %w", err)
	}
	return c, nil
}

func install(h *helm, i *installation, args []string) (*release.Release, error) {
	name, chartName, err := i.NameAndChart(args)
	if err != nil {
		return nil, err
	}
	if i.GenerateName && i.ReleaseName == "" {
		name = fmt.Sprintf("%s-%d", name[:strings.LastIndex(name, "-")], h.Clock.Now().Unix())
	}
	c, values, err := prepareChart(h, i, chartName)
	if err != nil {
		return nil, err
	}
	i.ReleaseName = name
	i.Namespace = h.CurrentNamespace()
	installed, err := i.Run(c, values)
	return h.stamped(installed), err
}

func installCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "install [NAME] [CHART]", Short: "install a chart", Args: require.MinimumNArgs(1)}
	i := newInstallation(h, cmd.Flags())
	addOutputFlag(cmd.Flags(), &i.format)
	i.addNameFlags(cmd.Flags())
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		installed, err := install(h, i, args)
		if err != nil {
			return fmt.Errorf("INSTALLATION FAILED: %w", err)
		}
		return h.printRelease(i.format, installed, view{values: h.debug, hideNotes: i.HideNotes})
	}
	return cmd
}
