package sh

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// get returns a variable, or a special parameter such as $? or $1.
func (r *runner) get(name string) (value string, isSet bool) {
	parameters := r.program().parameters
	if len(parameters) == 0 {
		parameters = []string{r.shellName()}
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(parameters) {
		return parameters[n], true
	}
	switch name {
	case "?":
		return strconv.Itoa(r.Status), true
	case "#":
		return strconv.Itoa(len(parameters) - 1), true
	case "@", "*":
		return strings.Join(parameters[1:], " "), true
	case "$":
		return "1", true
	case "PWD":
		return workingFolder(r), true
	case "RANDOM", "SECONDS":
		abandon("$%s", name)
	}
	if value, isSet = r.Variables[name]; isSet {
		return value, true
	}
	environment := r.system.Environ()
	r.spend(len(environment))
	for _, variable := range slices.Backward(environment) {
		if key, value, _ := strings.Cut(variable, "="); key == name {
			return value, true
		}
	}
	return "", false
}

func (r *runner) set(name, value string) {
	if r.Variables == nil {
		r.Variables = map[string]string{}
	}
	r.Variables[name] = strings.ToValidUTF8(value, "?") // A process is saved as JSON.
	size := 0
	for name, value := range r.Variables {
		size += len(name) + len(value)
	}
	r.spend(size)
}

func (r *runner) export(name string) {
	if !slices.Contains(r.Exported, name) {
		r.Exported = append(r.Exported, name)
	}
}

// environment returns the names of the variables that a command inherits.
func (r *runner) environment() (names []string) {
	seen := map[string]bool{}
	for _, variable := range slices.Concat(r.system.Environ(), r.Exported) {
		if name, _, _ := strings.Cut(variable, "="); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// calculate evaluates the expression in $((…)).
func (r *runner) calculate(expression syntax.ArithmExpr) int64 {
	switch e := expression.(type) {
	case *syntax.ParenArithm:
		return r.calculate(e.X)
	case *syntax.Word:
		text := r.text(e)
		if syntax.ValidName(text) {
			text, _ = r.get(text)
		}
		if n, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(text), "0"), 0, 64); err == nil {
			return n
		}
	case *syntax.UnaryArithm:
		if e.Op == syntax.Minus {
			return -r.calculate(e.X)
		}
	case *syntax.BinaryArithm:
		switch x, y := r.calculate(e.X), r.calculate(e.Y); {
		case e.Op == syntax.Add:
			return x + y
		case e.Op == syntax.Sub:
			return x - y
		case e.Op == syntax.Mul:
			return x * y
		case e.Op == syntax.Quo && y != 0:
			return x / y
		case e.Op == syntax.Rem && y != 0:
			return x % y
		}
	}
	abandon("arithmetic other than +, -, *, / and %% of whole numbers")
	return 0
}
