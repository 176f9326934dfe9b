// Package awk implements the subset of awk that one-line programs use: patterns, fields, variables, print and printf.
// It has no loops, and no way to name a file, a command or the environment.
package awk

import (
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"oplab/sim/shell/internal/tools/posix"
)

// Program is a parsed program.
type Program struct {
	begin, rules, end []statement
}

// Record is a line without its newline, and its number in its file.
type Record struct {
	Text, File string
	Number     int
}

// The parser turns a program into these closures.
type (
	expression func(*machine) value
	statement  func(*machine)
)

type machine struct {
	out       io.Writer
	variables map[string]value
	line      string
	// fields is nil until the line is split. separator is the value that FS had when the line was read.
	fields    []string
	separator string
	patterns  map[string]*regexp.Regexp
	// inRange holds the range patterns that are open.
	inRange map[*expression]bool

	// skipping is set by next, and by exit and errors, which also set exited.
	skipping, exited bool
	status           int
	err              error
}

// Run runs the program with some variables set, and returns its exit status.
// A program that has only BEGIN reads no records.
func (p *Program) Run(variables map[string]string, out io.Writer, records iter.Seq2[Record, error]) (int, error) {
	m := &machine{
		out: out, patterns: map[string]*regexp.Regexp{}, inRange: map[*expression]bool{}, separator: " ",
		variables: map[string]value{
			"FS": text(" "), "OFS": text(" "), "ORS": text("\n"), "NR": number(0), "FNR": number(0),
		},
	}
	for name, given := range variables {
		if slices.Contains(unsupported, name) {
			return 0, errors.New(name + notSupported)
		}
		m.variables[name] = input(given)
	}
	m.run(p.begin)
	if !m.exited && len(p.rules)+len(p.end) > 0 {
		for record, err := range records {
			if err != nil {
				return 0, err
			}
			m.variables["NR"] = number(m.variables["NR"].number() + 1)
			m.variables["FNR"] = number(float64(record.Number))
			m.variables["FILENAME"] = text(record.File)
			m.skipping = false
			m.setField(0, record.Text)
			m.run(p.rules)
			if m.exited {
				break
			}
		}
	}
	m.skipping = m.err != nil
	m.run(p.end)
	return m.status, m.err
}

func (m *machine) run(statements []statement) {
	for _, s := range statements {
		if !m.skipping {
			s(m)
		}
	}
}

func (m *machine) fail(err error) {
	m.skipping = true
	m.exited = true
	if m.err == nil {
		m.err = err
	}
}

func (m *machine) print(s string) {
	if m.err == nil {
		_, _ = io.WriteString(m.out, s)
	}
}

var syntax = posix.Syntax{Extended: true, Escapes: true}

func (m *machine) regexp(pattern string) *regexp.Regexp {
	const cached = 100
	compiled, found := m.patterns[pattern]
	if found {
		return compiled
	}
	compiled, err := syntax.Compile(pattern, false)
	if err != nil {
		m.fail(err)
		return regexp.MustCompile("")
	}
	if len(m.patterns) < cached {
		m.patterns[pattern] = compiled
	}
	return compiled
}

func (m *machine) split() []string {
	switch {
	case m.fields != nil || m.line == "":
	case m.separator == " ":
		m.fields = strings.FieldsFunc(m.line, func(c rune) bool { return c == ' ' || c == '\t' })
	case len(m.separator) <= 1:
		m.fields = strings.Split(m.line, m.separator)
	default:
		m.fields = m.regexp(m.separator).Split(m.line, -1)
	}
	return m.fields
}

func (m *machine) field(i int) value {
	if i == 0 {
		return input(m.line)
	}
	if fields := m.split(); i <= len(fields) {
		return input(fields[i-1])
	}
	return text("")
}

func (m *machine) setField(i int, s string) {
	if i == 0 {
		m.line = s
		m.fields = nil
		m.separator = m.variables["FS"].String()
		return
	}
	m.resize(max(i, len(m.split())))
	m.fields[i-1] = s
	m.join()
}

func (m *machine) resize(n int) {
	m.fields = append(m.split(), slices.Repeat([]string{""}, max(n-len(m.split()), 0))...)[:n]
}

func (m *machine) join() { m.line = strings.Join(m.fields, m.variables["OFS"].String()) }

// fieldNumber converts a value to a field's index or to a number of fields. It fails if the value is out of range.
func (m *machine) fieldNumber(v value) int {
	const most = 1 << 24
	if n := v.number(); n >= 0 && n <= most {
		return int(n)
	}
	m.fail(errors.New("attempt to access field " + v.String()))
	return 0
}

// A place is what can be assigned to: a variable if it has a name, and otherwise a field.
type place struct {
	name  string
	field int
}

func (m *machine) get(at place) value {
	switch at.name {
	case "":
		return m.field(at.field)
	case "NF":
		return number(float64(len(m.split())))
	}
	return m.variables[at.name]
}

func (m *machine) set(at place, v value) value {
	switch at.name {
	case "":
		m.setField(at.field, v.String())
	case "NF":
		m.resize(m.fieldNumber(v))
		m.join()
	default:
		m.variables[at.name] = v
	}
	return v
}
