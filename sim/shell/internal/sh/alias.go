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

// aliases are expanded as text, as in bash. The interpreter's own aliases are not used, as they cannot hold a pipe.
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
// After a replacement, the syntax tree is valid only for printing, so the caller must print it and parse it again.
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
			word := call.Args[i]
			word.Parts[0].(*syntax.Lit).Value = text
			word.Parts = word.Parts[:1]
			found = true
			if !strings.HasSuffix(text, " ") {
				break // The next word is expanded too only if this alias ends in a space.
			}
		}
		return true
	})
	return found
}

// expandAlias expands the first word of text repeatedly, until that word is not an alias or was already expanded.
func expandAlias(values map[string]string, text string) string {
	used := map[string]bool{}
	for {
		name, _, _ := strings.Cut(text, " ")
		value, isAlias := values[name]
		if !isAlias || used[name] {
			return text
		}
		used[name] = true
		text = value + text[len(name):]
	}
}

func (a *aliases) alias(_ context.Context, c *command.Call) (status int) {
	args := c.Args
	if len(args) == 0 {
		args = slices.Sorted(maps.Keys(a.all()))
	}
	a.change(func(values map[string]string) {
		for _, arg := range args {
			name, value, defines := strings.Cut(arg, "=")
			known, found := values[name]
			switch {
			case defines && (name == "" || strings.ContainsAny(name, " /$'\"\\")):
				status = printError(c.Stderr, 1, "alias: `%s': invalid alias name", name)
			case defines:
				values[name] = value
			case found:
				_, _ = fmt.Fprintf(c.Stdout, "alias %s='%s'\n", name, strings.ReplaceAll(known, "'", `'\''`))
			default:
				status = printError(c.Stderr, 1, "alias: %s: not found", name)
			}
		}
	})
	return status
}

func (a *aliases) unalias(_ context.Context, c *command.Call) (status int) {
	a.change(func(values map[string]string) {
		for _, name := range c.Args {
			if _, found := values[name]; name == "-a" {
				clear(values)
			} else if !found {
				status = printError(c.Stderr, 1, "unalias: %s: not found", name)
			}
			delete(values, name)
		}
	})
	return status
}
