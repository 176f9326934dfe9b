package tools

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// environ returns variables as NAME=VALUE, sorted by name.
func environ(variables map[string]string) (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		pairs = append(pairs, name+"="+variables[name])
	}
	return pairs
}

func printEach(r *run, lines []string) {
	for _, line := range lines {
		r.print(line, "\n")
	}
}

func env(f *pflag.FlagSet) action {
	unset := f.StringArrayP("unset", "u", nil, "leave out the variable `NAME`")
	return func(r *run) error {
		variables := map[string]string{}
		maps.Copy(variables, r.Env)
		// Names and values are passed to the shell as arguments, so they are never parsed as shell text.
		script := strings.Repeat(`unset "$1"; shift; `, len(*unset))
		args := *unset
		for _, name := range *unset {
			delete(variables, name)
		}
		for len(r.operands) > 0 && strings.Contains(r.operands[0], "=") {
			script += `export "$1"; shift; `
			args = append(args, r.operands[0])
			name, value, _ := strings.Cut(r.shift(), "=")
			variables[name] = value
		}
		if len(r.operands) == 0 {
			printEach(r, environ(variables))
		} else {
			r.status = r.Shell(r.ctx, script+`"$@"`, append(args, r.operands...), r.Stdin, r.Stdout, r.Stderr)
		}
		return nil
	}
}

func printenv(*pflag.FlagSet) action {
	return func(r *run) error {
		if len(r.operands) == 0 {
			printEach(r, environ(r.Env))
		}
		for _, name := range r.operands {
			if value, set := r.Env[name]; set {
				r.print(value, "\n")
			} else {
				r.status = 1
			}
		}
		return nil
	}
}

var variableReference = regexp.MustCompile(`\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\})`)

func envsubst(*pflag.FlagSet) action {
	return func(r *run) error {
		if err := r.expect(0, 1); err != nil {
			return err
		}
		listed := map[string]bool{}
		for _, reference := range variableReference.FindAllString(strings.Join(r.operands, ""), -1) {
			listed[strings.Trim(reference, "${}")] = true
		}
		in, _ := r.open("-")
		for line := range r.lines(in) {
			r.print(variableReference.ReplaceAllStringFunc(line, func(reference string) string {
				if name := strings.Trim(reference, "${}"); len(r.operands) == 0 || listed[name] {
					return r.Env[name]
				}
				return reference
			}))
		}
		return nil
	}
}
