package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"oplab/internal/cluster/observe"
)

func TestEveryPlanCanBeWrittenAndReadAgain(t *testing.T) {
	for _, plan := range append(Plans(map[observe.Fault]int{observe.Crash: 2}, 1), nil) {
		if parsed, err := ParsePlan(plan.String()); err != nil || !slices.Equal(parsed, plan) {
			t.Errorf("%s was read as %s, with the error %v", plan, parsed, err)
		}
	}
}

func TestInvalidPlansAreRefused(t *testing.T) {
	tooLong := strings.Repeat("crash:1,", maxParsedFaults+1)
	for _, text := range []string{"crash", "crash:0", "crash:x", "flood:1", "crash:1,stale", tooLong} {
		if plan, err := ParsePlan(text); err == nil {
			t.Errorf("%q was read as %s", text, plan)
		}
	}
}

func TestPlansStartWithSingleFaultsAndDependOnTheSeed(t *testing.T) {
	opportunities := map[observe.Fault]int{observe.Crash: 1, observe.Conflict: 100}
	plans := Plans(opportunities, 1)
	const want = "[crash:1 conflict:1 conflict:2 conflict:3 conflict:4 conflict:5 conflict:6]"
	if got := fmt.Sprint(plans[:len(plans)-randomPlans]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if fmt.Sprint(plans) != fmt.Sprint(Plans(opportunities, 1)) {
		t.Error("the same seed gave other plans")
	}
	if fmt.Sprint(plans) == fmt.Sprint(Plans(opportunities, 2)) {
		t.Error("another seed gave the same plans")
	}
}
