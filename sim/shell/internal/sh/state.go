package sh

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/link"
)

// maxState bounds a shell's variables, functions and aliases, in bytes.
const maxState = 1 << 20

// variables is the environment that a shell starts with.
type variables map[string]expand.Variable

func exported(pairs map[string]string) variables {
	vars := variables{}
	for name, value := range pairs {
		vars[name] = expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
	}
	return vars
}

func (v variables) Get(name string) expand.Variable { return v[name] }

func (v variables) Each(yield func(string, expand.Variable) bool) { maps.All(v)(yield) }

// initialState returns the state of a new terminal.
func initialState(status int) link.State {
	return link.State{
		Dir: memfs.Home, Status: status, Aliases: map[string]string{"k": "kubectl"},
		Vars: exported(map[string]string{"HOME": memfs.Home, "USER": "lab", "SHELL": "/bin/bash", "PATH": binDir}),
	}
}

// identity holds the variables that the interpreter would otherwise take from the host.
var identity = map[string]string{"UID": "1000", "EUID": "1000", "GID": "1000", "HOME": memfs.Home}

func (l *line) newShell(
	ctx context.Context,
	state link.State,
	args []string,
	stdin *os.File,
	stdout, stderr io.Writer,
) *shell {
	if state.Dir == "" {
		state = initialState(state.Status)
	}
	vars := variables{}
	for name, value := range identity {
		vars[name] = expand.Variable{Set: true, Kind: expand.String, Str: value}
	}
	maps.Copy(vars, state.Vars)

	s := &shell{
		line:    l,
		aliases: newAliases(state.Aliases),
		errors:  stderr,
		streams: interp.StdIO(stdin, stdout, stderr),
	}
	s.runner = guardedRunner(s, vars, state.Dir, args)
	if state.Prelude != "" || state.Status != 0 {
		capture(ctx, s, fmt.Sprintf("%s\n(builtin exit %d) && :", state.Prelude, state.Status))
	}
	return s
}

// capture runs shell text that this package wrote, and returns its output. The learner sees none of it.
func capture(ctx context.Context, s *shell, text string) string {
	var out strings.Builder
	_ = interp.StdIO(nil, &out, nil)(s.runner)
	defer func() { _ = s.streams(s.runner) }()
	if program, err := parse(text); err == nil {
		for _, statement := range program.Stmts {
			_ = s.runner.Run(ctx, statement)
		}
	}
	return out.String()
}

// nextState returns the state that the next line starts from.
func nextState(s *shell, status int) (*link.State, error) {
	state := &link.State{
		Dir:     filepath.ToSlash(s.runner.Dir),
		Status:  status,
		Aliases: s.aliases.all(),
		Vars:    variables{},
	}
	size := 0
	for name, variable := range s.runner.Vars {
		if variable.Declared() {
			state.Vars[name] = variable
			size += len(name) + sizeOf(variable)
		}
	}
	for name, value := range state.Aliases {
		size += len(name) + len(value)
	}
	var prelude strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.runner.Funcs)) {
		function := &syntax.FuncDecl{Name: &syntax.Lit{Value: name}, Parens: true, Body: s.runner.Funcs[name]}
		prelude.WriteString(printed(function) + "\n")
	}
	for option := range strings.Lines(capture(context.Background(), s, "builtin set +o")) {
		if strings.HasPrefix(option, "set -o") {
			prelude.WriteString("builtin " + option)
		}
	}
	state.Prelude = prelude.String()
	if size+len(state.Prelude) > maxState {
		return nil, fmt.Errorf(
			"variables, functions and aliases are limited to %d MiB, so this line's are not kept", maxState>>20)
	}
	return state, nil
}

func sizeOf(v expand.Variable) int {
	const overhead = 16
	size := overhead + len(v.Str)
	for _, item := range v.List {
		size += overhead + len(item)
	}
	for key, item := range v.Map {
		size += overhead + len(key) + len(item)
	}
	return size
}

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, node) // A write to a strings.Builder never fails.
	return text.String()
}
