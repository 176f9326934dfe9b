package helm

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/cmd/require"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
)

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
	u.DisableOpenAPIValidation = i.DisableOpenAPIValidation
	u.SubNotes = i.SubNotes
	u.HideSecret = i.HideSecret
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
