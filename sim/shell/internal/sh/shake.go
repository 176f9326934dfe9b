package sh

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/link"
)

const shakeUsage = `Usage: shake [OPERATOR] [--seed N | --replay MISHAPS]
Tests a scripted operator on copies of your cluster. Each run creates an object like one of yours, and deletes it,
with a mix of crashes, stale reads, conflicts and duplicate events. It must end as it does with none.
This command is the lab's own.

`

// shakeFlags lists the flags that Tab completion offers.
var shakeFlags = []string{"--help", "--replay", "--seed"}

func shake(ctx context.Context, s *shell, c *command.Call) int {
	flags := pflag.NewFlagSet("shake", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	seed := flags.Int64("seed", 0, "draw other mixes")
	replay := flags.String("replay", "", "set up one run on your own cluster, such as crash:1,stale:2")
	help := flags.BoolP("help", "h", false, "print this help")
	switch err := flags.Parse(c.Args); {
	case err != nil:
		return c.Fail(2, "shake: %v", err)
	case *help:
		_, _ = io.WriteString(c.Stdout, shakeUsage+flags.FlagUsages())
		return 0
	case flags.NArg() > 1:
		return c.Fail(2, "shake: name one operator")
	}
	reply := s.host(ctx, link.Request{Op: link.Shake, Name: flags.Arg(0), To: *replay, Seen: *seed})
	switch err := reply.Err(); {
	case ctx.Err() != nil:
		return Interrupted
	case err != nil:
		return c.Fail(2, "shake: %v", err)
	case *replay != "":
		_, _ = fmt.Fprintln(c.Stdout, "That run is set up for this object, and no other:")
		return c.Shell(ctx, "kubectl create -f -", nil, bytes.NewReader(reply.Data), c.Stdout, c.Stderr)
	}
	_, _ = c.Stdout.Write(reply.Data)
	return reply.Status
}
