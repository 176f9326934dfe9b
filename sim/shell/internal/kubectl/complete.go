package kubectl

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/tabs"
)

// takesKind lists the commands whose arguments are a kind and then names.
var takesKind = []string{
	"annotate", "autoscale", "delete", "describe", "edit", "explain", "expose", "get",
	"label", "patch", "rollout", "scale", "set", "taint", "wait",
}

// takesNames maps each command whose arguments are only names to the resource that they name.
var takesNames = map[string]string{"logs": "pods", "cordon": "nodes", "uncordon": "nodes", "drain": "nodes"}

var flagValues = map[string][]string{
	"output":      {"yaml", "json", "wide", "name", "jsonpath=", "custom-columns=", "go-template="},
	"dry-run":     {"client", "server", "none"},
	"cascade":     {"background", "foreground", "orphan"},
	"subresource": {"status", "scale"},
	"validate":    {"strict", "warn", "ignore"},
	"for":         {"condition=", "jsonpath=", "create", "delete"},
}

// Complete returns the completions of a call's last argument, and whether a file name is valid there too.
func Complete(ctx context.Context, c *command.Call) (words []string, orFiles bool) {
	adaptLibrary()
	k := newClient(ctx, c)
	defer k.close()
	at := tabs.Locate(k.root(c.Args[:len(c.Args)-1]), c.Args)
	switch {
	case at.Flag != nil && at.Flag.Name == "namespace":
		return at.Values(k.Names("namespaces")), false
	case at.Flag != nil && at.Flag.Name == "type" && at.Command.Name() == "patch":
		return at.Values([]string{"json", "merge", "strategic"}), false
	case at.Flag != nil:
		return at.Values(flagValues[at.Flag.Name]), adapted[at.Flag.Name] != nil && at.Flag.Name != "output"
	case strings.HasPrefix(at.Word, "-"):
		allowed := func(flag *pflag.Flag) bool { return isHarmless(at.Command, flag.Name) || adapted[flag.Name] != nil }
		return at.Flags(allowed), false
	case at.Command.HasAvailableSubCommands():
		return at.Subcommands(), false
	}
	return completeOperands(k, at.Command, at.Operands, at.Word), at.Command.Name() == "kustomize"
}

func completeOperands(k *client, cmd *cobra.Command, given []string, word string) []string {
	top, _, _ := strings.Cut(pathOf(cmd), " ")
	kind, _, slashed := strings.Cut(word, "/")
	switch {
	case takesNames[top] == "" && !slices.Contains(takesKind, top) && cmd.Name() != "can-i":
		return nil
	case slashed:
		return tabs.Prefixed(kind+"/", k.Names(kind))
	case takesNames[top] != "":
		return k.Names(takesNames[top])
	case cmd.Name() == "can-i" && len(given) == 0:
		return strings.Fields("get list watch create update patch delete")
	case len(given) == 0 || cmd.Name() == "can-i" || strings.Contains(given[0], "/"):
		earlier := word[:strings.LastIndex(word, ",")+1]
		return tabs.Prefixed(earlier, completeKinds(k, word[len(earlier):]))
	}
	return k.Names(given[0])
}

// completeKinds returns the plural of each kind if it starts with typed, and otherwise the kind's other names.
func completeKinds(k *client, typed string) []string {
	known, err := k.ToDiscoveryClient()
	if err != nil {
		return nil
	}
	lists, _ := known.ServerPreferredResources() // A partial result is still useful.
	var plurals, others []string
	for _, list := range lists {
		group, _, grouped := strings.Cut(list.GroupVersion, "/")
		for _, r := range list.APIResources {
			switch {
			case !slices.Contains(r.Verbs, "list"):
			case strings.HasPrefix(r.Name, typed):
				plurals = append(plurals, r.Name)
			case strings.Contains(typed, ".") && grouped:
				others = append(others, r.Name+"."+group)
			default:
				others = append(append(others, r.SingularName), r.ShortNames...)
			}
		}
	}
	if typed == "" {
		return plurals
	}
	return append(plurals, others...)
}
