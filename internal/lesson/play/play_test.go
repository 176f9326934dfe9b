package play

import (
	"strconv"
	"testing"
)

func TestTheRootCauseIsTheEndOfTheFirstError(t *testing.T) {
	for stderr, want := range map[string]string{
		"error: apply: connection refused\nmore: text\n":     "connection refused",
		"The Cache is invalid: \n* spec.size: Required\n* b": "Required",
		"plain": "plain",
	} {
		if got := RootCause(stderr); got != want {
			t.Errorf("%q gives %q, want %q", stderr, got, want)
		}
	}
}

func TestAListenerHearsOnlyTheLatestNewLines(t *testing.T) {
	var a Announcement
	for n := range 6 {
		a = a.With(strconv.Itoa(n + 1))
	}
	for heard, want := range map[int]string{6: "", 4: "5 6", 0: "3 4 5 6"} {
		if got := a.Since(heard); got != want {
			t.Errorf("after %d lines, got %q, want %q", heard, got, want)
		}
	}
}

func TestEachTaskCountsTheSameInTheScore(t *testing.T) {
	exam := ExamState{Results: []TaskResult{
		{Marks: []Mark{{Earned: true}}},
		{Marks: []Mark{{Earned: true}, {}, {}}},
	}}
	if got := exam.Score(); got != 67 {
		t.Errorf("got %d, want 67", got)
	}
}
