package sh

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/helm"
	"oplab/sim/shell/internal/kubectl"
	"oplab/sim/shell/internal/link"
	"oplab/sim/shell/internal/tools"
)

// binDir is where the programs appear to be.
const binDir = "/usr/bin"

type program struct {
	run command.Func
	// summary is empty for a program that help does not list.
	summary     string
	usesCluster bool
	// complete returns the completions of a call's last argument, and whether a file name is valid there too.
	complete func(ctx context.Context, c *command.Call) (words []string, orFiles bool)
}

func (s *shell) programs() map[string]program {
	all := map[string]program{
		"kubectl": {
			run: kubectl.Run, complete: kubectl.Complete, usesCluster: true,
			summary: "Talk to the cluster; k is short for it",
		},
		"helm": {
			run: helm.Run, complete: helm.Complete, usesCluster: true,
			summary: "Install and upgrade charts",
		},
		"shake": {
			run: s.bind(shake), complete: flagsOf(tools.Tool{Flags: shakeFlags}), usesCluster: true,
			summary: "Test an operator that you have written",
		},
		"bash":     {run: s.bind(bash), summary: "Run a script: bash FILE, bash -c TEXT or bash -s"},
		"sh":       {run: s.bind(bash)},
		"nano":     {run: edit, summary: "Open a file in the editor"},
		"vim":      {run: edit, summary: "Open a file in the editor, with Vim's keys"},
		"vi":       {run: edit},
		"help":     {run: s.help, summary: "List the commands"},
		"history":  {run: s.history, summary: "List the lines that you have typed"},
		"alias":    {run: s.aliases.alias},
		"unalias":  {run: s.aliases.unalias},
		"type":     {run: s.describe},
		"command":  {run: s.describe},
		"which":    {run: s.describe},
		"complete": {run: alreadyCompleting},
		substitute: {run: s.substitute},
	}
	for name, tool := range tools.All {
		all[name] = program{run: tool.Run, summary: tool.Summary, complete: flagsOf(tool)}
	}
	return all
}

// bind turns a program that needs its shell into a command.
func (s *shell) bind(run func(context.Context, *shell, *command.Call) int) command.Func {
	return func(ctx context.Context, c *command.Call) int { return run(ctx, s, c) }
}

func edit(ctx context.Context, c *command.Call) int {
	if len(c.Args) != 1 || strings.HasPrefix(c.Args[0], "-") {
		return c.Fail(2, "%s: in this lab, give one file and no flags, such as %[1]s crd.yaml", c.Name)
	}
	if entry, _ := c.Files.Stat(c.Args[0]); entry.IsDir {
		return c.Fail(1, "%s: %s: %v", c.Name, c.Args[0], memfs.ErrIsDir)
	}
	file := console.Edit{Path: memfs.Abs(c.Dir, c.Args[0]), Vim: !strings.HasSuffix(c.Name, "nano")}
	if err := c.Edit(ctx, file); err != nil && ctx.Err() == nil {
		return c.Fail(1, "%s: %v", c.Name, err)
	}
	return 0
}

func (s *shell) substitute(_ context.Context, c *command.Call) int {
	data, err := io.ReadAll(c.Stdin)
	if err != nil {
		return 1
	}
	_, _ = io.WriteString(c.Stdout, s.addScratchFile("/dev/fd", data))
	return 0
}

func alreadyCompleting(_ context.Context, c *command.Call) int {
	return c.Fail(0, "complete: Tab already completes kubectl, helm and their aliases here")
}

func (s *shell) help(ctx context.Context, c *command.Call) int {
	programs := s.programs()
	if len(c.Args) > 0 {
		if programs[c.Args[0]].complete == nil {
			return printError(c.Stderr, 1, "help: no help topics match `%s'", c.Args[0])
		}
		c.Name, c.Args = c.Args[0], []string{"--help"}
		return programs[c.Name].run(ctx, c)
	}
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table,
		"This shell is like bash, on a simulated cluster, with files that are yours alone.\n\n")
	names := slices.Sorted(maps.Keys(programs))
	for _, forCluster := range []bool{true, false} {
		for _, name := range names {
			if p := programs[name]; p.summary != "" && p.usesCluster == forCluster {
				_, _ = fmt.Fprintf(table, "  %s\t%s\n", name, p.summary)
			}
		}
	}
	_, _ = io.WriteString(table, "\nBuilt in: cd, pwd, echo, printf, test, read, export, alias, source and the like.\n"+
		"Start with kubectl or helm. For a command's flags, run help COMMAND.\n")
	_ = table.Flush()
	return 0
}

func (s *shell) history(ctx context.Context, c *command.Call) int {
	reply := s.host(ctx, link.Request{Op: link.History})
	lines := strings.FieldsFunc(string(reply.Data), func(r rune) bool { return r == 0 })
	count := len(lines)
	if len(c.Args) > 0 {
		var err error
		if count, err = strconv.Atoi(c.Args[0]); err != nil || count < 0 || len(c.Args) > 1 {
			return printError(c.Stderr, 2, "history: in this lab it takes only a number of lines")
		}
	}
	for i := max(0, len(lines)-count); i < len(lines); i++ {
		_, _ = fmt.Fprintf(c.Stdout, "%5d  %s\n", i+1, lines[i])
	}
	return 0
}

// describe implements type, command -v and which. The interpreter's own versions would search the host.
func (s *shell) describe(ctx context.Context, c *command.Call) (status int) {
	names := c.Args
	brief := c.Name != "type"
	if c.Name == "command" && len(names) > 0 {
		names = names[1:]
	}
	for _, name := range names {
		_, isProgram := s.programs()[name]
		alias, isAlias := s.aliases.all()[name]
		long, short := "", name
		switch inShell := c.Name != "which"; {
		case strings.HasPrefix(name, "-"):
			return printError(c.Stderr, 2, "%s: %s is not available in this lab; give only names", c.Name, name)
		case inShell && isAlias:
			long = "aliased to `" + alias + "'"
			short = "alias " + name + "='" + alias + "'"
		case inShell && syntax.IsKeyword(name):
			long = "a shell keyword"
		case inShell && isFunction(ctx, name):
			long = "a function"
		case inShell && interp.IsBuiltin(name):
			long = "a shell builtin"
		case isProgram:
			long = binDir + "/" + name
			short = long
		}
		switch {
		case long == "" && brief:
			status = 1
		case long == "":
			status = printError(c.Stderr, 1, "type: %s: not found", name)
		case brief:
			_, _ = fmt.Fprintln(c.Stdout, short)
		default:
			_, _ = fmt.Fprintln(c.Stdout, name, "is", long)
		}
	}
	return status
}

// isFunction asks the interpreter that is running the call, which may be a subshell with functions of its own.
func isFunction(ctx context.Context, name string) bool {
	return syntax.ValidName(strings.ReplaceAll(name, "-", "_")) &&
		interp.HandlerCtx(ctx).Builtin(ctx, []string{"eval", "declare -f " + name + " >/dev/null 2>&1"}) == nil
}
