package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"oplab/internal/terminal/shellhook"
)

// A wait is first reported after firstReport of real time, and then every reportEvery.
const firstReport, reportEvery = 3 * time.Second, 10 * time.Second

// waitReporter says why a command such as sleep 30d is slow: the controllers do all their work for that time.
type waitReporter struct {
	out io.Writer

	mu sync.Mutex
	// due holds when each wait is next to be reported, by the time on the cluster's clock at which the wait ends.
	due map[time.Time]time.Time
}

// reportingSlowWaits returns hooks that report slow waits on out.
func reportingSlowWaits(out io.Writer) shellhook.Hooks {
	reporter := &waitReporter{out: out, due: map[time.Time]time.Time{}}
	return shellhook.Hooks{Waiting: reporter.waiting}
}

func (r *waitReporter) waiting(now, until time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	due, known := r.due[until]
	switch {
	case !now.Before(until):
		delete(r.due, until)
	case !known:
		r.due[until] = time.Now().Add(firstReport)
	case time.Now().After(due):
		r.due[until] = time.Now().Add(reportEvery)
		_, _ = fmt.Fprintf(r.out, "oplab: still waiting, because the controllers are busy and every step is simulated. "+
			"Up to %s of the cluster's time is left. Ctrl-C stops the command.\n", until.Sub(now).Round(time.Second))
	}
}
