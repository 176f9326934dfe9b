package helm

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/action"
	release "helm.sh/helm/v4/pkg/release/v1"

	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/tabs"
)

// Complete returns the completions of a call's last argument, and whether a file name is valid there too.
// It shows no errors, so whatever cannot be read has no completions.
func Complete(ctx context.Context, c *command.Call) (words []string, orFiles bool) {
	h := newHelm(ctx, c)
	at := tabs.Locate(h.root(), c.Args)
	top := topCommand(at.Command)
	switch wanted := nextOperand(at); {
	case at.Flag != nil:
		takesFile := slices.Contains([]string{"values", "destination", "untardir", "starter"}, at.Flag.Name)
		return at.Values(flagValues(h, at)), takesFile
	case strings.HasPrefix(at.Word, "-"):
		return at.Flags(func(*pflag.Flag) bool { return true }), false
	case at.Command.HasAvailableSubCommands():
		return at.Subcommands(), false
	case slices.Contains([]string{"create", "lint", "package", "dependency"}, top):
		return nil, true
	case strings.Contains(wanted, "RELEASE"):
		for _, r := range releasesInNamespace(h) {
			words = append(words, r.Name)
		}
		return words, false
	case strings.Contains(wanted, "CHART") || top == "pull":
		added, _ := addedRepositories(h)
		found, _ := findCharts(h, &query{}, added, nil)
		for _, r := range found {
			words = append(words, r.Name)
		}
		return words, top != "pull"
	}
	return nil, false
}

// nextOperand returns the word of a command's usage that names the operand being typed, or "" if there is none.
func nextOperand(at tabs.Place) string {
	usage := strings.Fields(at.Command.Use)
	if next := len(at.Operands) + 1; next < len(usage) {
		return usage[next]
	}
	if last := usage[len(usage)-1]; strings.Contains(last, "...") {
		return last
	}
	return ""
}

func flagValues(h *helm, at tabs.Place) (values []string) {
	switch {
	case at.Flag.Name == "namespace":
		return h.Names("namespaces")
	case at.Flag.Name == "version":
		added, _ := addedRepositories(h)
		found, _ := findCharts(h, &query{allVersions: true}, added, nil)
		for _, r := range found {
			if slices.Contains(at.Operands, r.Name) {
				values = append(values, r.Chart.Version)
			}
		}
	case at.Flag.Name == "filter" && at.Command.Name() == "test":
		for _, r := range releasesInNamespace(h) {
			for _, hook := range r.Hooks {
				if isTest(hook) && slices.Contains(at.Operands, r.Name) {
					values = append(values, "name="+hook.Name)
				}
			}
		}
	}
	return values
}

func releasesInNamespace(h *helm) []*release.Release {
	if h.useNamespace(h.CurrentNamespace()) != nil {
		return nil
	}
	releases, _ := asReleases(action.NewList(h.config).Run())
	return releases
}
