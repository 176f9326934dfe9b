package sh

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// comparisons holds the results of [cmp.Compare] that make each operator of test true.
var comparisons = map[string][]int{
	"-eq": {0}, "-ne": {-1, 1}, "-lt": {-1}, "-le": {-1, 0}, "-gt": {1}, "-ge": {0, 1},
	"=": {0}, "==": {0}, "!=": {-1, 1},
}

// test is the command of that name, and also the command [.
func test(r *runner, args []string) int {
	const malformed = 2
	operands := args[1:]
	if args[0] == "[" {
		if args[len(args)-1] != "]" {
			return r.fail(malformed, "%s: missing ]", r.shellName())
		}
		operands = operands[:len(operands)-1]
	}
	negated := len(operands) > 1 && operands[0] == "!"
	if negated {
		operands = operands[1:]
	}
	holds := false
	switch {
	case len(operands) <= 1:
		holds = strings.Join(operands, "") != ""
	case len(operands) == 2 && comparisons[operands[0]] != nil: // The first operand was an empty variable.
		return r.fail(malformed, "%s: %s: unknown operand", r.shellName(), operands[1])
	case len(operands) == 2:
		holds = testOne(r, operands[0], operands[1])
	case len(operands) > 3 || comparisons[operands[1]] == nil:
		abandonLine(args)
	case strings.HasPrefix(operands[1], "-"):
		x, errX := strconv.Atoi(strings.TrimSpace(operands[0]))
		y, errY := strconv.Atoi(strings.TrimSpace(operands[2]))
		if errX != nil || errY != nil {
			return r.fail(malformed, "%s: bad number", r.shellName())
		}
		holds = slices.Contains(comparisons[operands[1]], cmp.Compare(x, y))
	default:
		holds = slices.Contains(comparisons[operands[1]], cmp.Compare(operands[0], operands[2]))
	}
	return statusOf(holds != negated)
}

// doubleBrackets runs the forms of [[ … ]] that mean the same as they do in [ … ].
func doubleBrackets(r *runner, args []string) int {
	operands, closed := args[1:max(1, len(args)-1)], args[len(args)-1] == "]]"
	plain := slices.DeleteFunc(slices.Clone(operands), func(operand string) bool { return operand == "!" })
	isFileTest := len(plain) == 2 && slices.Contains([]string{"-e", "-r", "-f", "-d", "-s", "-n", "-z"}, plain[0])
	isComparison := len(plain) == 3 && !strings.ContainsAny(plain[2], "*?[")
	hasBrackets := r.system.BusyBox() || strings.HasSuffix(r.shellName(), "bash")
	if !closed || !hasBrackets || !isFileTest && !isComparison {
		abandonLine(args)
	}
	return test(r, append([]string{"test"}, operands...))
}

func testOne(r *runner, operator, operand string) bool {
	switch operator {
	case "-n":
		return operand != ""
	case "-z":
		return operand == ""
	case "-e", "-r", "-f", "-d", "-s":
	default:
		abandon("test %s", operator)
	}
	file, err := r.system.Read(r.resolve(operand))
	switch {
	case failed(err):
		return false
	case operator == "-r":
		return !file.Denied
	case operator == "-f":
		return !file.Folder
	case operator == "-d":
		return file.Folder
	case operator == "-s":
		return file.Folder || file.Partial || file.Data != ""
	}
	return true
}
