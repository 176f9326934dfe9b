package helm

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/cmd/require"
)

func rollbackCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback RELEASE [REVISION]",
		Short: "go back to an earlier revision",
		Args:  cobra.MatchAll(require.MinimumNArgs(1), require.MaximumNArgs(2)),
	}
	r := action.NewRollback(h.config)
	addWaitFlags(cmd.Flags(), &r.WaitStrategy, &r.Timeout, &r.DisableHooks)
	addDryRunFlag(cmd.Flags(), &r.DryRunStrategy)
	cmd.Flags().BoolVar(&r.WaitForJobs, "wait-for-jobs", false, "with --wait, also wait for Jobs to complete")
	addForceFlags(cmd.Flags(), &r.ForceConflicts, &r.ForceReplace)
	cmd.Flags().StringVar(&r.Description, "description", "", "a description for the history")
	cmd.Flags().BoolVar(&r.CleanupOnFail, "cleanup-on-fail", false, "delete the new objects if the rollback fails")
	cmd.Flags().StringVar(&r.ServerSideApply, "server-side", "auto", "apply on the server: true, false or auto")
	cmd.Flags().IntVar(&r.MaxHistory, "history-max", maxHistory, "how many revisions to keep; 0 keeps all")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if r.Version, err = strconv.Atoi(append(args, "0")[1]); err != nil {
			return fmt.Errorf("could not convert revision to a number: %w", err)
		}
		if err = r.Run(args[0]); err == nil {
			h.printLine("Rollback was a success! Happy Helming!")
		}
		return err
	}
	return cmd
}

func uninstallCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "uninstall RELEASE...",
		Aliases: []string{"del", "delete", "un"},
		Short:   "uninstall a release",
		Args:    require.MinimumNArgs(1),
	}
	u := action.NewUninstall(h.config)
	u.DeletionPropagation = "background"
	addWaitFlags(cmd.Flags(), &u.WaitStrategy, &u.Timeout, &u.DisableHooks)
	cmd.Flags().BoolVar(&u.DryRun, "dry-run", false, "change nothing")
	cmd.Flags().BoolVar(&u.KeepHistory, "keep-history", false, "keep the release's revisions")
	cmd.Flags().BoolVar(&u.IgnoreNotFound, "ignore-not-found", false, "succeed if there is no such release")
	cmd.Flags().StringVar(&u.Description, "description", "", "a description for the history")
	policies := map[string]string{"background": "background", "foreground": "foreground", "orphan": "orphan"}
	cmd.Flags().Var(choice[string]{&u.DeletionPropagation, policies}, "cascade", "background, foreground or orphan")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		for _, name := range args {
			response, err := u.Run(name)
			if err != nil {
				return err
			}
			if response != nil && response.Info != "" {
				h.printLine("%s", response.Info)
			}
			h.printLine("release %q uninstalled", name)
		}
		return nil
	}
	return cmd
}
