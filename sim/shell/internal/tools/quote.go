package tools

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quote returns a name in the shell's quoting, with control characters escaped so that they cannot affect the terminal.
func quote(name string) string {
	switch {
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsPrint(c) }):
		escaped := strconv.Quote(name)
		return "$'" + strings.NewReplacer(`\"`, `"`, "'", `\'`).Replace(escaped[1:len(escaped)-1]) + "'"
	case strings.Contains(name, "'") && !strings.ContainsAny(name, "\"$`\\!"):
		return `"` + name + `"`
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

func quoteIfNeeded(name string) string {
	if quoted := quote(name); name == "" || quoted[0] != '\'' || strings.ContainsAny(name, " !\"$&'()*;<=>?[\\^`|") {
		return quoted
	}
	return name
}

// label is for the tools that print names without quotes. It quotes a name only if it has unprintable characters.
func label(name string) string {
	if quoted := quote(name); quoted[0] == '$' {
		return quoted
	}
	return name
}

// paint wraps text in an ANSI colour, if colour is on.
func paint(on bool, color, text string) string {
	if !on {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}
