package helm

import (
	"context"
	"strings"

	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/action"

	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/tabs"
)

// Complete returns the completions of a call's last argument, and whether a file name is valid there too.
func Complete(ctx context.Context, c *command.Call) (words []string, orFiles bool) {
	h := newHelm(ctx, c)
	at := tabs.Locate(h.root(), c.Args)
	// A command's usage names its operands.
	operand := append(strings.Fields(at.Command.Use)[1:], "")
	switch wanted := operand[min(len(at.Operands), len(operand)-1)]; {
	case at.Flag != nil && at.Flag.Name == "namespace":
		return at.Values(h.Names("namespaces")), false
	case at.Flag != nil:
		return nil, at.Flag.Name == "values"
	case strings.HasPrefix(at.Word, "-"):
		return at.Flags(func(*pflag.Flag) bool { return true }), false
	case at.Command.HasAvailableSubCommands():
		return at.Subcommands(), false
	case strings.Contains(wanted, "RELEASE") && h.useNamespace(h.CurrentNamespace()) == nil:
		releases, _ := asReleases(action.NewList(h.config).Run()) // Tab completion shows no errors.
		for _, r := range releases {
			words = append(words, r.Name)
		}
	case strings.Contains(wanted, "CHART"):
		added, _ := addedRepositories(h)
		found, _ := findCharts(h, &query{}, added, nil)
		for _, r := range found {
			words = append(words, r.Name)
		}
		return words, true
	}
	return words, false
}
