package sh

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"oplab/sim/shell/internal/command"
)

// aliases are expanded as text, as in bash. The interpreter's own cannot hold a pipe.
type aliases struct {
	mu     sync.Mutex
	values map[string]string
}

func newAliases(values map[string]string) *aliases {
	a := &aliases{values: map[string]string{}}
	maps.Copy(a.values, values)
	return a
}

func (a *aliases) all() map[string]string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.values)
}

func (a *aliases) change(change func(values map[string]string)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(a.values)
}

// expandIn puts each alias's text in place of its name, and reports whether it found any.
// The tree is then fit only for printing.
func (a *aliases) expandIn(statement *syntax.Stmt) (found bool) {
	values := a.all()
	syntax.Walk(statement, func(node syntax.Node) bool {
		call, _ := node.(*syntax.CallExpr)
		for i := 0; call != nil && i < len(call.Args); i++ {
			name := call.Args[i].Lit()
			if _, isAlias := values[name]; !isAlias || strings.Contains(name, `\`) {
				break
			}
			text := expandAlias(values, name)
			call.Args[i].Parts[0].(*syntax.Lit).Value, call.Args[i].Parts, found = text, call.Args[i].Parts[:1], true
			if !strings.HasSuffix(text, " ") {
				break // Only an alias that ends in a space lets the next word be one too.
			}
		}
		return true
	})
	return found
}

// expandAlias expands the first word of text for as long as it is an alias that has not been used.
func expandAlias(values map[string]string, text string) string {
	for used := map[string]bool{}; ; {
		name, _, _ := strings.Cut(text, " ")
		value, isAlias := values[name]
		if !isAlias || used[name] {
			return text
		}
		used[name], text = true, value+text[len(name):]
	}
}

func (s *shell) alias(_ context.Context, c *command.Call) (status int) {
	args := c.Args
	if len(args) == 0 {
		args = slices.Sorted(maps.Keys(s.aliases.all()))
	}
	s.aliases.change(func(values map[string]string) {
		for _, arg := range args {
			name, value, defines := strings.Cut(arg, "=")
			known, found := values[name]
			switch {
			case defines && (name == "" || strings.ContainsAny(name, " /$'\"\\")):
				status = complain(c.Stderr, 1, "alias: `%s': invalid alias name", name)
			case defines:
				values[name] = value
			case found:
				_, _ = fmt.Fprintf(c.Stdout, "alias %s='%s'\n", name, strings.ReplaceAll(known, "'", `'\''`))
			default:
				status = complain(c.Stderr, 1, "alias: %s: not found", name)
			}
		}
	})
	return status
}

func (s *shell) unalias(_ context.Context, c *command.Call) (status int) {
	s.aliases.change(func(values map[string]string) {
		for _, name := range c.Args {
			if _, found := values[name]; name == "-a" {
				clear(values)
			} else if !found {
				status = complain(c.Stderr, 1, "unalias: %s: not found", name)
			}
			delete(values, name)
		}
	})
	return status
}
