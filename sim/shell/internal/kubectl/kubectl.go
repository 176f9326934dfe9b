// Package kubectl runs kubectl's own commands over a [command.Call].
//
// Upstream's code opens the host's files, waits on the wall clock and exits the process.
// flags.go lets a command run only with flags that are known to do none of those things. The other
// files replace the commands and flags that a learner needs and that would do one of them.
//
// The table of subcommands is in commands.go, and flags.txt lists the flags that each may use.
package kubectl

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"
	"k8s.io/kubectl/pkg/polymorphichelpers"

	"oplab/sim/shell/internal/command"
)

// exit is the panic value that ends a command, in place of os.Exit. Run recovers it.
type exit struct {
	message string
	status  int
}

// adaptLibrary sets upstream's global hooks, which are the same for every command in the process.
var adaptLibrary = sync.OnceFunc(func() {
	cmdutil.BehaviorOnFatal(func(message string, status int) { panic(exit{message, status}) })
	klog.SetLogFilter(sortFailures{})
	polymorphichelpers.ObjectRestarterFn = markRestart(polymorphichelpers.ObjectRestarterFn)
	serveManifests()
})

// Run is the kubectl command.
func Run(ctx context.Context, c *command.Call) (status int) {
	adaptLibrary()
	k := newClient(ctx, c)
	defer k.close()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case exit:
			status = cause.status
			if cause.message != "" && ctx.Err() == nil {
				k.printError("%s", strings.TrimSuffix(cause.message, "\n"))
			}
		default:
			status = c.Fail(1, "oplab: kubectl failed inside the lab: %v", cause)
		}
	}()

	root := k.root(c.Args)
	root.SetArgs(append([]string{}, c.Args...)) // Given nil, cobra would read os.Args.
	cmdutil.CheckErr(root.ExecuteContext(ctx))
	return 0
}

// sortFailures is a log filter that ends the command when get --sort-by logs a fatal error, before klog can exit.
type sortFailures struct{}

func (sortFailures) Filter(args []any) []any                            { return args }
func (sortFailures) FilterS(message string, keys []any) (string, []any) { return message, keys }

func (sortFailures) FilterF(format string, args []any) (string, []any) {
	if strings.Contains(format, "is an unsortable type") || strings.Contains(format, "values for %#v using") {
		panic(exit{fmt.Sprintf(format, args...), 1})
	}
	return format, args
}

// withRun keeps a command's help and flags, and replaces what it does.
func withRun(cmd *cobra.Command, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	cmd.Run = nil
	cmd.RunE = run
	return cmd
}

// withoutFlags keeps only a command's help, for a replacement that binds the same flags to its own options.
func withoutFlags(cmd *cobra.Command) *cobra.Command {
	cmd.ResetFlags()
	return cmd
}

// replace replaces the subcommand of parent that has the given name with the result of with.
func replace(parent *cobra.Command, name string, with func(*cobra.Command) *cobra.Command) {
	for _, child := range parent.Commands() {
		if child.Name() == name {
			parent.RemoveCommand(child)
			parent.AddCommand(with(child))
			return
		}
	}
}
