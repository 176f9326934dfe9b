package sh

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Commands that only rewritten statements call.
const (
	// substitute keeps its input as a file, and prints that file's name.
	substitute = "oplab-substitute"
	// declare runs export, local or a similar builtin, with arguments that are known only at run time.
	declare = "oplab-declare"
)

// prepare expands a statement's aliases, and rewrites or refuses syntax that would make the interpreter use the host.
func prepare(s *shell, statement *syntax.Stmt) (statements []*syntax.Stmt, err error) {
	statements = []*syntax.Stmt{statement}
	if s.aliases.expandIn(statement) {
		program, err := parse(printed(statement))
		if err != nil {
			return nil, err
		}
		statements = program.Stmts
	}
	heredocs := map[*syntax.Word]bool{}
	syntax.Walk(&syntax.File{Stmts: statements}, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			if clause, ok := node.Cmd.(*syntax.DeclClause); ok {
				node.Cmd = declaration(clause)
			}
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				node.Value.Parts = quoteEscapes(node.Value.Parts)
			}
		case *syntax.Redirect:
			if node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc {
				heredocs[node.Word], heredocs[node.Hdoc] = true, true
			}
		case *syntax.Word:
			if !heredocs[node] {
				node.Parts = prepareWord(node.Parts)
			}
		case *syntax.ProcSubst:
			err = errors.New(">(…) is not available in this lab; use a pipe or a file")
		case *syntax.UnaryTest:
			if slices.Contains(ownerTests, node.Op.String()) {
				err = fmt.Errorf("[[ %s ]] is not available in this lab; use -e, -f or -d", node.Op)
			}
		case *syntax.ForClause:
			if node.Select {
				s.stdin.listen()
			}
		}
		return true
	})
	return statements, err
}

// quoteEscapes puts each escaped character in quotes, because the interpreter keeps the backslashes of an assignment.
func quoteEscapes(parts []syntax.WordPart) (quoted []syntax.WordPart) {
	for _, part := range parts {
		literal, ok := part.(*syntax.Lit)
		if !ok {
			quoted = append(quoted, part)
			continue
		}
		rest := *literal
		for at := oneEscape.FindStringIndex(rest.Value); at != nil; at = oneEscape.FindStringIndex(rest.Value) {
			character := rest.Value[at[0]+1 : at[1]]
			var inQuotes syntax.WordPart = &syntax.SglQuoted{Value: character}
			if character == "'" {
				inQuotes = &syntax.DblQuoted{Parts: word(character).Parts}
			}
			quoted = append(quoted, &syntax.Lit{ValuePos: rest.ValuePos, Value: rest.Value[:at[0]]}, inQuotes)
			rest.Value = rest.Value[at[1]:]
		}
		quoted = append(quoted, &rest)
	}
	return quoted
}

var oneEscape = regexp.MustCompile(`\\.`)

// homeOfUser finds a tilde that could make the interpreter look up a user on the host.
var homeOfUser = regexp.MustCompile(`~[^/]`)

func prepareWord(parts []syntax.WordPart) (prepared []syntax.WordPart) {
	for _, part := range parts {
		switch original := part.(type) {
		case *syntax.ProcSubst:
			if original.Op == syntax.CmdIn {
				part = asFile(original)
			}
		case *syntax.Lit:
			// An empty quoted string after the tilde keeps the interpreter from expanding ~NAME.
			rest := *original
			for at := homeOfUser.FindStringIndex(rest.Value); at != nil; at = homeOfUser.FindStringIndex(rest.Value) {
				throughTilde := &syntax.Lit{ValuePos: rest.ValuePos, Value: rest.Value[:at[0]+1]}
				prepared = append(prepared, throughTilde, &syntax.SglQuoted{})
				rest.Value = rest.Value[at[0]+1:]
			}
			part = &rest
		}
		prepared = append(prepared, part)
	}
	return prepared
}

func word(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

// asFile turns <(LIST) into "$({ LIST; } | oplab-substitute)".
func asFile(process *syntax.ProcSubst) syntax.WordPart {
	call := func(name string) *syntax.Stmt {
		return &syntax.Stmt{Cmd: &syntax.CallExpr{Args: []*syntax.Word{word(name)}}}
	}
	list := &syntax.Stmt{Cmd: &syntax.Block{Stmts: append(process.Stmts, call(":"))}}
	pipe := &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: syntax.Pipe, X: list, Y: call(substitute)}}
	return &syntax.DblQuoted{Parts: []syntax.WordPart{&syntax.CmdSubst{Stmts: []*syntax.Stmt{pipe}}}}
}

// declaration moves the arguments that are known only at run time, as in export $(cat .env), into a call of declare.
// The interpreter would otherwise expand a tilde in their values.
func declaration(clause *syntax.DeclClause) syntax.Command {
	late := &syntax.CallExpr{Args: []*syntax.Word{word(declare), word(clause.Variant.Value)}}
	var flags, rest []*syntax.Assign
	for _, arg := range clause.Args {
		switch {
		case arg.Name != nil:
			rest = append(rest, arg)
			continue
		case declareFlag.MatchString(arg.Value.Lit()):
			flags = append(flags, arg)
		}
		late.Args = append(late.Args, arg.Value)
	}
	switch {
	case len(flags)+len(rest) == len(clause.Args):
		return clause
	case len(rest) == 0:
		return late
	}
	clause.Args = append(flags, rest...)
	return &syntax.Block{Stmts: []*syntax.Stmt{{Cmd: late}, {Cmd: clause}}}
}

var declareFlag = regexp.MustCompile(`^[-+][a-zA-Z]+$`)

// prepareText is prepare for text that the interpreter will parse itself.
func prepareText(s *shell, text string) (string, error) {
	program, err := parse(text)
	if err != nil {
		return "", err
	}
	var prepared strings.Builder
	for _, statement := range program.Stmts {
		statements, err := prepare(s, statement)
		if err != nil {
			return "", err
		}
		prepared.WriteString(printed(&syntax.File{Stmts: statements}))
	}
	return prepared.String(), nil
}
