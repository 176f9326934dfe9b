package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"oplab/lessons"
	"oplab/web"
)

type serveFlags struct{ addr, data, lessons string }

func serveCommand(name, summary string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	var flags serveFlags
	cmd.Flags().StringVar(&flags.addr, "addr", "127.0.0.1:8080", "the address to listen on; port 0 picks a free one")
	cmd.Flags().StringVar(&flags.data, "data", filepath.Join(xdg.DataHome, "oplab"), "the `folder` for learners' progress")
	cmd.Flags().StringVar(&flags.lessons, "lessons", "", "a `folder` of your own lessons, which are reloaded when you save them")
	cmd.RunE = untilSignalled(func(cmd *cobra.Command, _ []string) error { return serve(cmd, flags) })
	return cmd
}

func serve(cmd *cobra.Command, flags serveFlags) error {
	if flags.data == "" || strings.Contains(flags.data, "://") {
		return errors.New("--data takes a folder")
	}
	course, err := lessons.Builtin()
	if err != nil {
		return err
	}
	own := &lessonFolder{base: course, path: flags.lessons}
	if own.path != "" {
		if course, err = own.load(); err != nil {
			return fmt.Errorf("the lessons could not be loaded:\n%w", err)
		}
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", flags.addr)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --addr HOST:PORT)", err)
	}
	defer func() { _ = listener.Close() }()
	site, err := web.New(course, web.Options{Data: flags.data})
	if err != nil {
		return fmt.Errorf("%w (choose another folder with --data DIR)", err)
	}
	defer site.Close()
	server := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	if _, err := fmt.Fprintf(cmd.OutOrStdout(), "Operator Lab is at %s\n", urlOf(listener.Addr().(*net.TCPAddr))); err != nil {
		return err
	}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var look <-chan time.Time
	if own.path != "" {
		look = time.Tick(lookEvery)
	}
	for {
		select {
		case <-look:
			own.reload(site, cmd.ErrOrStderr())
		case err := <-failed:
			return err
		case <-cmd.Context().Done():
			return server.Close()
		}
	}
}

// urlOf returns an address that a browser on this machine can open.
func urlOf(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d/", addr.Port)
	}
	return fmt.Sprintf("http://%s/", addr)
}
