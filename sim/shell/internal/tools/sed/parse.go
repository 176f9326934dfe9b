// Package sed parses and runs the scripts of GNU sed, without its commands that reach files or programs.
package sed

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"oplab/sim/shell/internal/tools/posix"
)

// Script is a parsed script.
type Script struct {
	commands []*command
	quiet    bool
}

type command struct {
	name     byte
	from, to *address
	negated  bool
	// text belongs to a, i and c, or is the label of :, b, t and T.
	text string
	// jump is the index of the } that closes a {, or of a branch's label.
	jump          int
	status        int
	substitution  *substitution
	transliterate *strings.Replacer
}

// An address picks lines. Its kind is one of the constants below.
type address struct {
	kind       int
	line, step int
	// pattern is nil for //, which stands for the most recently used pattern.
	pattern *regexp.Regexp
}

const (
	atLine = iota
	atLast
	atMatch
	linesAfter
)

type parser struct {
	rest   string
	syntax posix.Syntax
}

// Parse parses a script. A quiet script does not print each line automatically.
func Parse(text string, extended, quiet bool) (*Script, error) {
	p := parser{text, posix.Syntax{Extended: extended, Escapes: true}}
	script := &Script{quiet: quiet}
	for p.skip(" \t\n;"); p.rest != ""; p.skip(" \t\n;") {
		c, err := p.command()
		if err != nil {
			return nil, fmt.Errorf("-e expression #1, char %d: %w", len(text)-len(p.rest), err)
		}
		script.commands = append(script.commands, c)
	}
	return script, script.link()
}

// link finds where each block and each branch leads.
func (s *Script) link() error {
	var blocks []*command
	labels := map[string]int{"": len(s.commands)}
	for i, c := range s.commands {
		switch {
		case c.name == ':':
			labels[c.text] = i
		case c.name == '{':
			blocks = append(blocks, c)
		case c.name == '}' && len(blocks) == 0:
			return errors.New("-e expression #1, char 0: unexpected `}'")
		case c.name == '}':
			last := len(blocks) - 1
			blocks[last].jump = i
			blocks = blocks[:last]
		}
	}
	if len(blocks) > 0 {
		return errors.New("-e expression #1, char 0: unmatched `{'")
	}
	for _, c := range s.commands {
		if c.name == 'b' || c.name == 't' || c.name == 'T' {
			var found bool
			if c.jump, found = labels[c.text]; !found {
				return fmt.Errorf("can't find label for jump to `%s'", c.text)
			}
		}
	}
	return nil
}

func (p *parser) skip(set string) string {
	before := p.rest
	p.rest = strings.TrimLeft(p.rest, set)
	return before[:len(before)-len(p.rest)]
}

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() (c byte) {
	c, p.rest = p.rest[0], p.rest[1:]
	return c
}

func (p *parser) until(set string) (text string) {
	end := strings.IndexAny(p.rest, set)
	if end < 0 {
		end = len(p.rest)
	}
	text, p.rest = p.rest[:end], p.rest[end:]
	return text
}

func (p *parser) number() (n int, found bool) {
	digits := p.skip("0123456789")
	value, _ := strconv.ParseInt(digits, 10, 31)
	return int(value), digits != ""
}

func (p *parser) command() (*command, error) {
	c := &command{}
	if err := p.addresses(c); err != nil {
		return nil, err
	}
	c.negated = strings.Contains(p.skip(" \t!"), "!")
	if p.rest == "" {
		return nil, errors.New("missing command")
	}
	var err error
	switch c.name = p.next(); c.name {
	case '{':
		return c, nil
	case '#':
		p.until("\n")
	case 'a', 'i', 'c':
		c.text, err = p.text()
		return c, err
	case ':', 'b', 't', 'T':
		c.text = strings.TrimSpace(p.until(";\n}"))
	case 'q', 'Q':
		p.skip(" ")
		c.status, _ = p.number()
	case 's':
		c.substitution, err = p.substitution()
	case 'y':
		c.transliterate, err = p.transliteration()
	case '}', '=', 'd', 'D', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	case 'e', 'F', 'l', 'r', 'R', 'w', 'W':
		err = fmt.Errorf("the `%c' command is not supported in this lab; use a pipe or >", c.name)
	default:
		err = fmt.Errorf("unknown command: `%c'", c.name)
	}
	if err == nil && !p.atEnd() {
		p.next()
		err = errors.New("extra characters after command")
	}
	return c, err
}

