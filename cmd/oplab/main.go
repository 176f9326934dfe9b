// Command oplab serves Operator Lab, a tutorial on Kubernetes CRDs and operators that needs no cluster.
package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"oplab/lessons"
	"oplab/web"
)

func main() {
	klog.SetLogger(logr.Discard()) // Kubernetes' libraries log learners' mistakes, of which the learners are told.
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

// untilSignalled gives a command a context that ends on Ctrl-C or SIGTERM.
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
	root.AddCommand(serveCommand("serve", "Serve the course (the default)"), shCommand(), clusterCommand(), checkCommand())
	root.SilenceErrors, root.SilenceUsage, root.CompletionOptions.DisableDefaultCmd = true, true, true
	return root
}

func serveCommand(name, summary string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	addr := cmd.Flags().String("addr", "127.0.0.1:8080", "the address to listen on; port 0 picks a free one")
	cmd.RunE = untilSignalled(func(cmd *cobra.Command, _ []string) error { return serve(cmd, *addr) })
	return cmd
}

func serve(cmd *cobra.Command, addr string) error {
	course, err := lessons.Builtin()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", addr)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --addr HOST:PORT)", err)
	}
	site := web.New(course)
	defer site.Close()
	server := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	if _, err := fmt.Fprintf(cmd.OutOrStdout(), "Operator Lab is at %s\n", urlOf(listener.Addr().(*net.TCPAddr))); err != nil {
		return err
	}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-cmd.Context().Done():
		return server.Close()
	}
}

// urlOf returns an address that a browser on this machine can open.
func urlOf(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d/", addr.Port)
	}
	return fmt.Sprintf("http://%s/", addr)
}
