package kubectl

import (
	"io"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/command"
)

// withheld are the subcommands that prepare refuses on purpose.
var withheld = []string{"apply edit-last-applied", "cluster-info dump"}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	if absent[cmd.Name()] == "" && !slices.Contains(withheld, pathOf(cmd)) {
		visit(cmd)
	}
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func wholeTree(t *testing.T) *cobra.Command {
	root := newClient(t.Context(), &command.Call{Stdout: io.Discard, Stderr: io.Discard}).root(nil)
	root.InitDefaultHelpCmd()
	return root
}

// When this fails after an upgrade, read what upstream does with the new flag. If it can name a
// file, start a program, open a connection or wait, adapt or refuse it. Otherwise add it to flags.txt.
func TestEveryFlagIsClassed(t *testing.T) {
	eachCommand(wholeTree(t), func(cmd *cobra.Command) {
		var unclassed []string
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !isHarmless(cmd, flag.Name) && adapted[flag.Name] == nil && refused[flag.Name] == "" {
				unclassed = append(unclassed, flag.Name)
			}
		})
		if _, listed := harmless()[pathOf(cmd)]; !listed || len(unclassed) > 0 {
			t.Errorf("flags.txt needs a line for %q, and these flags need a class: %q", pathOf(cmd), unclassed)
		}
	})
}

func TestTheListNamesOnlyFlagsThatExist(t *testing.T) {
	found := map[string]*cobra.Command{}
	eachCommand(wholeTree(t), func(cmd *cobra.Command) { found[pathOf(cmd)] = cmd })
	for name, flags := range harmless() {
		for _, flag := range flags {
			if found[name] == nil || found[name].Flag(flag) == nil {
				t.Errorf("flags.txt lists %s --%s, which does not exist", name, flag)
			}
			if adapted[flag] != nil {
				t.Errorf("flags.txt lists %s --%s, which can name a file", name, flag)
			}
		}
	}
}