func (p *parser) atEnd() bool {
	p.skip(" \t")
	return p.rest == "" || strings.Contains(";\n}#", p.rest[:1])
}

func (p *parser) addresses(c *command) (err error) {
	if c.from, err = p.address(); err != nil || c.from == nil {
		return err
	}
	p.skip(" ")
	if p.take(",") {
		p.skip(" ")
		if p.take("+") {
			c.to = &address{kind: linesAfter}
			c.to.line, _ = p.number()
		} else if c.to, err = p.address(); err == nil && c.to == nil {
			err = errors.New("unexpected `,'")
		}
	}
	if err == nil && *c.from == (address{}) && (c.to == nil || c.to.kind != atMatch) {
		return errors.New("invalid usage of line address 0")
	}
	return err
}

// address parses an address. It returns nil if the text does not start with an address.
func (p *parser) address() (*address, error) {
	if line, found := p.number(); found {
		a := &address{kind: atLine, line: line}
		if p.take("~") {
			a.step, _ = p.number()
		}
		return a, nil
	}
	if p.take("$") {
		return &address{kind: atLast}, nil
	}
	if !strings.HasPrefix(p.rest, "/") && (len(p.rest) < 2 || !p.take(`\`)) {
		return nil, nil
	}
	pattern, closed := p.pattern(p.next())
	if !closed {
		return nil, errors.New("unterminated address regex")
	}
	compiled, err := p.compile(pattern, p.take("I"))
	return &address{kind: atMatch, pattern: compiled}, err
}

func (p *parser) pattern(delimiter byte) (pattern string, closed bool) {
	pattern, p.rest, closed = posix.Delimited(p.rest, delimiter)
	return pattern, closed
}

func (p *parser) compile(pattern string, ignoreCase bool) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	return p.syntax.Compile(pattern, ignoreCase)
}

// escaped reads up to a delimiter that has no backslash before it, and leaves the escapes in.
func (p *parser) escaped(delimiter byte) (text string, closed bool) {
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case delimiter:
			text, p.rest = p.rest[:i], p.rest[i+1:]
			return text, true
		case '\\':
			i++
		}
	}
	text, p.rest = p.rest, ""
	return text, false
}

// text reads what a, i or c prints. A backslash before it keeps its leading blanks.
func (p *parser) text() (string, error) {
	p.skip(" \t")
	if p.rest == "" {
		return "", errors.New("expected \\ after `a', `c' or `i'")
	}
	if p.take(`\`) {
		p.take("\n")
	}
	text, _ := p.escaped('\n')
	return posix.Unescape(text), nil
}

func (p *parser) transliteration() (*strings.Replacer, error) {
	var sides [2][]string
	for i, delimiter := 0, byte(0); i < len(sides); i++ {
		if i == 0 && p.rest != "" {
			delimiter = p.next()
		}
		text, closed := p.escaped(delimiter)
		if !closed {
			return nil, errors.New("unterminated `y' command")
		}
		sides[i] = strings.Split(posix.Unescape(text), "")
	}
	if len(sides[0]) != len(sides[1]) {
		return nil, errors.New("strings for `y' command are different lengths")
	}
	var pairs []string
	for i, from := range sides[0] {
		pairs = append(pairs, from, sides[1][i])
	}
	return strings.NewReplacer(pairs...), nil
}
