package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// server is the process under load.
type server struct {
	cmd *exec.Cmd
	// dir is a temporary folder for the server's data.
	dir string
	// site and metrics are the URLs that the server has printed.
	site, metrics string
}

// startServer starts a server, and returns when it has built every step's starting cluster. If binary is empty, it
// builds the server first.
func startServer(ctx context.Context, binary string, flags ...string) (*server, error) {
	dir, err := os.MkdirTemp("", "oplab-loadtest")
	if err != nil {
		return nil, err
	}
	if binary == "" {
		binary = filepath.Join(dir, "oplab")
		build := exec.CommandContext(ctx, "go", "build", "-o", binary, "oplab/cmd/oplab")
		if output, err := build.CombinedOutput(); err != nil {
			return nil, errors.Join(fmt.Errorf("%w\n%s", err, output), os.RemoveAll(dir))
		}
	}
	flags = append(flags,
		"--addr=127.0.0.1:0",
		"--metrics-addr=127.0.0.1:0",
		"--trusted-proxies=127.0.0.1", // Each learner gives its own address in a header, as a proxy would.
		"--data="+dir,
	)
	s := &server{cmd: exec.CommandContext(ctx, binary, flags...), dir: dir}
	s.cmd.Cancel = func() error { return s.cmd.Process.Signal(os.Interrupt) }
	output, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.cmd.Stderr = s.cmd.Stdout
	began := time.Now()
	if err := s.cmd.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if !s.awaitReady(ctx, output, began) {
		s.stop()
		return nil, errors.New("the server did not start")
	}
	go func() { _, _ = io.Copy(os.Stdout, output) }()
	return s, nil
}

// awaitReady reads the server's output, and takes the server's URLs from it. It returns false if the output ends before
// the server is ready.
func (s *server) awaitReady(ctx context.Context, output io.Reader, began time.Time) bool {
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		line := lines.Text()
		if site, found := strings.CutPrefix(line, "Operator Lab is at "); found {
			s.site = strings.TrimSuffix(site, "/")
			_, err := fetch(ctx, http.DefaultClient, s.site, nil)
			took := time.Since(began).Round(time.Millisecond)
			fmt.Printf("From the start to the first page: %v (error: %v)\n", took, err)
			continue
		}
		if metrics, found := strings.CutPrefix(line, "Metrics are at "); found {
			s.metrics = metrics
			fmt.Printf("To profile it: go tool pprof %sdebug/pprof/profile\n", strings.TrimSuffix(metrics, "metrics"))
			continue
		}
		fmt.Println(line)
		if strings.Contains(line, "every step is ready") {
			return true
		}
	}
	return false
}

// stop interrupts the server, waits for it to exit, and removes its data.
func (s *server) stop() {
	began := time.Now()
	_ = s.cmd.Cancel() // The process may have exited already.
	err := errors.Join(s.cmd.Wait(), os.RemoveAll(s.dir))
	fmt.Printf("The server stopped in %v (error: %v)\n", time.Since(began).Round(time.Millisecond), err)
}
