package helm

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/cli/output"
	"helm.sh/helm/v4/pkg/kube"

	"oplab/internal/text/words"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	into    *T
	choices map[string]T
}

func (c choice[T]) String() string { return string(*c.into) }
func (c choice[T]) Type() string   { return "string" }

func (c choice[T]) Set(word string) error {
	value, known := c.choices[word]
	if !known {
		return fmt.Errorf("choose %s", words.Or(slices.Sorted(maps.Keys(c.choices))))
	}
	*c.into = value
	return nil
}

func addOutputFlag(flags *pflag.FlagSet, into *output.Format) {
	*into = output.Table
	formats := map[string]output.Format{"table": output.Table, "json": output.JSON, "yaml": output.YAML}
	flags.VarP(choice[output.Format]{into, formats}, "output", "o", "table, json or yaml")
}

func addDryRunFlag(flags *pflag.FlagSet, into *action.DryRunStrategy) {
	*into = action.DryRunNone
	strategies := map[string]action.DryRunStrategy{
		"none": action.DryRunNone, "client": action.DryRunClient, "server": action.DryRunServer,
	}
	const usage = "change nothing: client does not ask the cluster, and server does"
	flag := flags.VarPF(choice[action.DryRunStrategy]{into, strategies}, "dry-run", "", usage)
	flag.NoOptDefVal = "client"
}

// addForceFlags adds the two flags that overcome a refused change, and the older name of one of them.
func addForceFlags(flags *pflag.FlagSet, conflicts, replace *bool) {
	flags.BoolVar(conflicts, "force-conflicts", false, "take fields from other managers")
	flags.BoolVar(replace, "force-replace", false, "replace objects, where they would be patched")
	flags.BoolVar(replace, "force", false, "")
	_ = flags.MarkDeprecated("force", "use --force-replace instead")
}

func addDevelFlag(flags *pflag.FlagSet, into *bool) {
	flags.BoolVar(into, "devel", false, "also consider pre-release versions")
}

func addSkipSchemaFlag(flags *pflag.FlagSet, into *bool) {
	flags.BoolVar(into, "skip-schema-validation", false, "do not check the values against the chart's schema")
}

func addKubeVersionFlag(flags *pflag.FlagSet, into *string) {
	flags.StringVar(into, "kube-version", "", "the version of Kubernetes to render for")
}

// parseKubeVersion returns nil if the flag --kube-version is not set.
func parseKubeVersion(text string) (*common.KubeVersion, error) {
	if text == "" {
		return nil, nil
	}
	version, err := common.ParseKubeVersion(text)
	if err != nil {
		return nil, fmt.Errorf("invalid kube version '%s': %w", text, err)
	}
	return version, nil
}

// addWaitFlags adds the flags that every command which changes a release has.
func addWaitFlags(flags *pflag.FlagSet, strategy *kube.WaitStrategy, timeout *time.Duration, noHooks *bool) {
	*strategy = kube.HookOnlyStrategy
	strategies := map[string]kube.WaitStrategy{
		"watcher": kube.StatusWatcherStrategy, "true": kube.StatusWatcherStrategy,
		"hookOnly": kube.HookOnlyStrategy, "false": kube.HookOnlyStrategy,
	}
	const usage = "wait for the release's objects, and not only for its hooks"
	flag := flags.VarPF(choice[kube.WaitStrategy]{strategy, strategies}, "wait", "", usage)
	flag.NoOptDefVal = "watcher"
	flags.DurationVar(timeout, "timeout", 5*time.Minute, "how long each wait may take")
	flags.BoolVar(noHooks, "no-hooks", false, "run no hooks")
}
