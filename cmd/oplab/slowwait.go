package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"oplab/internal/terminal/shellhook"
)

const (
	// firstReport is how much real time a wait takes before it is reported.
	firstReport = 3 * time.Second
	// reportEvery is the real time between later reports.
	reportEvery = 10 * time.Second
)

// waitReporter tells the user why a command such as sleep 30d is slow: the controllers do all the work of that
// simulated time.
type waitReporter struct {
	out io.Writer

	mu sync.Mutex
	// due holds the real time of each wait's next report. The key is the cluster time at which the wait ends.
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
		left := until.Sub(now).Round(time.Second)
		_, _ = fmt.Fprintf(r.out, "oplab: still waiting, because the controllers are busy "+
			"and every step is simulated. Up to %s of the cluster's time is left. Ctrl-C stops the command.\n", left)
	}
}
