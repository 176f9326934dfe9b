// Package posix reads the regular expressions and escapes that grep, sed, awk and tr share.
package posix

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// Syntax is a dialect of regular expressions. Its zero value is grep's basic one.
type Syntax struct {
	// Extended makes operators of ( ) { } | + and ? with no backslash.
	Extended bool
	// Escapes reads \n, \t and \r as control characters, as sed and awk do.
	Escapes bool
}

// Compile returns an expression that prefers the longest match, as POSIX says.
func (s Syntax) Compile(pattern string, ignoreCase bool) (*regexp.Regexp, error) {
	translated, err := s.Translate(pattern)
	if err != nil {
		return nil, err
	}
	compiled, err := CompileGo(translated, ignoreCase)
	if err == nil {
		compiled.Longest()
	}
	return compiled, err
}

// CompileGo compiles Go's syntax, with a dot that matches a newline too.
func CompileGo(pattern string, ignoreCase bool) (*regexp.Regexp, error) {
	mode := "(?s)"
	if ignoreCase {
		mode = "(?is)"
	}
	compiled, err := regexp.Compile(mode + pattern)
	if invalid := new(syntax.Error); errors.As(err, &invalid) {
		return nil, fmt.Errorf("the regular expression is invalid, or too large for this lab: %s", invalid.Code)
	}
	return compiled, err
}

// A patternError is an error in a pattern, with the C library's wording.
type patternError string

func (e patternError) Error() string { return string(e) }

var interval = regexp.MustCompile(`^(\d*)(,\d*)?\\?\}`)

// Translate returns a pattern in Go's syntax, with the same groups.
func (s Syntax) Translate(pattern string) (string, error) {
	t := translator{Syntax: s, rest: pattern, atom: -1}
	for t.rest != "" {
		if err := t.step(); err != nil {
			return "", err
		}
	}
	if len(t.groups) > 0 {
		return "", patternError(`Unmatched ( or \(`)
	}
	return string(t.out), nil
}

type translator struct {
	Syntax
	rest string
	out  []byte
	// atom is the offset in out of the item that a * would repeat, or -1 if there is no such item.
	atom     int
	repeated bool
	// groups holds where each open group starts.
	groups []int
}

func (t *translator) next() string {
	_, size := utf8.DecodeRuneInString(t.rest)
	c := t.rest[:size]
	t.rest = t.rest[size:]
	return c
}

func (t *translator) emit(text string, atom int) {
	t.out = append(t.out, text...)
	t.atom = atom
	t.repeated = false
}

