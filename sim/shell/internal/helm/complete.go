package helm

import (
	"context"
	"strings"

	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/action"

	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/tabs"
)

// Complete returns the candidates for the last of a call's arguments, and whether a file could stand there too.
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
		releases, _ := concrete(action.NewList(h.config).Run()) // Tab is silent when it has nothing to offer.
		for _, r := range releases {
			words = append(words, r.Name)
		}
	case strings.Contains(wanted, "CHART"):
		added, _ := h.added()
		found, _ := h.find(&query{}, added, nil)
		for _, r := range found {
			words = append(words, r.Name)
		}
		return words, true
	}
	return words, false
}
