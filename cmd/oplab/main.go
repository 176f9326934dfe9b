// Command oplab serves Operator Lab, a tutorial on Kubernetes CRDs and operators that needs no cluster.
package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"oplab/lessons"
	"oplab/web"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "oplab:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	root := serveCommand("oplab", "Learn Kubernetes CRDs and operators on a simulated cluster")
	root.AddCommand(serveCommand("serve", "Serve the course (the default)"), clusterCommand())
	root.SilenceErrors, root.SilenceUsage, root.CompletionOptions.DisableDefaultCmd = true, true, true
	return root
}

func serveCommand(name, summary string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	addr := cmd.Flags().String("addr", "127.0.0.1:8080", "the address to listen on; port 0 picks a free one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return serve(cmd, *addr) }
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
