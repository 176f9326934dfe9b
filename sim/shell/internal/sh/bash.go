package sh

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/command"
)

// bash runs a script from a file, from -c, or from the standard input.
func bash(ctx context.Context, s *shell, c *command.Call) int {
	args := c.Args
	var source byte // The flag 'c' or 's', if one was given.
	options := ""
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		flags := args[0][1:]
		args = args[1:]
		if flags == "-" || flags == "" {
			break
		}
		for _, flag := range []byte(flags) {
			switch {
			case flag == 'c' || flag == 's':
				source = flag
			case flag == 'o' && len(args) > 0 && args[0] == "pipefail":
				options += "set -o pipefail; "
				args = args[1:]
			case strings.IndexByte("aefnux", flag) >= 0:
				options += "set -" + string(flag) + "; "
			default:
				return printError(c.Stderr, 2, "-%s: the lab has only -c, -s, -aefnux and -o pipefail", flags)
			}
		}
	}

	switch {
	case source == 'c' && len(args) == 0:
		return printError(c.Stderr, 2, "-c: option requires an argument")
	case source == 'c':
		return s.subshell(ctx, c, options+args[0], args[min(2, len(args)):])
	case source == 's' || len(args) == 0:
		if in, _ := c.Stdin.(input); in.file == s.stdin.file && c.Columns > 0 {
			return printError(c.Stderr, 2, "the lab starts no second shell; give bash a script, or open another tab")
		}
		return runScript(ctx, s, c, options, "/dev/stdin", args)
	}
	return runScript(ctx, s, c, options, args[0], args[1:])
}

// runFile runs a command that is named by its path. Files have no modes, so any file may be run.
func runFile(ctx context.Context, s *shell, c *command.Call) int {
	return runScript(ctx, s, c, "", c.Name, c.Args)
}

func runScript(ctx context.Context, s *shell, c *command.Call, options, name string, args []string) int {
	text, err := readScript(c.Files, name)
	switch {
	case ctx.Err() != nil:
		return Interrupted
	case errors.Is(err, fs.ErrNotExist):
		return printError(c.Stderr, 127, "%s: %v", name, err)
	case err != nil:
		return printError(c.Stderr, 126, "%s: %v", name, err)
	}
	return s.subshell(ctx, c, options+text, args)
}

func readScript(files memfs.Files, name string) (string, error) {
	data, err := files.ReadFile(name)
	if err != nil {
		return "", err
	}
	return unicode.UTF8BOM.NewDecoder().String(string(data))
}
