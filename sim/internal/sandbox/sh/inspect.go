package sh

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unsupported names the first thing in a command line that is not simulated, or returns "". It runs nothing, so a
// process can still be abandoned because of a flag, a file or a host.
func Unsupported(args []string) string {
	p := load(args)
	found := p.unsupported
	awaited := map[*syntax.Stmt]bool{}
	for _, i := range p.code {
		awaited[i.statement] = i.operation == awaitStatement
	}
	walk(p.statements, func(node syntax.Node) {
		if s, isStatement := node.(*syntax.Stmt); found == "" && (!isStatement || !awaited[s]) {
			found = unsupportedIn(node)
		}
	})
	return found
}

// unsupportedIn names a node of a script if the node is not simulated. It does not look at the node's children.
func unsupportedIn(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Stmt:
		name := commandName(node)
		isControl := slices.Contains([]string{"", "break", "continue", "wait"}, name)
		switch {
		case node.Background:
			return "a background job"
		case !isControl && commandFor(name) == nil:
			return name
		}
	case *syntax.FuncDecl:
		return "a shell function"
	case *syntax.CaseClause:
		return "case"
	case *syntax.ParamExp:
		defaults := []syntax.ParExpOperator{syntax.DefaultUnset, syntax.DefaultUnsetOrNull}
		if node.Param.Value == "RANDOM" {
			return "$RANDOM"
		} else if node.Exp != nil && !slices.Contains(defaults, node.Exp.Op) {
			return "${" + node.Param.Value + node.Exp.Op.String() + "…}"
		}
	}
	return ""
}

func walk(statements []*syntax.Stmt, visit func(syntax.Node)) {
	for _, s := range statements {
		syntax.Walk(s, func(node syntax.Node) bool {
			visit(node)
			return true
		})
	}
}

// commandName returns the name of a simple command. It returns "" for another statement, or a name that is computed.
func commandName(s *syntax.Stmt) string {
	call, isCall := s.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 {
		return ""
	}
	if quoted, isQuoted := call.Args[0].Parts[0].(*syntax.SglQuoted); isQuoted && len(call.Args[0].Parts) == 1 {
		return quoted.Value
	}
	return call.Args[0].Lit()
}

// neverEnds reports whether a loop certainly goes on for ever, and whether it may change files.
func neverEnds(loop *syntax.WhileClause) (endless, writes bool) {
	constant := []string{"true", ":", "sleep"}
	if loop.Until {
		constant = []string{"false"}
	}
	endless = len(loop.Cond) == 1 && !loop.Cond[0].Negated &&
		slices.Contains(constant, path.Base(commandName(loop.Cond[0])))
	walk(loop.Do, func(node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Redirect:
			writes = writes || node.Op != syntax.DplOut && !strings.HasPrefix(node.Word.Lit(), "/dev/")
		case *syntax.CallExpr:
			switch path.Base(commandName(&syntax.Stmt{Cmd: node})) {
			case "break", "exit", "exec", "set":
				endless = false
			case ".": // The name is computed, or the statement only assigns variables.
				endless = endless && len(node.Args) == 0
			case "touch", "rm", "mkdir", "tee", "wget", "curl", "env", "sh", "bash":
				writes = true
			}
		}
	})
	return endless, writes
}
