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
	"regexp"
	"strconv"
	"strings"
	"time"
)

// server is the process under load. It saves to a folder of its own.
type server struct {
	cmd                *exec.Cmd
	dir, site, metrics string
}

// startServer returns once every step's starting cluster has been built.
func startServer(ctx context.Context, binary string, flags ...string) (_ *server, err error) {
	s := &server{}
	if s.dir, err = os.MkdirTemp("", "oplab-crowd"); err != nil {
		return nil, err
	}
	if binary == "" {
		binary = filepath.Join(s.dir, "oplab")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "oplab/cmd/oplab").CombinedOutput(); err != nil {
			return nil, errors.Join(fmt.Errorf("%w\n%s", err, output), os.RemoveAll(s.dir))
		}
	}
	// Each learner claims an address of their own, as a proxy would for them.
	s.cmd = exec.CommandContext(ctx, binary, append(flags, "--addr=127.0.0.1:0", "--metrics-addr=127.0.0.1:0", "--trusted-proxies=127.0.0.1", "--data="+s.dir)...)
	s.cmd.Cancel = func() error { return s.cmd.Process.Signal(os.Interrupt) }
	output, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.cmd.Stderr = s.cmd.Stdout
	began := time.Now()
	if err := s.cmd.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if site, is := strings.CutPrefix(lines.Text(), "Operator Lab is at "); is {
			s.site = strings.TrimSuffix(site, "/")
			_, err := fetch(ctx, http.DefaultClient, s.site, nil)
			fmt.Printf("From the start to the first page: %v (error: %v)\n", time.Since(began).Round(time.Millisecond), err)
		} else if metrics, is := strings.CutPrefix(lines.Text(), "Metrics are at "); is {
			s.metrics = metrics
			fmt.Printf("To profile it: go tool pprof %sdebug/pprof/profile\n", strings.TrimSuffix(metrics, "metrics"))
		} else if fmt.Println(lines.Text()); strings.Contains(lines.Text(), "every step is ready") {
			go func() { _, _ = io.Copy(os.Stdout, output) }()
			return s, nil
		}
	}
	s.stop()
	return nil, errors.New("the server did not start")
}

func (s *server) stop() {
	began := time.Now()
	_ = s.cmd.Cancel() // It may have ended already.
	err := errors.Join(s.cmd.Wait(), os.RemoveAll(s.dir))
	fmt.Printf("The server stopped in %v (error: %v)\n", time.Since(began).Round(time.Millisecond), err)
}

func fetch(ctx context.Context, client *http.Client, url string, header http.Header) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	if header != nil {
		request.Header = header.Clone()
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("a page answered %s", response.Status)
	}
	return string(body), err
}

// usage is what the server and its workers have taken so far.
type usage struct {
	at                                   time.Time
	cpu, driverCPU, memory               float64
	turns, late, waited                  float64
	heap, goroutines, learners, database float64
}

func (s *server) usage(ctx context.Context) (u usage) {
	metrics, _ := fetch(ctx, http.DefaultClient, s.metrics, nil) // What cannot be read shows as zero.
	gauge := func(name string) float64 { return numberAfter("\n"+name, metrics) }
	u = usage{
		at: time.Now(), driverCPU: cpuSeconds(strconv.Itoa(os.Getpid()), false), heap: gauge("go_memstats_next_gc_bytes"),
		turns: gauge("oplab_turns_total"), late: gauge("oplab_turns_late_total"), waited: gauge("oplab_turns_waited_seconds_total"),
		goroutines: gauge("go_goroutines"), learners: gauge("oplab_learners"), database: gauge("oplab_data_bytes"),
	}
	pids := []string{strconv.Itoa(s.cmd.Process.Pid)}
	threads, _ := filepath.Glob("/proc/" + pids[0] + "/task/*/children")
	for _, thread := range threads {
		pids = append(pids, strings.Fields(textOf(thread))...)
	}
	for _, pid := range pids {
		u.cpu += cpuSeconds(pid, true)
		u.memory += 1024 * numberAfter("\nPss:", textOf("/proc/"+pid+"/smaps_rollup")) // Pages that processes share count once.
	}
	return u
}

// since describes the time from an earlier reading.
func (u usage) since(earlier usage) string {
	seconds, turns := u.at.Sub(earlier.at).Seconds(), max(1, u.turns-earlier.turns)
	return fmt.Sprintf("%.0f learners, %.3f cores (and %.2f for the driver), %.0f MB with workers, a heap goal of %.0f MB, %.0f goroutines, %.0f MB saved, %.0f%% of %.0f ticks late, %.0f ms on average",
		u.learners, (u.cpu-earlier.cpu)/seconds, (u.driverCPU-earlier.driverCPU)/seconds, u.memory/1e6, u.heap/1e6, u.goroutines, u.database/1e6,
		100*(u.late-earlier.late)/turns, turns, 1000*(u.waited-earlier.waited)/turns)
}

// cpuSeconds reads proc_pid_stat(5). The children that it can count are those that have ended.
func cpuSeconds(pid string, withChildren bool) (seconds float64) {
	_, after, _ := strings.Cut(textOf("/proc/"+pid+"/stat"), ") ")
	for i, field := range strings.Fields(after) {
		if ticks, _ := strconv.ParseFloat(field, 64); i == 11 || i == 12 || withChildren && (i == 13 || i == 14) {
			seconds += ticks / 100
		}
	}
	return seconds
}

// textOf is empty for a process that has ended, and on any system but Linux.
func textOf(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func numberAfter(label, text string) (number float64) {
	if match := regexp.MustCompile(label + ` +(\S+)`).FindStringSubmatch(text); match != nil {
		number, _ = strconv.ParseFloat(match[1], 64)
	}
	return number
}
