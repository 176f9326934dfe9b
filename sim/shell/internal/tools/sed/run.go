package sed

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"regexp"
	"strconv"
)

// A machine runs a script over one stream of lines.
type machine struct {
	*Script
	out io.Writer
	err error

	pull func() (string, bool)
	// ahead is the next line, if the address $ has needed to read it early.
	ahead  string
	number int
	// unterminated is true if the current line had no newline.
	// newlineOwed is true if the output so far lacks its final newline.
	unterminated, newlineOwed bool

	space, hold []byte
	appended    []string
	lastPattern *regexp.Regexp
	// rangeStart holds the line at which each open range began.
	rangeStart        map[*command]int
	substituted, quit bool
	status            int
}

// An ending is how a cycle through the script ends.
type ending int

const (
	goOn ending = iota
	printSpace
	dropSpace
	// restart runs the script again on what is left of the pattern space.
	restart
)

// Run edits lines, which include their newlines. It reads a line ahead only where the script tests for
// the last line. quit reports whether the script ended the run with q or Q, and status is the exit status that it gave.
func (s *Script) Run(ctx context.Context, lines iter.Seq[string], out io.Writer) (status int, quit bool, err error) {
	pull, stop := iter.Pull(lines)
	defer stop()
	m := &machine{Script: s, out: out, pull: pull, rangeStart: map[*command]int{}}
	for _, c := range s.commands {
		if c.from != nil && *c.from == (address{}) {
			m.rangeStart[c] = 0
		}
	}
	for end := goOn; m.err == nil && !m.quit && (end == restart || m.read(m.space[:0])); {
		end = m.cycle(ctx)
		m.endCycle(end)
	}
	return m.status, m.quit, m.err
}

func (m *machine) atLast() bool {
	if m.ahead == "" {
		m.ahead, _ = m.pull()
	}
	return m.ahead == ""
}

// read sets the pattern space to kept followed by the next line. It returns false if there is no next line.
func (m *machine) read(kept []byte) bool {
	if m.atLast() {
		return false
	}
	var terminated bool
	m.space, terminated = bytes.CutSuffix(append(kept, m.ahead...), []byte("\n"))
	m.ahead = ""
	m.unterminated = !terminated
	m.number++
	return true
}

func (m *machine) write(text []byte, unterminated bool) {
	newline := []byte("\n")
	if m.newlineOwed {
		_, _ = m.out.Write(newline)
	}
	_, _ = m.out.Write(text)
	m.newlineOwed = unterminated
	if !unterminated {
		_, _ = m.out.Write(newline)
	}
}

func (m *machine) endCycle(end ending) {
	if end == printSpace && !m.quiet {
		m.write(m.space, m.unterminated)
	}
	for _, text := range m.appended {
		m.write([]byte(text), false)
	}
	m.appended = nil
}

func (m *machine) cycle(ctx context.Context) ending {
	m.substituted = false
	for next := 0; next < len(m.commands); next++ {
		c := m.commands[next]
		selected := m.selects(c) != c.negated
		if m.err == nil {
			m.err = ctx.Err()
		}
		switch {
		case m.err != nil:
			return dropSpace
		case !selected && c.name == '{', selected && c.name == 'b':
			next = c.jump
		case !selected:
		case c.name == 't' || c.name == 'T':
			if m.substituted == (c.name == 't') {
				next = c.jump
			}
			m.substituted = false
		default:
			if end := m.execute(c); end != goOn {
				return end
			}
		}
	}
	return printSpace
}

func (m *machine) execute(c *command) ending {
	switch c.name {
	case 's':
		m.substitute(c.substitution)
	case 'y':
		m.space = []byte(c.transliterate.Replace(string(m.space)))
	case 'p':
		m.write(m.space, m.unterminated)
	case 'P':
		first, _, _ := bytes.Cut(m.space, []byte("\n"))
		m.write(first, false)
	case '=':
		m.write([]byte(strconv.Itoa(m.number)), false)
	case 'a':
		m.appended = append(m.appended, c.text)
	case 'i':
		m.write([]byte(c.text), false)
	case 'c':
		if _, inRange := m.rangeStart[c]; !inRange {
			m.write([]byte(c.text), false)
		}
		return dropSpace
	case 'd':
		return dropSpace
	case 'D':
		var more bool
		if _, m.space, more = bytes.Cut(m.space, []byte("\n")); more {
			return restart
		}
		return dropSpace
	case 'n', 'N':
		return m.advance(c.name == 'N')
	case 'q':
		m.quit = true
		m.status = c.status
		m.unterminated = false
		return printSpace
	case 'Q':
		m.quit = true
		m.status = c.status
		return dropSpace
	case 'g':
		m.space = append(m.space[:0], m.hold...)
	case 'G':
		m.space = append(append(m.space, '\n'), m.hold...)
	case 'h':
		m.hold = append(m.hold[:0], m.space...)
	case 'H':
		m.hold = append(append(m.hold, '\n'), m.space...)
	case 'x':
		m.space, m.hold = m.hold, m.space
	case 'z':
		m.space = nil
	}
	return goOn
}

// advance moves to the next line without starting the script again.
func (m *machine) advance(join bool) ending {
	switch {
	case m.atLast():
		return printSpace
	case join:
		m.endCycle(dropSpace)
		m.read(append(m.space, '\n'))
	default:
		m.endCycle(printSpace)
		m.read(m.space[:0])
	}
	return goOn
}

func (m *machine) substitute(s *substitution) {
	if !m.use(s.pattern) {
		return
	}
	if result, changed := s.apply(m.lastPattern, string(m.space)); changed {
		m.space = append(m.space[:0], result...)
		m.substituted = true
		if s.print {
			m.write(m.space, m.unterminated)
		}
	}
}

// use records pattern as the most recently used pattern, unless it is nil. It reports whether there is such a pattern.
func (m *machine) use(pattern *regexp.Regexp) bool {
	if pattern != nil {
		m.lastPattern = pattern
	} else if m.lastPattern == nil {
		m.err = errors.New("no previous regular expression")
	}
	return m.lastPattern != nil
}

func (m *machine) selects(c *command) bool {
	if c.to == nil {
		return c.from == nil || m.matches(c.from)
	}
	start, open := m.rangeStart[c]
	if open && c.to.kind == atLine && m.number > c.to.line {
		// Another command read or deleted the range's last line, so this command never saw that line.
		delete(m.rangeStart, c)
		open = false
	}
	if !open {
		if !m.matches(c.from) {
			return false
		}
		start = m.number
		m.rangeStart[c] = start
	}
	var closes bool
	switch c.to.kind {
	case atLine:
		closes = m.number >= c.to.line
	case linesAfter:
		closes = m.number >= start+c.to.line
	case atMatch:
		closes = open && m.matches(c.to)
	case atLast:
		// Only the c command needs to know, and reading ahead would delay the output of a stream.
		closes = c.name == 'c' && m.atLast()
	}
	if closes {
		delete(m.rangeStart, c)
	}
	return true
}

func (m *machine) matches(a *address) bool {
	switch {
	case a.kind == atLast:
		return m.atLast()
	case a.kind == atMatch:
		return m.use(a.pattern) && m.lastPattern.Match(m.space)
	case a.step > 0:
		return m.number >= a.line && (m.number-a.line)%a.step == 0
	}
	return m.number == a.line
}
