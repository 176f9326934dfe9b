package helm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/action"
	helmchart "helm.sh/helm/v4/pkg/chart"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/cmd/require"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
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
	flags.BoolVar(
		&i.SkipSchemaValidation,
		"skip-schema-validation",
		false,
		"do not check the values against the chart's schema",
	)
	flags.BoolVar(&i.TakeOwnership, "take-ownership", false, "adopt objects that exist already")
	flags.BoolVar(&i.ForceConflicts, "force-conflicts", false, "take fields from other managers")
	flags.BoolVar(&i.ForceReplace, "force-replace", false, "replace objects, where they would be patched")
	flags.BoolVar(&i.ServerSideApply, "server-side", true, "apply on the server")
	flags.BoolVar(&i.HideNotes, "hide-notes", false, "do not print the chart's notes")
	flags.StringVar(&i.Description, "description", "", "a description for the history")
	flags.StringToStringVarP(&i.Labels, "labels", "l", nil, "labels for the release")
	return i
}

// prepareChart loads a chart, checks that it can be installed, and returns it with the values to give it.
func prepareChart(h *helm, i *installation, name string) (*chart.Chart, map[string]any, error) {
	c, err := loadChart(h, name, i.source)
	if err != nil {
		return nil, nil, err
	}
	if kind := c.Metadata.Type; kind != "" && kind != "application" {
		return nil, nil, fmt.Errorf("%s charts are not installable", kind)
	}
	var needs []helmchart.Dependency
	for _, dependency := range c.Metadata.Dependencies {
		needs = append(needs, dependency)
	}
	if err := action.CheckDependencies(c, needs); err != nil {
		return nil, nil, fmt.Errorf("%w; helm dependency is not simulated, so put each one in that folder", err)
	}
	if !i.SkipSchemaValidation {
		if err := checkSchemas(c); err != nil {
			return nil, nil, err
		}
	}
	merged, err := mergeValues(h, i.values)
	return c, merged, err
}

func install(h *helm, i *installation, args []string) (*release.Release, error) {
	name, chartName, err := i.NameAndChart(args)
	if err != nil {
		return nil, err
	}
	if i.GenerateName {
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
	cmd.Flags().BoolVarP(&i.GenerateName, "generate-name", "g", false, "make up the release's name")
	cmd.Flags().BoolVar(&i.Replace, "replace", false, "reuse the name of a release that is only in the history")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		installed, err := install(h, i, args)
		if err != nil {
			return fmt.Errorf("INSTALLATION FAILED: %w", err)
		}
		return h.printRelease(i.format, installed, view{values: h.debug, hideNotes: i.HideNotes})
	}
	return cmd
}

func upgradeCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "upgrade [RELEASE] [CHART]", Short: "upgrade a release", Args: require.ExactArgs(2)}
	flags := cmd.Flags()
	u := action.NewUpgrade(h.config)
	i := newInstallation(h, flags)
	addOutputFlag(flags, &i.format)
	flags.BoolVarP(&u.Install, "install", "i", false, "install the release if it does not exist")
	flags.BoolVar(&u.ReuseValues, "reuse-values", false, "start from the last release's values")
	flags.BoolVar(&u.ResetValues, "reset-values", false, "start from the chart's values")
	flags.BoolVar(
		&u.ResetThenReuseValues,
		"reset-then-reuse-values",
		false,
		"start from the chart's values, then the last release's",
	)
	flags.BoolVar(&u.CleanupOnFail, "cleanup-on-fail", false, "delete the new objects if the upgrade fails")
	flags.IntVar(&u.MaxHistory, "history-max", maxHistory, "how many revisions to keep; 0 keeps all")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		upgraded, err := installIfMissing(h, u, i, args)
		if upgraded == nil && err == nil {
			u.ServerSideApply = "auto"
			if flags.Changed("server-side") {
				u.ServerSideApply = fmt.Sprint(i.ServerSideApply)
			}
			upgraded, err = upgrade(h, u, i, args)
		}
		if err != nil {
			return err
		}
		return h.printRelease(i.format, upgraded, view{values: h.debug, hideNotes: i.HideNotes})
	}
	return cmd
}

// maxHistory is Helm's default.
const maxHistory = 10

func installIfMissing(h *helm, u *action.Upgrade, i *installation, args []string) (*release.Release, error) {
	if !u.Install {
		return nil, nil
	}
	revisions, err := history(h, args[0])
	i.Replace = err == nil && revisions[len(revisions)-1].Info.Status == common.StatusUninstalled
	if !i.Replace && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, err
	}
	if i.format == output.Table {
		h.printLine("Release %q does not exist. Installing it now.", args[0])
	}
	return install(h, i, args)
}

func upgrade(h *helm, u *action.Upgrade, i *installation, args []string) (*release.Release, error) {
	c, values, err := prepareChart(h, i, args[1])
	if err != nil {
		return nil, err
	}
	u.Namespace = h.CurrentNamespace()
	u.DryRunStrategy = i.DryRunStrategy
	u.Description = i.Description
	u.Labels = i.Labels
	u.WaitStrategy = i.WaitStrategy
	u.WaitForJobs = i.WaitForJobs
	u.Timeout = i.Timeout
	u.DisableHooks = i.DisableHooks
	u.RollbackOnFailure = i.RollbackOnFailure
	u.SkipSchemaValidation = i.SkipSchemaValidation
	u.TakeOwnership = i.TakeOwnership
	u.ForceConflicts = i.ForceConflicts
	u.ForceReplace = i.ForceReplace
	upgraded, err := u.Run(args[0], c, values)
	if err != nil {
		return nil, fmt.Errorf("UPGRADE FAILED: %w", err)
	}
	if i.format == output.Table {
		h.printLine("Release %q has been upgraded. Happy Helming!", args[0])
	}
	return h.stamped(upgraded), nil
}
