package link

import (
	"context"
	"errors"
	"testing"
	"time"

	"oplab/sim/shell/internal/command"
)

func TestSleepEndsAtTheEarliestDeadline(t *testing.T) {
	start := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	now := start
	// This host moves its clock straight to the end of each wait.
	clock := Host(func(_ context.Context, r Request) Reply {
		if r.Op == Wait {
			now = r.Until
		}
		return Reply{Now: now}
	}).Clock()
	outer, cancelOuter := clock.WithDeadline(t.Context(), start.Add(time.Minute))
	defer cancelOuter()
	inner, cancelInner := clock.WithDeadline(outer, start.Add(time.Hour))
	defer cancelInner()

	if err := command.Sleep(inner, clock, time.Second); err != nil {
		t.Errorf("a sleep that ends before both deadlines gave %v", err)
	}
	if err := command.Sleep(inner, clock, 2*time.Hour); !errors.Is(err, command.ErrTimeout) {
		t.Errorf("a sleep that passes both deadlines gave %v", err)
	}
	if got := now.Sub(start); got != time.Minute {
		t.Errorf("the clock moved by %v, want a minute", got)
	}
}
