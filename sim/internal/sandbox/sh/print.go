package sh

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\033`, "\033")

func echo(r *runner, args []string) int {
	// In Debian's images sh is dash, whose echo always replaces escapes and has no flag for that.
	shell := path.Base(r.program().shell)
	isDash := !r.system.BusyBox() && (shell == "sh" || shell == "dash")
	known, options := "neE", ""
	if isDash {
		known = "n"
	}
	for args = args[1:]; len(args) > 0; args = args[1:] {
		letters, isFlag := strings.CutPrefix(args[0], "-")
		if !isFlag || letters == "" || strings.Trim(letters, known) != "" {
			break
		}
		options += letters
	}
	text := strings.Join(args, " ")
	if isDash || strings.Contains(options, "e") {
		text = escapes.Replace(text)
	}
	if !strings.Contains(options, "n") {
		text += "\n"
	}
	r.print(text)
	return 0
}

var directive = regexp.MustCompile(`%[-0]?\d{0,3}.?`)

// printf repeats its format until every argument has been used.
func printf(r *runner, args []string) int {
	if len(args) < 2 {
		abandonLine(args)
	}
	values := args[2:]
	next := func() (value string) {
		if len(values) > 0 {
			value, values = values[0], values[1:]
		}
		return value
	}
	for {
		before := len(values)
		r.print(directive.ReplaceAllStringFunc(escapes.Replace(args[1]), func(verb string) string {
			r.spend(0)
			switch verb[len(verb)-1] {
			case '%':
				return "%"
			case 's':
				return fmt.Sprintf(verb, next())
			case 'd':
				if n, err := strconv.Atoi(cmp.Or(next(), "0")); err == nil {
					return fmt.Sprintf(verb, n)
				}
			}
			abandon("printf %s", verb)
			return ""
		}))
		if len(values) == 0 || len(values) == before {
			return 0
		}
	}
}

func seq(r *runner, args []string) int {
	for _, number := range sequence(r, args[1:]) {
		r.stdout(number + "\n")
	}
	return 0
}

// sequence returns the numbers for the operands of seq, which are [FIRST [INCREMENT]] LAST.
func sequence(r *runner, operands []string) (numbers []string) {
	var given []int64
	for _, operand := range operands {
		n, err := strconv.ParseInt(operand, 10, 32)
		if err != nil {
			abandon("seq %s", operand)
		}
		given = append(given, n)
	}
	first, step := int64(1), int64(1)
	switch len(given) {
	case 1:
	case 2:
		first = given[0]
	case 3:
		first, step = given[0], given[1]
	default:
		abandon("seq with %d operands", len(given))
	}
	for n, last := first, given[len(given)-1]; step >= 0 && n <= last || step < 0 && n >= last; n += step {
		r.spend(0)
		numbers = append(numbers, strconv.FormatInt(n, 10))
	}
	return numbers
}

// dateLayouts holds Go's layout for each directive of date.
var dateLayouts = map[string]string{
	"%Y": "2006", "%y": "06", "%m": "01", "%d": "02", "%e": "_2", "%H": "15", "%M": "04", "%S": "05",
	"%a": "Mon", "%A": "Monday", "%b": "Jan", "%B": "January", "%Z": "MST", "%z": "-0700",
	"%F": time.DateOnly, "%T": time.TimeOnly, "%D": "01/02/06", "%R": "15:04", "%%": "%",
}

func date(r *runner, args []string) int {
	options, operands := parseFlags(args, "u utc R")
	now := r.system.Now().UTC()
	switch {
	case options.has("R"):
		r.print(now.Format(time.RFC1123Z) + "\n")
	case len(operands) == 0:
		r.print(now.Format(time.UnixDate) + "\n")
	case len(operands) > 1 || !strings.HasPrefix(operands[0], "+"):
		abandonLine(args)
	default:
		r.print(directive.ReplaceAllStringFunc(operands[0][1:], func(verb string) string {
			if verb == "%s" {
				return strconv.FormatInt(now.Unix(), 10)
			}
			if dateLayouts[verb] == "" {
				abandon("date +%s", verb)
			}
			return now.Format(dateLayouts[verb])
		}) + "\n")
	}
	return 0
}
