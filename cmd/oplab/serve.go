package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"oplab/lessons"
	"oplab/web"
)

func serveCommand(name, summary string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	flags := newServeFlags(cmd.Flags())
	cmd.RunE = untilSignalled(func(cmd *cobra.Command, _ []string) error { return serve(cmd, flags) })
	return fromEnvironment("OPLAB_", cmd)
}

func serve(cmd *cobra.Command, flags *serveFlags) (err error) {
	options, err := flags.options()
	if err != nil {
		return err
	}
	logger, err := flags.logger(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	slog.SetDefault(logger)
	options.ClusterThreads = tuneRuntime()
	limitHeap(options.MaxMemory)
	config, err := flags.tlsConfig()
	if err != nil {
		return err
	}
	course, err := lessons.Builtin()
	if err != nil {
		return err
	}
	own := &lessonFolder{base: course, path: flags.lessons}
	if own.path != "" {
		course, err = own.load()
		if err != nil {
			return fmt.Errorf("the lessons could not be loaded:\n%w", err)
		}
	}
	public, err := listen(cmd.Context(), "addr", flags.addr, config)
	if err != nil {
		return err
	}
	defer public.close()
	options.Addr = public.addr()
	greeting := fmt.Sprintf("Operator Lab is at %s\n", public.url())
	home := public.url()
	if options.URL != "" {
		home = strings.TrimSuffix(options.URL, "/") + "/"
		greeting += fmt.Sprintf("Others reach it at %s\n", home)
	}
	if options.TeacherKey == "" && options.Kiosk == nil && (!options.Addr.IP.IsLoopback() || options.URL != "") {
		options.TeacherKey = strings.ToLower(rand.Text()[:12])
		greeting += fmt.Sprintf("To teach a class, open %steach and give the key %s\n", home, options.TeacherKey)
	}
	site, err := web.New(course, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, site.Shutdown()) }()

	failed := make(chan error, 2)
	if flags.metricsAddr != "" {
		private, err := listen(cmd.Context(), "metrics-addr", flags.metricsAddr, nil)
		if err != nil {
			return err
		}
		defer private.close()
		greeting += fmt.Sprintf("Metrics are at %smetrics\n", private.url())
		routes := http.NewServeMux()
		routes.Handle("GET /metrics", site.Metrics())
		routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		// This leaves out the command line, which may hold a password.
		routes.HandleFunc("GET /debug/pprof/", pprof.Index)
		go func() { failed <- private.serve(routes) }()
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), greeting); err != nil {
		return err
	}
	go func() { failed <- public.serve(site) }()
	defer public.close() // Requests end before the site saves.
	return watchLessons(cmd, site, own, failed)
}

// watchLessons reloads a teacher's lessons until the server fails or is told to stop.
func watchLessons(cmd *cobra.Command, site *web.Server, own *lessonFolder, failed <-chan error) error {
	var poll <-chan time.Time
	if own.path != "" {
		poll = time.Tick(pollInterval)
	}
	for {
		select {
		case <-poll:
			own.reload(site, cmd.ErrOrStderr())
		case err := <-failed:
			return err
		case <-cmd.Context().Done():
			slog.Info("stopping, and saving every cluster")
			return nil
		}
	}
}
