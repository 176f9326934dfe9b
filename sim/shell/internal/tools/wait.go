package tools

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/command"
)

// longestWait stands for "infinity", and keeps a duration from overflowing.
const longestWait = 100 * 365 * 24 * time.Hour

var durationUnits = map[string]time.Duration{
	"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

func parseInterval(text string) (time.Duration, error) {
	number := strings.TrimRight(text, "smhd")
	unit, known := durationUnits[text[len(number):]]
	if n, err := strconv.ParseFloat(number, 64); err == nil && known && n >= 0 {
		return time.Duration(min(n*float64(unit), float64(longestWait))), nil
	}
	return 0, usageErrorf("invalid time interval %s", quote(text))
}

func sleep(*pflag.FlagSet) action {
	return func(r *run) error {
		if err := r.expect(1, many); err != nil {
			return err
		}
		var total time.Duration
		for _, operand := range r.operands {
			d, err := parseInterval(operand)
			if err != nil {
				return err
			}
			total = min(total+d, longestWait)
		}
		return r.sleep(total)
	}
}

const timedOut = 124

func timeout(*pflag.FlagSet) action {
	return func(r *run) error {
		if err := r.expect(2, many); err != nil {
			return err
		}
		limit, err := parseInterval(r.shift())
		if err != nil {
			return err
		}
		if limit == 0 {
			limit = longestWait
		}
		ctx, cancel := r.Clock.WithDeadline(r.ctx, r.Clock.Now().Add(limit))
		defer cancel()
		r.status = r.Shell(ctx, `"$@"`, r.operands, r.Stdin, r.Stdout, r.Stderr)
		if errors.Is(context.Cause(ctx), command.ErrTimeout) {
			r.status = timedOut
		}
		return nil
	}
}
