package shell

import (
	"context"
	"io"
	"strings"
	"time"
)

func sleep(ctx context.Context, c call) error {
	if len(c.args) != 1 {
		return c.fail(1, "sleep: give one length of time, such as 5 or 2m")
	}
	text := c.args[0]
	if !strings.ContainsAny(text, "smh") {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return c.fail(1, "sleep: invalid time interval '%s'", c.args[0])
	}
	return c.clock.sleep(ctx, d)
}

func cat(_ context.Context, c call) error {
	names := c.args
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		data, err := c.read(name)
		if err != nil {
			return c.fail(1, "cat: %s: No such file or directory", name)
		}
		if _, err := c.Stdout.Write(data); err != nil {
			return c.fail(1, "cat: write error: %v", err)
		}
	}
	return nil
}

// read returns a file, or the standard input for "-".
func (c call) read(name string) ([]byte, error) {
	switch {
	case name != "-":
		return c.files.read(c.Dir, name)
	case c.Stdin == nil:
		return nil, nil
	}
	return io.ReadAll(c.Stdin)
}
