package sh

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// program is a script as a flat list of instructions, so that the point that a process has reached is one number.
type program struct {
	code    []instruction
	endless []endlessLoop
	// statements is the source of code.
	statements []*syntax.Stmt
	// shell is the name of the shell, or empty for a command that is run without one.
	shell string
	// options holds the letters of the shell's flags, and parameters holds $0, $1 and so on.
	options    string
	parameters []string
	// At most one of these is set. The script then has no code.
	unsupported, syntaxError string
}

type operation int

const (
	runStatement operation = iota
	// awaitStatement runs a statement that is followed by "& wait".
	awaitStatement
	jump
	jumpIfFailed
	jumpIfSucceeded
	negate
	succeed
	// startFor expands the words of a for loop. nextFor takes one word, or jumps if none is left.
	startFor
	nextFor
)

type instruction struct {
	operation operation
	statement *syntax.Stmt
	words     *syntax.WordIter
	target    int
	// tested means that the script checks the statement's status, so set -e does not apply.
	tested bool
}

// endlessLoop is a range of instructions that a process never leaves.
type endlessLoop struct {
	start, end int
	writes     bool
}

// IsShell reports whether a command starts a shell.
func IsShell(command string) bool {
	return slices.Contains([]string{"sh", "ash", "dash", "bash"}, path.Base(command))
}

// load returns the program of a command line.
func load(args []string) *program {
	if !IsShell(args[0]) {
		call := &syntax.CallExpr{}
		for _, arg := range args {
			call.Args = append(call.Args, &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: arg}}})
		}
		return compile([]*syntax.Stmt{{Cmd: call}})
	}
	options, rest := "", args[1:]
	for len(rest) > 0 && strings.HasPrefix(rest[0], "-") {
		options += strings.TrimLeft(rest[0], "-")
		rest = rest[1:]
	}
	var p *program
	switch hasScript := strings.Contains(options, "c"); {
	case strings.Trim(options, "ceuxil") != "":
		p = &program{unsupported: args[0] + " -" + options}
	case hasScript && len(rest) == 0:
		p = &program{syntaxError: "-c requires an argument"}
	case hasScript:
		p = parse(rest[0])
		p.parameters = rest[1:]
	case len(rest) > 0:
		p = &program{unsupported: "the script " + rest[0]}
	default:
		p = parse("cat") // A shell with no script waits for its input to end.
	}
	p.shell = args[0]
	p.options = options
	return p
}

func parse(script string) *program {
	if len(script) > maxScriptBytes {
		return &program{unsupported: "a script of more than 16 KiB"}
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), "")
	if err == nil {
		return compile(file.Stmts)
	}
	_, err = syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
	if mistake, isMistake := errors.AsType[syntax.ParseError](err); isMistake {
		return &program{syntaxError: "syntax error: " + mistake.Text}
	}
	return &program{unsupported: "the syntax of Bash"}
}

// compiler turns lists, conditions and loops into jumps.
type compiler struct {
	program
	// loops holds the loops around the current statement, with the innermost last.
	loops []openLoop
}

type openLoop struct {
	start  int
	breaks []int
}

func compile(statements []*syntax.Stmt) *program {
	c := &compiler{program: program{statements: statements}}
	c.list(statements, false)
	return &c.program
}

func (c *compiler) emit(i instruction) (index int) {
	c.code = append(c.code, i)
	return len(c.code) - 1
}

// land makes an earlier jump go to the next instruction.
func (c *compiler) land(jump int) { c.code[jump].target = len(c.code) }

func (c *compiler) list(statements []*syntax.Stmt, tested bool) {
	for i := 0; i < len(statements); i++ {
		if isAwaited(statements, i) {
			c.emit(instruction{operation: awaitStatement, statement: statements[i], tested: tested})
			i++
		} else {
			c.statement(statements[i], tested)
		}
	}
}

// isAwaited reports whether a statement is the sleep in "sleep 10 & wait", the only background job that is simulated.
func isAwaited(statements []*syntax.Stmt, i int) bool {
	return statements[i].Background && commandName(statements[i]) == "sleep" &&
		i+1 < len(statements) && commandName(statements[i+1]) == "wait"
}

func (c *compiler) statement(s *syntax.Stmt, tested bool) {
	tested = tested || s.Negated
	if len(s.Redirs) > 0 || s.Background || !c.control(s, tested) {
		c.emit(instruction{operation: runStatement, statement: s, tested: tested})
	}
	if s.Negated {
		c.emit(instruction{operation: negate})
	}
}

// control compiles a statement that decides what runs next. It reports false for any other statement.
func (c *compiler) control(s *syntax.Stmt, tested bool) bool {
	switch command := s.Cmd.(type) {
	case *syntax.Block:
		c.list(command.Stmts, tested)
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe {
			return false
		}
		c.statement(command.X, true)
		skip := c.emit(instruction{operation: jumpIf(command.Op == syntax.OrStmt)})
		c.statement(command.Y, tested)
		c.land(skip)
	case *syntax.IfClause:
		c.condition(command, tested)
	case *syntax.WhileClause:
		start := len(c.code)
		c.list(command.Cond, true)
		c.loop(start, c.emit(instruction{operation: jumpIf(command.Until)}), command.Do, tested)
		c.emit(instruction{operation: succeed}) // The status of the condition is not the status of the loop.
		if endless, writes := neverEnds(command); endless {
			c.endless = append(c.endless, endlessLoop{start: start, end: len(c.code) - 1, writes: writes})
		}
	case *syntax.ForClause:
		words := command.Loop.(*syntax.WordIter) // POSIX has no other for loop.
		c.emit(instruction{operation: startFor, words: words})
		start := c.emit(instruction{operation: nextFor, words: words})
		c.loop(start, start, command.Do, tested)
	case *syntax.CallExpr:
		return c.leaveLoop(commandName(s), len(command.Args))
	default:
		return false
	}
	return true
}

func jumpIf(succeeded bool) operation {
	if succeeded {
		return jumpIfSucceeded
	}
	return jumpIfFailed
}

func (c *compiler) condition(clause *syntax.IfClause, tested bool) {
	switch {
	case clause == nil:
		c.emit(instruction{operation: succeed})
	case len(clause.Cond) == 0: // This is the else branch.
		c.list(clause.Then, tested)
	default:
		c.list(clause.Cond, true)
		otherwise := c.emit(instruction{operation: jumpIfFailed})
		c.list(clause.Then, tested)
		end := c.emit(instruction{operation: jump})
		c.land(otherwise)
		c.condition(clause.Else, tested)
		c.land(end)
	}
}

// loop compiles a loop's body. Each round begins at start, and exit is the jump that ends the loop.
func (c *compiler) loop(start, exit int, body []*syntax.Stmt, tested bool) {
	c.loops = append(c.loops, openLoop{start: start})
	c.list(body, tested)
	c.emit(instruction{operation: jump, target: start})
	last := len(c.loops) - 1
	for _, jump := range c.loops[last].breaks {
		c.land(jump)
	}
	c.loops = c.loops[:last]
	c.land(exit)
}

// leaveLoop compiles break and continue. It reports false for any other command.
func (c *compiler) leaveLoop(name string, words int) bool {
	if len(c.loops) == 0 || words != 1 || name != "break" && name != "continue" {
		return false
	}
	loop := &c.loops[len(c.loops)-1]
	c.emit(instruction{operation: succeed})
	index := c.emit(instruction{operation: jump, target: loop.start})
	if name == "break" {
		loop.breaks = append(loop.breaks, index)
	}
	return true
}
