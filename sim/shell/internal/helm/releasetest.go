package helm

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/cmd/require"
	release "helm.sh/helm/v4/pkg/release/v1"
)

func testCommand(h *helm) *cobra.Command {
	cmd := &cobra.Command{Use: "test [RELEASE]", Short: "run a release's tests", Args: require.ExactArgs(1)}
	tests := action.NewReleaseTesting(h.config)
	flags := cmd.Flags()
	flags.DurationVar(&tests.Timeout, "timeout", 5*time.Minute, "how long each test may take")
	withLogs := flags.Bool("logs", false, "print the logs of the test pods")
	filters := flags.StringSlice("filter", nil, "run only name=TEST, or leave out !name=TEST")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		tests.Namespace = h.CurrentNamespace()
		for _, filter := range *filters {
			// Helm ignores a filter on any attribute but the name.
			if attribute, name, isFilter := strings.Cut(filter, "="); isFilter {
				attribute = strings.Replace(attribute, "! ", "!", 1)
				tests.Filters[attribute] = append(tests.Filters[attribute], name)
			}
		}
		tested, deleteHooks, err := tests.Run(args[0])
		if r := h.stamped(tested); r != nil {
			err = errors.Join(err, printTested(h, tests, r, *withLogs))
		}
		// A test's pod may be deleted only after its log has been read.
		return cmp.Or(err, deleteHooks())
	}
	return cmd
}

func printTested(h *helm, tests *action.ReleaseTesting, r *release.Release, withLogs bool) error {
	if err := h.printRelease(output.Table, r, view{values: h.debug, hideNotes: true}); err != nil || !withLogs {
		return err
	}
	h.printLine("")
	return tests.GetPodLogs(h.Stdout, r)
}

func isTest(hook *release.Hook) bool { return slices.Contains(hook.Events, release.HookTest) }
