// Package kubectl runs kubectl's own commands over a [command.Call].
//
// Upstream's code opens the host's files, waits on the wall clock and exits the process.
// flags.go lets a command run only with flags that are known not to, and the other files
// stand in where a learner needs one that does.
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

// exit is how a fatal error leaves a command, in place of os.Exit.
type exit struct {
	message string
	status  int
}

// adaptLibrary sets those of upstream's hooks that are the same for every command in the process.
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
			if status = cause.status; cause.message != "" && ctx.Err() == nil {
				k.complain("%s", strings.TrimSuffix(cause.message, "\n"))
			}
		default:
			status = c.Fail(1, "oplab: kubectl failed inside the lab: %v", cause)
		}
	}()

	root := k.root(c.Args)
	root.SetArgs(append([]string{}, c.Args...)) // Given nil, cobra would read the process's own.
	cmdutil.CheckErr(root.ExecuteContext(ctx))
	return 0
}

// sortFailures catches get --sort-by as it logs that it is about to exit.
type sortFailures struct{}

func (sortFailures) Filter(args []any) []any                            { return args }
func (sortFailures) FilterS(message string, keys []any) (string, []any) { return message, keys }

func (sortFailures) FilterF(format string, args []any) (string, []any) {
	if strings.Contains(format, "is an unsortable type") || strings.Contains(format, "values for %#v using") {
		panic(exit{fmt.Sprintf(format, args...), 1})
	}
	return format, args
}

// instead keeps a command's help and flags, and replaces what it does.
func instead(cmd *cobra.Command, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	cmd.Run, cmd.RunE = nil, run
	return cmd
}

// unflagged keeps a command's help alone, for a replacement that binds the same flags to its own options.
func unflagged(cmd *cobra.Command) *cobra.Command {
	cmd.ResetFlags()
	return cmd
}

// replace puts a command in place of its parent's own of that name.
func replace(parent *cobra.Command, name string, with func(*cobra.Command) *cobra.Command) {
	for _, child := range parent.Commands() {
		if child.Name() == name {
			parent.RemoveCommand(child)
			parent.AddCommand(with(child))
			return
		}
	}
}
