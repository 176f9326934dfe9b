package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// usage is a reading of the resources that the server and its workers have used.
type usage struct {
	at time.Time
	// cpu and driverCPU are in seconds. driverCPU is for this program.
	cpu, driverCPU float64
	// memory, heapGoal and database are in bytes.
	memory, heapGoal, database float64
	// ticks counts the clusters' ticks and saves, and lateTicks counts those that had to wait long for a core.
	ticks, lateTicks float64
	// waited is the total time that the ticks have waited, in seconds.
	waited               float64
	goroutines, learners float64
}

// readUsage reads the server's metrics and the /proc file system. A value that cannot be read is zero.
func readUsage(ctx context.Context, s *server) usage {
	metrics, _ := fetch(ctx, http.DefaultClient, s.metrics, nil)
	metric := func(name string) float64 { return numberAfter("\n"+name, metrics) }
	u := usage{
		at:         time.Now(),
		driverCPU:  cpuSeconds(strconv.Itoa(os.Getpid()), false),
		heapGoal:   metric("go_memstats_next_gc_bytes"),
		database:   metric("oplab_data_bytes"),
		ticks:      metric("oplab_turns_total"),
		lateTicks:  metric("oplab_turns_late_total"),
		waited:     metric("oplab_turns_waited_seconds_total"),
		goroutines: metric("go_goroutines"),
		learners:   metric("oplab_learners"),
	}
	pids := []string{strconv.Itoa(s.cmd.Process.Pid)}
	childLists, _ := filepath.Glob("/proc/" + pids[0] + "/task/*/children")
	for _, list := range childLists {
		pids = append(pids, strings.Fields(readProcFile(list))...)
	}
	for _, pid := range pids {
		u.cpu += cpuSeconds(pid, true)
		// In a sum of Pss, memory that several processes share counts only once.
		u.memory += 1024 * numberAfter("\nPss:", readProcFile("/proc/"+pid+"/smaps_rollup"))
	}
	return u
}

// since describes the period between an earlier reading and this one.
func (u usage) since(earlier usage) string {
	seconds := u.at.Sub(earlier.at).Seconds()
	cores := (u.cpu - earlier.cpu) / seconds
	driverCores := (u.driverCPU - earlier.driverCPU) / seconds
	ticks := max(1, u.ticks-earlier.ticks)
	return strings.Join([]string{
		fmt.Sprintf("%.0f learners", u.learners),
		fmt.Sprintf("%.3f cores (and %.2f for the driver)", cores, driverCores),
		fmt.Sprintf("%.0f MB with workers", u.memory/1e6),
		fmt.Sprintf("a heap goal of %.0f MB", u.heapGoal/1e6),
		fmt.Sprintf("%.0f goroutines", u.goroutines),
		fmt.Sprintf("%.0f MB saved", u.database/1e6),
		fmt.Sprintf("%.0f%% of %.0f ticks late", 100*(u.lateTicks-earlier.lateTicks)/ticks, ticks),
		fmt.Sprintf("%.0f ms on average", 1000*(u.waited-earlier.waited)/ticks),
	}, ", ")
}

// cpuSeconds returns the CPU time of a process, from the file that proc_pid_stat(5) describes. withChildren adds the
// time of the process's children, but only of those that have ended.
func cpuSeconds(pid string, withChildren bool) (seconds float64) {
	// These are the indexes of the fields, counted from the field after the program's name.
	const utime, stime, cutime, cstime = 11, 12, 13, 14
	const clockTicksPerSecond = 100
	_, afterName, _ := strings.Cut(readProcFile("/proc/"+pid+"/stat"), ") ")
	for i, field := range strings.Fields(afterName) {
		if i == utime || i == stime || withChildren && (i == cutime || i == cstime) {
			clockTicks, _ := strconv.ParseFloat(field, 64)
			seconds += clockTicks / clockTicksPerSecond
		}
	}
	return seconds
}

// readProcFile returns "" for a process that has ended, and on any system other than Linux.
func readProcFile(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// numberAfter returns the number that follows a label in text, or zero if there is none.
func numberAfter(label, text string) (number float64) {
	if match := regexp.MustCompile(label + ` +(\S+)`).FindStringSubmatch(text); match != nil {
		number, _ = strconv.ParseFloat(match[1], 64)
	}
	return number
}
