// Package celsize refuses a CEL expression that multiplies its own values, before the expression is compiled.
//
// CEL charges the same for the list [a, a] whatever a holds, and the list shares a instead of copying it. A short and
// cheap expression can therefore double a value forty times. Comparing, formatting or returning that value would then
// take hours, or all the memory of the process, and CEL cannot interrupt it. Kubernetes trusts the administrators who
// write expressions. In the lab, they are strangers who share one process.
//
// The estimate is made from the syntax tree alone, because CEL's macros and its type checker can double their work in
// the same way. It does not know the objects that an expression will read, and assumes that they are small.
// An expression that multiplies a large input, such as s.replace("", s), is stopped while it runs, by [Guard].
package celsize

import (
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

const (
	// maxSize bounds each value that an expression builds. See [extent] for the unit.
	maxSize = 100_000
	// maxWork bounds the sum of the large values that an expression reads, counted once for each turn of a loop.
	maxWork = 1_000_000
	// maxNesting bounds the levels of lists, maps and objects in a value that an expression builds.
	maxNesting = 32
	// maxComputedMaps bounds the maps whose keys are not literals. Each of them can double the size of a type.
	maxComputedMaps = 8
	// maxCopiedNodes bounds the syntax that macros copy.
	maxCopiedNodes = 500
)

var (
	errSize = fmt.Errorf("the lab does not accept an expression that could build a value with more than %d parts",
		maxSize)
	errWork = fmt.Errorf("the lab does not accept an expression that could read more than %d parts of the values "+
		"that it builds", maxWork)
	errNesting = fmt.Errorf("the lab does not accept an expression that builds a value more than %d levels deep",
		maxNesting)
	errComputedMaps = fmt.Errorf("the lab accepts at most %d maps with computed keys in an expression and the "+
		"variables that it uses", maxComputedMaps)
	errCopies    = errors.New("the lab does not accept such a long chain of optMap and optFlatMap calls")
	errVariables = errors.New("the lab accepts 'variables' only in the form variables.NAME, " +
		"with the name of an earlier variable")
	errRedeclared = errors.New("the lab does not accept two variables with the same name")
)

// parser reads Kubernetes' dialect of CEL, and leaves each macro as a call.
var parser = sync.OnceValue(func() *cel.Env {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	env, err := base.StoredExpressionsEnv().Extend(cel.ClearMacros())
	if err != nil {
		panic(err) // The environment does not depend on any input, so this is a bug.
	}
	return env
})

// Check returns the reason why the lab refuses an expression that has no variables, or nil.
// It accepts an expression with a syntax error, so that the compiler can report that error.
func Check(expression string) error {
	_, err := new(Scope).Check(expression)
	return err
}

// Scope holds the variables of an admission policy. The zero value has none.
type Scope struct{ variables map[string]variable }

type variable struct {
	value        extent
	computedMaps int
}

// Check is like the function [Check], for an expression that may use the scope's variables.
// It also estimates how many parts of large values the expression reads, which is work that CEL does not count.
func (s *Scope) Check(expression string) (work int64, err error) {
	w, _ := s.measure(expression)
	return int64(w.work), w.err
}

// Declare checks the expression of a variable, and adds the variable to the scope.
func (s *Scope) Declare(name, expression string) (work int64, err error) {
	if _, found := s.variables[name]; found {
		// The later variable would replace the earlier one, so it could read itself without end.
		return 0, errRedeclared
	}
	if s.variables == nil {
		s.variables = map[string]variable{}
	}
	w, value := s.measure(expression)
	if w.err != nil {
		s.variables[name] = variable{value: scalar} // It is never evaluated.
		return 0, w.err
	}
	s.variables[name] = variable{value, w.computedMaps + w.inheritedMaps}
	return int64(w.work), nil
}

func (s *Scope) measure(expression string) (*walker, extent) {
	w := &walker{scope: s, turns: 1}
	if expression == "" {
		return w, scalar
	}
	parsed, issues := parser().Parse(expression)
	if issues.Err() != nil {
		return w, scalar
	}
	return w, w.measure(parsed.NativeRep().Expr())
}
