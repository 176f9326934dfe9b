package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"oplab/lessons"
	"oplab/web"
)

// teacherKeyVariable keeps the key out of the list of processes.
const teacherKeyVariable = "OPLAB_TEACHER_KEY"

type serveFlags struct {
	addr, lessons string
	site          web.Options
	isKiosk       bool
	kiosk         web.Kiosk
}

func serveCommand(name, summary string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	var flags serveFlags
	cmd.Flags().StringVar(&flags.addr, "addr", "127.0.0.1:8080", "the address to listen on; port 0 picks a free one")
	cmd.Flags().StringVar(&flags.site.Data, "data", filepath.Join(xdg.DataHome, "oplab"), "the `folder` for learners' progress")
	cmd.Flags().StringVar(&flags.lessons, "lessons", "", "a `folder` of your own lessons, which are reloaded when you save them")
	cmd.Flags().StringVar(&flags.site.URL, "url", "", "the `address` at which others reach the server, for QR codes and snippets (default: worked out)")
	cmd.Flags().StringVar(&flags.site.TeacherKey, "teacher-key", "", "the `key` that creating a class takes; or set "+teacherKeyVariable+" (default: one is made, unless on loopback)")
	cmd.Flags().StringSliceVar(&flags.site.EmbedOrigins, "embed-origins", nil, "the `sites` that may frame a widget, such as https://docs.example (default: any)")
	cmd.Flags().BoolVar(&flags.isKiosk, "kiosk", false, "serve a shared touch screen")
	cmd.Flags().StringSliceVar(&flags.kiosk.Lessons, "kiosk-lessons", nil, "the `ids` of the kiosk's lessons (default: those that need no typing)")
	cmd.Flags().DurationVar(&flags.kiosk.Idle, "kiosk-idle", web.KioskIdle, "how long the kiosk waits for a touch before it warns")
	cmd.RunE = untilSignalled(func(cmd *cobra.Command, _ []string) error { return serve(cmd, flags) })
	return cmd
}

func (f serveFlags) options(cmd *cobra.Command) (web.Options, error) {
	options := f.site
	options.TeacherKey = strings.TrimSpace(cmp.Or(options.TeacherKey, os.Getenv(teacherKeyVariable)))
	// People put spaces after commas.
	options.EmbedOrigins, f.kiosk.Lessons = strings.Fields(strings.Join(options.EmbedOrigins, " ")), strings.Fields(strings.Join(f.kiosk.Lessons, " "))
	switch given := cmd.Flags().Changed; {
	case options.Data == "" || strings.Contains(options.Data, "://"):
		return options, errors.New("--data takes a folder")
	case given("embed-origins") && len(options.EmbedOrigins) == 0:
		return options, errors.New("--embed-origins takes at least one site; leave it out to allow any")
	case f.kiosk.Idle <= 0:
		return options, errors.New("--kiosk-idle takes a time such as 90s")
	case f.isKiosk:
		options.Kiosk = &f.kiosk
	case given("kiosk-lessons") || given("kiosk-idle"):
		return options, errors.New("--kiosk-lessons and --kiosk-idle need --kiosk")
	}
	return options, nil
}

func serve(cmd *cobra.Command, flags serveFlags) error {
	options, err := flags.options(cmd)
	if err != nil {
		return err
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
	options.Addr = listener.Addr().(*net.TCPAddr)
	greeting := fmt.Sprintf("Operator Lab is at %s\n", urlOf(options.Addr))
	if options.TeacherKey == "" && (!options.Addr.IP.IsLoopback() || options.URL != "") {
		options.TeacherKey = strings.ToLower(rand.Text()[:12])
		greeting += fmt.Sprintf("To teach a class, open %steach and give the key %s\n", urlOf(options.Addr), options.TeacherKey)
	}
	site, err := web.New(course, options)
	if err != nil {
		return err
	}
	defer site.Close()
	server := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), greeting); err != nil {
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
