// Package periodic repeats a server's background work.
package periodic

import (
	"context"
	"time"
)

// Every calls do after each period, and returns when ctx ends.
func Every(ctx context.Context, period time.Duration, do func()) {
	for ticks := time.Tick(period); ; do() {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
