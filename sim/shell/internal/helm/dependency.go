package helm

import (
	"path"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	helmchart "helm.sh/helm/v4/pkg/chart"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/cmd/require"

	"oplab/sim/shell/internal/helm/dependency"
)

func dependencyCommand(h *helm) *cobra.Command {
	list := &cobra.Command{
		Use:     "list CHART",
		Aliases: []string{"ls"},
		Short:   "list a chart's dependencies, and whether each is in its charts folder",
		Args:    require.MaximumNArgs(1),
	}
	maxWidth := list.Flags().Uint("max-col-width", 80, "how wide a column may be")
	list.RunE = func(_ *cobra.Command, args []string) error {
		return dependency.List(h.Stdout, h.Files, chartFolder(args), *maxWidth)
	}

	fetching := func(use, short string, run func(dependency.Manager) error) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: require.MaximumNArgs(1)}
		skipRefresh := cmd.Flags().Bool("skip-refresh", false, "do not read the repositories' indexes again")
		cmd.RunE = func(_ *cobra.Command, args []string) error {
			manager := newManager(h, chartFolder(args))
			manager.SkipRefresh = *skipRefresh
			return run(manager)
		}
		return cmd
	}
	update := fetching("update CHART", "fetch the newest versions that Chart.yaml allows", dependency.Manager.Update)
	update.Aliases = []string{"up"}
	build := fetching("build CHART", "fetch the versions that Chart.lock records", dependency.Manager.Build)

	cmd := group("dependency", "list and fetch the charts that a chart depends on", list, update, build)
	cmd.Aliases = []string{"dep", "dependencies"}
	return cmd
}

// chartFolder returns a command's one operand, or else the working folder.
func chartFolder(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return path.Clean(args[0])
}

func newManager(h *helm, dir string) dependency.Manager {
	return dependency.Manager{
		Dir: dir, Files: h.Files, Repositories: h.repositories, Out: h.Stdout, Now: h.Clock.Now().UTC(),
	}
}

// checkDependencies returns an error if a dependency in Chart.yaml is not among the chart's subcharts.
func checkDependencies(c *chart.Chart) error {
	var wanted []helmchart.Dependency
	for _, d := range c.Metadata.Dependencies {
		wanted = append(wanted, d)
	}
	return action.CheckDependencies(c, wanted)
}
