package awk

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// unsupported holds the keywords and special variables of awk that would otherwise be parsed as plain variables.
var unsupported = strings.Fields(`for while do in break continue delete function func return getline nextfile switch
	BEGINFILE ENDFILE ENVIRON ARGV ARGC RS RT FPAT FIELDWIDTHS IGNORECASE OFMT CONVFMT SUBSEP PROCINFO`)

var (
	space = regexp.MustCompile(`^(?:[ \t\r]|\\\n|#[^\n]*)*`)
	token = regexp.MustCompile(`^(?s:` +
		`[A-Za-z_]\w*` + // a name
		`|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?` + // a number
		`|"(?:[^"\\\n]|\\.)*"` + // a string
		`|&&|\|\||\+\+|--|!~|[-+*/%<>=!]=` + // an operator of two characters
		`|.)`)
)

// A parser keeps its first error. From then on it sees no more tokens, so every loop ends.
type parser struct {
	// token is the next token, or empty at the end, and rest is the text after it.
	token, rest string
	err         error
	// printing is set where > would send output to a file.
	printing bool
	depth    int
}

// Parse reads a program.
func Parse(source string) (*Program, error) {
	p, program := &parser{rest: source}, &Program{}
	p.advance()
	for p.skipEnds(); p.token != ""; p.skipEnds() {
		switch {
		case p.take("BEGIN"):
			program.begin = append(program.begin, p.block())
		case p.take("END"):
			program.end = append(program.end, p.block())
		default:
			program.rules = append(program.rules, p.rule())
		}
	}
	return program, p.err
}

func (p *parser) advance() (passed string) {
	passed = p.token
	p.rest = p.rest[len(space.FindString(p.rest)):]
	p.token = token.FindString(p.rest)
	p.rest = p.rest[len(p.token):]
	if p.at(unsupported...) {
		p.refuse(p.token)
	}
	return passed
}

func (p *parser) at(tokens ...string) bool { return slices.Contains(tokens, p.token) }

func (p *parser) take(token string) bool {
	found := p.at(token)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.unexpected()
	}
}

func (p *parser) skipEnds() {
	for p.at(";", "\n") {
		p.advance()
	}
}

func (p *parser) skipNewlines() {
	for p.at("\n") {
		p.advance()
	}
}

func (p *parser) fail(format string, args ...any) {
	p.token, p.rest = "", ""
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

// notSupported follows the name of a feature of awk that this version does not have.
const notSupported = " is not supported in this lab; use the shell's loops and redirections, or jq"

func (p *parser) refuse(what string) { p.fail("%s", what+notSupported) }

func (p *parser) unexpected() {
	switch p.token {
	case "":
		p.fail("syntax error at the end of the program")
	case "^", "|":
		p.refuse(p.token)
	default:
		p.fail("syntax error at %q", p.token)
	}
}

// nest limits the depth of the parser's recursion. The caller must call leave when it returns.
func (p *parser) nest() (leave func()) {
	const deepest = 200
	p.depth++
	if p.depth > deepest {
		p.fail("the program is nested more than %d deep", deepest)
	}
	return func() { p.depth-- }
}

func (p *parser) rule() statement {
	if p.at("{") {
		return p.block()
	}
	pattern := p.expression()
	if p.take(",") {
		pattern = between(pattern, p.expression())
	}
	action := printing(nil)
	if p.at("{") {
		action = p.block()
	} else if !p.at("", ";", "\n") {
		p.unexpected()
	}
	return choice(pattern, action, func(*machine) {})
}

func between(from, to expression) expression {
	return func(m *machine) value {
		selected := m.inRange[&from] || from(m).isTrue()
		m.inRange[&from] = selected && !to(m).isTrue()
		return boolean(selected)
	}
}

func choice(condition expression, then, otherwise statement) statement {
	return func(m *machine) {
		if condition(m).isTrue() {
			then(m)
		} else {
			otherwise(m)
		}
	}
}

func (p *parser) block() statement {
	var statements []statement
	p.expect("{")
	for p.skipEnds(); !p.at("}", ""); p.skipEnds() {
		statements = append(statements, p.statement())
	}
	p.expect("}")
	return func(m *machine) { m.run(statements) }
}

func (p *parser) statement() statement {
	defer p.nest()()
	p.skipNewlines()
	if p.at("{") {
		return p.block()
	}
	if p.take("if") {
		p.expect("(")
		condition := p.expression()
		p.expect(")")
		then, otherwise := p.statement(), func(*machine) {}
		p.skipEnds()
		if p.take("else") {
			otherwise = p.statement()
		}
		return choice(condition, then, otherwise)
	}
	s := p.simpleStatement()
	if !p.atStatementEnd() {
		p.unexpected()
	}
	return s
}

func (p *parser) atStatementEnd() bool { return p.at(";", "\n", "}", "") }

func (p *parser) simpleStatement() statement {
	switch {
	case p.take("next"):
		return func(m *machine) { m.skipping = true }
	case p.take("exit"):
		status := func(m *machine) value { return number(float64(m.status)) }
		if !p.atStatementEnd() {
			status = p.expression()
		}
		return func(m *machine) {
			m.status = int(status(m).number()) & 0xff
			m.skipping = true
			m.exited = true
		}
	case p.take("print"):
		return printing(p.printed())
	case p.take("printf"):
		if p.atStatementEnd() {
			p.unexpected()
		}
		args := p.printed()
		return func(m *machine) { m.print(m.sprintf(m.values(args)).String()) }
	}
	e := p.expression()
	return func(m *machine) { e(m) }
}

// printed reads the arguments of print or printf, which may be in brackets.
func (p *parser) printed() (args []expression) {
	if before := *p; p.take("(") {
		if args = p.list(); p.take(")") && p.atStatementEnd() {
			return args
		}
		*p = before
	}
	p.printing = true
	if !p.atStatementEnd() && !p.at(">") {
		args = p.list()
	}
	p.printing = false
	if p.at(">") {
		p.refuse("output to a file")
	}
	return args
}

func printing(args []expression) statement {
	return func(m *machine) {
		line := m.line
		if len(args) > 0 {
			texts := make([]string, len(args))
			for i, arg := range args {
				texts[i] = arg(m).String()
			}
			line = strings.Join(texts, m.variables["OFS"].String())
		}
		m.print(line + m.variables["ORS"].String())
	}
}

func (p *parser) list() []expression {
	items := []expression{p.expression()}
	for p.take(",") {
		p.skipNewlines()
		items = append(items, p.expression())
	}
	return items
}
