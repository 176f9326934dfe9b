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

// allActions is the row that every kind of action also counts in.
const allActions = "ALL ACTIONS"

// tally is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	times  map[string][]time.Duration
	errors map[string]int
}

func newTally() *tally { return &tally{times: map[string][]time.Duration{}, errors: map[string]int{}} }

func (t *tally) time(took time.Duration, rows ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, row := range rows {
		t.times[row] = append(t.times[row], took)
	}
}

func (t *tally) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.errors[fmt.Sprintf("%.160s", err)]++
}

// restart forgets the times so far, but no error.
func (t *tally) restart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.times)
}

// report returns an error if any learner has met one.
func (t *tally) report(w io.Writer) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := []string{"\tCount\tMedian\tp90\tp99\tMost"}
	for _, row := range slices.Sorted(maps.Keys(t.times)) {
		times := slices.Sorted(slices.Values(t.times[row]))
		at := func(percent int) time.Duration {
			return times[(len(times)*percent+99)/100-1].Round(100 * time.Microsecond)
		}
		lines = append(lines, fmt.Sprintf("%s\t%d\t%v\t%v\t%v\t%v", row, len(times), at(50), at(90), at(99), at(100)))
	}
	failures := 0
	for _, text := range slices.Sorted(maps.Keys(t.errors)) {
		lines, failures = append(lines, fmt.Sprintf("%d × %s", t.errors[text], text)), failures+t.errors[text]
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	if err := table.Flush(); err != nil || failures == 0 {
		return err
	}
	return fmt.Errorf("%d errors", failures)
}
