package awk

import (
	"errors"
	"math"
	"regexp"
	"strings"

	"oplab/sim/shell/internal/tools/posix"
)

// A term is a parsed expression, with the extra information that some operators and functions need.
type term struct {
	eval expression
	// place is set if the term can be assigned to.
	place func(*machine) place
	// pattern is set for /.../, which by itself tests the line.
	pattern *regexp.Regexp
}

func constant(v value) term { return term{eval: func(*machine) value { return v }} }

func assignable(at func(*machine) place) term {
	return term{place: at, eval: func(m *machine) value { return m.get(at(m)) }}
}

func (t term) regexp(m *machine) *regexp.Regexp {
	if t.pattern != nil {
		return t.pattern
	}
	return m.regexp(t.eval(m).String())
}

// The levels of operator precedence, from lowest to highest. Concatenation has no token.
const (
	assignment = iota + 1
	conditional
	or
	and
	matching
	comparison
	concatenation
	sum
	product
	prefix
)

var precedence = map[string]int{
	"=": assignment, "+=": assignment, "-=": assignment, "*=": assignment, "/=": assignment, "%=": assignment,
	"?": conditional, "||": or, "&&": and, "~": matching, "!~": matching,
	"<": comparison, "<=": comparison, "==": comparison, "!=": comparison, ">=": comparison, ">": comparison,
	"+": sum, "-": sum, "*": product, "/": product, "%": product,
}

var startsOperand = regexp.MustCompile(`^[\w$("!.]`)

func (p *parser) expression() expression { return p.operation(assignment).eval }

// operation parses operands and operators for as long as the operators have a precedence of at least loosest.
func (p *parser) operation(loosest int) term {
	defer p.nest()()
	for left := p.unary(); ; {
		operator, level := p.token, precedence[p.token]
		if level == 0 && startsOperand.MatchString(operator) && operator != "else" {
			operator, level = "", concatenation
		}
		// An assignment binds to the name before it, as in a && b = 1.
		if level < loosest && (level != assignment || left.place == nil) || p.printing && operator == ">" {
			return left
		}
		if operator != "" {
			p.advance()
			p.skipNewlines()
		}
		switch level {
		case assignment:
			left = p.assign(left, strings.TrimSuffix(operator, "="), p.expression())
		case conditional:
			left = p.conditional(left.eval)
		default:
			left = term{eval: binary(operator, left.eval, p.operation(level+1))}
		}
	}
}

func (p *parser) conditional(condition expression) term {
	then := p.expression()
	p.expect(":")
	otherwise := p.operation(conditional).eval
	return term{eval: func(m *machine) value {
		if condition(m).isTrue() {
			return then(m)
		}
		return otherwise(m)
	}}
}

// assign makes target = right, or with an operator such as +, target += right.
func (p *parser) assign(target term, operator string, right expression) term {
	if target.place == nil {
		p.fail("syntax error: only a variable or a field can be assigned to")
	}
	return term{eval: func(m *machine) value {
		at, v := target.place(m), right(m)
		if operator != "" {
			v = m.arithmetic(operator, m.get(at).number(), v.number())
		}
		return m.set(at, v)
	}}
}

func binary(operator string, left expression, rightTerm term) expression {
	right := rightTerm.eval
	switch precedence[operator] {
	case or:
		return func(m *machine) value { return boolean(left(m).isTrue() || right(m).isTrue()) }
	case and:
		return func(m *machine) value { return boolean(left(m).isTrue() && right(m).isTrue()) }
	case matching:
		return func(m *machine) value {
			return boolean(rightTerm.regexp(m).MatchString(left(m).String()) == (operator == "~"))
		}
	case comparison:
		// An operator's characters are the outcomes that make it true, except that != is true for all but "=".
		return func(m *machine) value {
			outcome := rune("<=>"[compare(left(m), right(m))+1])
			return boolean(strings.ContainsRune(operator, outcome) != (operator == "!="))
		}
	case sum, product:
		return func(m *machine) value { return m.arithmetic(operator, left(m).number(), right(m).number()) }
	}
	return func(m *machine) value { return text(left(m).String() + right(m).String()) }
}

