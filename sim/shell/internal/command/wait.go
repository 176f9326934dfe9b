package command

import (
	"context"
	"errors"
	"time"
)

// Forever stands for no timeout. It is one week, as in kubectl itself.
const Forever = 168 * time.Hour

// ErrTimeout means that a wait reached its deadline. It has kubectl's wording.
var ErrTimeout = errors.New("timed out waiting for the condition")

// Deadline returns the time at which a timeout ends. A timeout of zero or less means [Forever].
func Deadline(clock Clock, timeout time.Duration) time.Time {
	if timeout <= 0 {
		timeout = Forever
	}
	return clock.Now().Add(timeout)
}

// Poll calls done after each activity in the cluster, until done returns true or an error.
// It returns [ErrTimeout] at the deadline.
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

// Sleep waits until d has passed on the clock.
func Sleep(ctx context.Context, clock Clock, d time.Duration) error {
	end := clock.Now().Add(d)
	return Poll(ctx, clock, end, func() (bool, error) { return !clock.Now().Before(end), nil })
}
