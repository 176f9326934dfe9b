package tools

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/posix"
)

// exprOperators lists the binary operators, from the weakest to the strongest.
var exprOperators = [][]string{
	{"|"}, {"&"}, {"<", "<=", "=", "==", "!=", ">=", ">"}, {"+", "-"}, {"*", "/", "%"}, {":"},
}

// exprFunctions has the number of arguments of each function.
var exprFunctions = map[string]int{"length": 1, "match": 2, "index": 2, "substr": 3}

// maxExprArguments bounds the depth of an expression, and the size of its numbers.
const maxExprArguments = 1000

var exprInteger = regexp.MustCompile(`^-?\d+$`)

func expr(*pflag.FlagSet) action {
	return func(r *run) error {
		if err := r.expect(1, maxExprArguments); err != nil {
			return err
		}
		e := &expression{rest: r.operands}
		value := e.binary(0)
		if e.err == nil && len(e.rest) > 0 {
			return fmt.Errorf("syntax error: unexpected argument %s", quote(e.rest[0]))
		}
		if e.err != nil {
			return e.err
		}
		r.print(value, "\n")
		if isNull(value) {
			r.status = 1
		}
		return nil
	}
}

// expression evaluates the arguments of expr as it reads them. It keeps the first error.
type expression struct {
	rest []string
	last string
	// skipping is above zero in an operand of | or & that cannot change the result. Only its syntax is checked.
	skipping int
	err      error
}

func (e *expression) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *expression) next() string {
	if len(e.rest) == 0 {
		e.fail(fmt.Errorf("syntax error: missing argument after %s", quote(e.last)))
		return ""
	}
	e.last, e.rest = e.rest[0], e.rest[1:]
	return e.last
}

func (e *expression) binary(level int) string {
	if level == len(exprOperators) {
		return e.operand()
	}
	left := e.binary(level + 1)
	for len(e.rest) > 0 && slices.Contains(exprOperators[level], e.rest[0]) {
		operator, skipping := e.next(), e.skipping
		if operator == "|" && !isNull(left) || operator == "&" && isNull(left) {
			e.skipping++
		}
		right := e.binary(level + 1)
		e.skipping = skipping
		left = e.apply(operator, left, right)
	}
	return left
}

func (e *expression) operand() string {
	switch word := e.next(); {
	case word == "+": // The next argument is a string, even if it looks like an operator.
		return e.next()
	case word == ")":
		e.fail(errors.New("syntax error: unexpected ')'"))
		return ""
	case word == "(":
		value := e.binary(0)
		if len(e.rest) == 0 {
			e.fail(fmt.Errorf("syntax error: expecting ')' after %s", quote(e.last)))
		} else if e.next() != ")" {
			e.fail(fmt.Errorf("syntax error: expecting ')' instead of %s", quote(e.last)))
		}
		return value
	case exprFunctions[word] > 0:
		var args []string
		for range exprFunctions[word] {
			args = append(args, e.operand())
		}
		return e.apply(word, args...)
	default:
		return word
	}
}

func (e *expression) apply(operator string, args ...string) string {
	if e.err != nil || e.skipping > 0 {
		return ""
	}
	value, err := evaluateOperator(operator, args)
	e.fail(err)
	return value
}

func evaluateOperator(operator string, args []string) (string, error) {
	switch operator {
	case "|":
		if i := slices.IndexFunc(args, func(arg string) bool { return !isNull(arg) }); i >= 0 {
			return args[i], nil
		}
		return "0", nil
	case "&":
		if slices.ContainsFunc(args, isNull) {
			return "0", nil
		}
		return args[0], nil
	case ":", "match":
		return matchAtStart(args[0], args[1])
	case "length":
		return strconv.Itoa(utf8.RuneCountInString(args[0])), nil
	case "index":
		isWanted := func(c rune) bool { return strings.ContainsRune(args[1], c) }
		return strconv.Itoa(slices.IndexFunc([]rune(args[0]), isWanted) + 1), nil
	case "substr":
		return substring([]rune(args[0]), args[1], args[2]), nil
	case "+", "-", "*", "/", "%":
		return calculate(operator, integerOf(args[0]), integerOf(args[1]))
	}
	order := strings.Compare(args[0], args[1])
	if a, b := integerOf(args[0]), integerOf(args[1]); a != nil && b != nil {
		order = a.Cmp(b)
	}
	holds := strings.Contains(operator, []string{"<", "=", ">"}[order+1])
	if operator == "!=" {
		holds = order != 0
	}
	if holds {
		return "1", nil
	}
	return "0", nil
}

// integerOf returns nil if text is not an integer.
func integerOf(text string) *big.Int {
	if !exprInteger.MatchString(text) {
		return nil
	}
	n, _ := new(big.Int).SetString(text, 10)
	return n
}

func isNull(value string) bool {
	n := integerOf(value)
	return value == "" || n != nil && n.Sign() == 0
}

func calculate(operator string, a, b *big.Int) (string, error) {
	switch {
	case a == nil || b == nil:
		return "", errors.New("non-integer argument")
	case b.Sign() == 0 && (operator == "/" || operator == "%"):
		return "", errors.New("division by zero")
	}
	operations := map[string]func(a, b *big.Int) *big.Int{"+": a.Add, "-": a.Sub, "*": a.Mul, "/": a.Quo, "%": a.Rem}
	return operations[operator](a, b).String(), nil
}

// matchAtStart returns what the pattern's first group matches, or the length of the match if it has no group.
func matchAtStart(text, pattern string) (string, error) {
	compiled, err := posix.Syntax{}.Compile(pattern, false)
	if err != nil {
		return "", err
	}
	at := compiled.FindStringSubmatchIndex(text)
	matches := at != nil && at[0] == 0
	switch {
	case compiled.NumSubexp() > 0 && matches && at[2] >= 0:
		return text[at[2]:at[3]], nil
	case compiled.NumSubexp() > 0:
		return "", nil
	case matches:
		return strconv.Itoa(utf8.RuneCountInString(text[:at[1]])), nil
	}
	return "0", nil
}

// substring counts positions from 1. It returns "" for a position or a length that is not valid.
func substring(text []rune, position, length string) string {
	from, _ := strconv.Atoi(position)
	count, _ := strconv.Atoi(length)
	if from < 1 || from > len(text) || count < 1 {
		return ""
	}
	rest := text[from-1:]
	return string(rest[:min(count, len(rest))])
}
