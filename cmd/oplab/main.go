// Command oplab serves Operator Lab, a tutorial on Kubernetes CRDs and operators that needs no cluster.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"oplab/internal/limits/heapfloor"
)

func main() {
	// Kubernetes' libraries log learners' mistakes, which the learners already see in their terminals.
	klog.SetLogger(logr.Discard())
	heapfloor.Reserve()
	err := newCommand().Execute()
	if status, exited := errors.AsType[exitStatus](err); exited {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "oplab:", err)
		os.Exit(1)
	}
}

// exitStatus ends the program with a status, and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// untilSignalled gives a command a context that is canceled on Ctrl-C or SIGTERM.
func untilSignalled(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		cmd.SetContext(ctx)
		return run(cmd, args)
	}
}

func newCommand() *cobra.Command {
	root := serveCommand("oplab", "Learn Kubernetes CRDs and operators on a simulated cluster")
	serve := serveCommand("serve", "Serve the course (the default)")
	root.AddCommand(serve)
	for _, other := range []*cobra.Command{shCommand(), clusterCommand(), checkCommand()} {
		root.AddCommand(fromEnvironment("OPLAB_"+strings.ToUpper(other.Name())+"_", other))
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = fmt.Sprintf("%s, built with %s", cmp.Or(build.Main.Version, "(devel)"), build.GoVersion)
		serve.Version = root.Version
		root.SetVersionTemplate("oplab version {{.Version}}\n")
	}
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.CompletionOptions.DisableDefaultCmd = true
	return root
}
