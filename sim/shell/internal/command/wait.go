package command

import (
	"context"
	"errors"
	"time"
)

// Forever stands for no timeout. It is the week that kubectl itself uses.
const Forever = 168 * time.Hour

// ErrTimeout has kubectl's words for a wait that ran out.
var ErrTimeout = errors.New("timed out waiting for the condition")

// Deadline returns when a timeout ends. Zero or less means never.
func Deadline(clock Clock, timeout time.Duration) time.Time {
	if timeout <= 0 {
		timeout = Forever
	}
	return clock.Now().Add(timeout)
}

// Poll asks done after each thing that happens, and gives [ErrTimeout] at the deadline.
func Poll(ctx context.Context, clock Clock, deadline time.Time, done func() (bool, error)) error {
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if !clock.Now().Before(deadline) {
			return ErrTimeout
		}
		if err := clock.Wait(ctx, deadline); err != nil {
			return err
		}
	}
}

// Sleep lets d pass.
func Sleep(ctx context.Context, clock Clock, d time.Duration) error {
	end := clock.Now().Add(d)
	return Poll(ctx, clock, end, func() (bool, error) { return !clock.Now().Before(end), nil })
}