func (m *machine) arithmetic(operator string, a, b float64) value {
	switch {
	case operator == "+":
		return number(a + b)
	case operator == "-":
		return number(a - b)
	case operator == "*":
		return number(a * b)
	case b == 0:
		m.fail(errors.New("division by zero attempted"))
		return number(0)
	case operator == "/":
		return number(a / b)
	}
	return number(math.Mod(a, b))
}

func (p *parser) unary() term {
	one := constant(number(1)).eval
	switch {
	case p.take("!"):
		operand := p.operation(prefix).eval
		return term{eval: func(m *machine) value { return boolean(!operand(m).isTrue()) }}
	case p.at("-", "+"):
		sign := p.advance()
		return term{eval: binary(sign, constant(number(0)).eval, p.operation(prefix))}
	case p.at("++", "--"):
		sign := p.advance()[:1]
		return p.assign(p.operand(), sign, one)
	}
	operand := p.operand()
	if operand.place == nil || !p.at("++", "--") {
		return operand
	}
	sign := p.advance()[:1]
	return term{eval: func(m *machine) value {
		at := operand.place(m)
		before := m.get(at).number()
		m.set(at, m.arithmetic(sign, before, 1))
		return number(before)
	}}
}

var identifier = regexp.MustCompile(`^[A-Za-z_]`)

func (p *parser) operand() term {
	defer p.nest()()
	switch token := p.token; {
	case p.take("$"):
		index := p.operand().eval
		return assignable(func(m *machine) place { return place{field: m.fieldNumber(index(m))} })
	case p.at("("):
		return term{eval: p.enclosed(")", 1, 1)[0].eval}
	case p.at("/", "/="):
		return p.pattern()
	case len(token) > 1 && token[0] == '"':
		p.advance()
		return constant(text(posix.Unescape(token[1 : len(token)-1])))
	case leadingNumber.MatchString(token):
		return constant(number(text(p.advance()).number()))
	case identifier.MatchString(token) && !p.at("if", "else", "print", "printf", "next", "exit", "BEGIN", "END"):
		return p.named()
	}
	p.unexpected()
	return term{}
}

func (p *parser) pattern() term {
	source, rest, closed := posix.Delimited(p.token[1:]+p.rest, '/')
	p.rest = rest
	p.advance()
	compiled, err := syntax.Compile(source, false)
	if !closed {
		p.fail("unterminated regexp")
	} else if err != nil {
		p.fail("%w", err)
	}
	return term{pattern: compiled, eval: func(m *machine) value { return boolean(compiled.MatchString(m.line)) }}
}

// named parses a call, a variable or an array element. Each array element is stored as a separate variable.
func (p *parser) named() term {
	called := strings.HasPrefix(p.rest, "(")
	name := p.advance()
	if f, known := functions[name]; known {
		return p.call(f)
	} else if called {
		p.refuse("the function " + name)
	}
	if !p.at("[") {
		return assignable(func(*machine) place { return place{name: name} })
	}
	key := p.enclosed("]", 1, 1)[0].eval
	return assignable(func(m *machine) place { return place{name: name + "[" + key(m).String()} })
}

// enclosed parses a list from an opening bracket to the closing bracket.
// Even after an error, it returns at least as many terms as least.
func (p *parser) enclosed(closing string, least, most int) (terms []term) {
	printing := p.printing
	p.printing = false
	p.advance()
	for more := !p.at(closing); more; more = p.take(",") {
		p.skipNewlines()
		terms = append(terms, p.operation(assignment))
	}
	p.expect(closing)
	p.printing = printing
	if len(terms) < least || len(terms) > most {
		p.fail("syntax error: %d values before %q", len(terms), closing)
		return make([]term, least)
	}
	return terms
}
