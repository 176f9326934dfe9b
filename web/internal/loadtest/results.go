package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
)

// allActions is the row of the report that has the times of every kind of action.
const allActions = "ALL ACTIONS"

// results collects the learners' times and errors. It is safe for concurrent use.
type results struct {
	mu sync.Mutex
	// times is keyed by the name of a row in the report.
	times map[string][]time.Duration
	// errors counts how often each error has occurred.
	errors map[string]int
}

func newResults() *results {
	return &results{times: map[string][]time.Duration{}, errors: map[string]int{}}
}

func (r *results) addTime(took time.Duration, rows ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, row := range rows {
		r.times[row] = append(r.times[row], took)
	}
}

func (r *results) addError(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.errors[fmt.Sprintf("%.160s", err)]++
}

// clearTimes discards the times so far, and keeps the errors.
func (r *results) clearTimes() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.times)
}

// report writes a table of the times, and then the errors. It returns an error if any learner got one.
func (r *results) report(w io.Writer) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines := []string{"\tCount\tMedian\tp90\tp99\tMost"}
	for _, row := range slices.Sorted(maps.Keys(r.times)) {
		times := slices.Sorted(slices.Values(r.times[row]))
		line := fmt.Sprintf("%s\t%d", row, len(times))
		for _, percent := range []int{50, 90, 99, 100} {
			line += fmt.Sprintf("\t%v", percentile(times, percent).Round(100*time.Microsecond))
		}
		lines = append(lines, line)
	}
	failures := 0
	for _, text := range slices.Sorted(maps.Keys(r.errors)) {
		lines = append(lines, fmt.Sprintf("%d × %s", r.errors[text], text))
		failures += r.errors[text]
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if failures > 0 {
		return fmt.Errorf("%d errors", failures)
	}
	return nil
}

// percentile uses the nearest-rank method. sorted must not be empty.
func percentile(sorted []time.Duration, percent int) time.Duration {
	rank := (len(sorted)*percent + 99) / 100
	return sorted[rank-1]
}