func (t *translator) step() error {
	c := t.next()
	escaped := false
	here := len(t.out)
	if c == `\` {
		if t.rest == "" {
			return patternError("Trailing backslash")
		}
		c, escaped = t.next(), true
	}
	switch {
	case strings.Contains("(){|+?", c) && escaped != t.Extended, c == "*" && !escaped:
		return t.operator(c)
	case escaped:
		return t.escape(c)
	case c == "[":
		return t.bracket()
	case c == "^" && (t.Extended || t.atom < 0):
		t.emit(c, -1)
	case c == ".", c == "$" && (t.Extended || t.atBranchEnd()):
		t.emit(c, here)
	default:
		t.emit(regexp.QuoteMeta(c), here)
	}
	return nil
}

// atBranchEnd reports whether a basic expression, or one of its groups or alternatives, ends here.
func (t *translator) atBranchEnd() bool {
	return t.rest == "" || strings.HasPrefix(t.rest, `\)`) || strings.HasPrefix(t.rest, `\|`)
}

func (t *translator) operator(c string) error {
	bounds := interval.FindStringSubmatch(t.rest)
	switch open := len(t.groups) - 1; {
	case c == "(":
		t.groups = append(t.groups, len(t.out))
		t.emit(c, -1)
	case c == "|":
		t.emit(c, -1)
	case c == ")" && open >= 0:
		t.emit(c, t.groups[open])
		t.groups = t.groups[:open]
	case c == ")" && !t.Extended:
		return patternError(`Unmatched ) or \)`)
	case c == "{" && bounds == nil && !t.Extended:
		return patternError(`Unmatched \{`)
	case c == ")" || t.atom < 0 || c == "{" && (bounds == nil || bounds[1]+bounds[2] == ""):
		t.emit(`\`+c, len(t.out))
	case c == "{":
		t.rest = t.rest[len(bounds[0]):]
		if bounds[1] == "" {
			bounds[1] = "0"
		}
		t.repeat("{" + bounds[1] + bounds[2] + "}")
	default:
		t.repeat(c)
	}
	return nil
}

// repeat groups an atom that is repeated twice, because to Go a*? is lazy and a** is an error.
func (t *translator) repeat(operator string) {
	if t.repeated {
		t.out = append(t.out[:t.atom], "(?:"+string(t.out[t.atom:])+")"...)
	}
	t.out = append(t.out, operator...)
	t.repeated = true
}

func (t *translator) escape(c string) error {
	switch here := len(t.out); {
	case strings.Contains("123456789", c):
		return errors.New("back-references in a pattern are not supported in this lab; compare fields with awk")
	case c == "<" || c == ">":
		t.emit(`\b`, here)
	case c == "s":
		t.emit(`[[:space:]]`, here)
	case strings.Contains("wWSbB", c), t.Escapes && strings.Contains("afnrtvx", c):
		t.emit(`\`+c, here)
	default:
		t.emit(regexp.QuoteMeta(c), here)
	}
	return nil
}

// bracket translates [...], inside which POSIX treats a backslash as an ordinary character.
func (t *translator) bracket() error {
	length := BracketLength("[" + t.rest[:min(len(t.rest), maxBracket)])
	if length < 0 {
		return patternError("Unmatched [, [^, [:, [., or [=")
	}
	members := t.rest[:length-2]
	t.rest = t.rest[length-1:]
	switch {
	case len(members) > 2 && members[0] == ':' && members[len(members)-1] == ':':
		return patternError("character class syntax is [[:space:]], not [:space:]")
	case strings.Contains(members, "[=") && strings.Contains(members, "=]"),
		strings.Contains(members, "[.") && strings.Contains(members, ".]"):
		return errors.New("[=x=] and [.x.] are not supported in this lab; list the characters")
	case t.Escapes:
		members = bracketEscapes.Replace(members)
	default:
		members = strings.ReplaceAll(members, `\`, `\\`)
	}
	t.emit("["+members+"]", len(t.out))
	return nil
}

const maxBracket = 4096

var bracketEscapes = strings.NewReplacer(`\n`, `\n`, `\t`, `\t`, `\r`, `\r`, `\\`, `\\`, `\`, `\\`)

var bracketExpression = regexp.MustCompile(`^\[(?:\^\]|\^?(?:\[:\w+:\]|[^\]^])|\^\^|\])(?:\[:\w+:\]|[^\]])*\]`)

// BracketLength returns the length of the bracket expression that text starts with, or -1.
func BracketLength(text string) int {
	if at := bracketExpression.FindStringIndex(text); at != nil {
		return at[1]
	}
	return -1
}

// Delimited reads a pattern up to a delimiter that is neither escaped nor in brackets.
// An escaped delimiter loses its backslash.
func Delimited(text string, delimiter byte) (pattern, rest string, closed bool) {
	var read strings.Builder
	for text != "" && text[0] != '\n' {
		length := 1
		switch {
		case text[0] == delimiter:
			return read.String(), text[1:], true
		case text[0] == '[':
			length = max(BracketLength(text[:min(len(text), maxBracket)]), 1)
		case text[0] == '\\' && len(text) > 1 && text[1] == delimiter:
			text = text[1:]
		case text[0] == '\\' && len(text) > 1:
			length = 2
		}
		read.WriteString(text[:length])
		text = text[length:]
	}
	return "", text, false
}
