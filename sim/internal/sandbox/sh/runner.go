package sh

import (
	"cmp"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// runner runs a process until it waits or ends.
type runner struct {
	*Process
	system System
	// stdin is nil unless the input is a pipe or a file.
	stdin          *string
	stdout, stderr func(string)
	steps          *int
	// depth is zero for the script itself. Anything deeper must end without waiting.
	depth int
	// exitedEarly means that the process has exited before the end of its script.
	exitedEarly bool
	// substituted is the status of the last command substitution.
	substituted int
}

// running is the state of a process during a call of [Process.Run].
const running State = "running"

// spend counts one step, and the cost of handling some bytes.
func (r *runner) spend(bytes int) {
	*r.steps += 1 + bytes/bytesPerStep
	if bytes > maxTextBytes {
		abandon("a command that handles more than 64 KiB")
	}
	if *r.steps > maxSteps {
		abandon("more than %d steps without a sleep", maxSteps)
	}
}

func (r *runner) resume() {
	p := r.program()
	r.State = running
	r.InWait = false
	switch {
	case p.unsupported != "":
		abandon("%s", p.unsupported)
	case p.syntaxError != "":
		r.exit(r.fail(2, "%s: %s", p.shell, p.syntaxError))
	case r.Signalled:
		r.Signalled = false
		if handler := r.subshell(parse(r.Trap)); handler.exitedEarly {
			r.exit(handler.Status)
		}
	case r.Next == 0:
		r.Options += p.options
	}
	for r.State == running && r.Next < len(p.code) {
		r.spend(0)
		r.Next++
		r.perform(p.code[r.Next-1])
	}
	if r.State == running {
		r.State = Exited
	}
}

func (r *runner) perform(i instruction) {
	switch i.operation {
	case runStatement, awaitStatement:
		r.InWait = i.operation == awaitStatement
		r.Status = r.statement(i.statement)
		if r.Status != 0 && !i.tested && r.hasOption('e') {
			r.exit(r.Status)
		}
	case jump, jumpIfFailed, jumpIfSucceeded:
		if i.operation == jump || i.operation == jumpIf(r.Status == 0) {
			r.Next = i.target
		}
	case negate:
		r.Status = statusOf(r.Status != 0)
	case succeed:
		r.Status = 0
	case startFor:
		if r.Loops == nil {
			r.Loops = map[int][]string{}
		}
		r.Loops[r.Next] = r.fields(i.words.Items)
		r.Status = 0
	case nextFor:
		if left := r.Loops[r.Next-1]; len(left) > 0 {
			r.set(i.words.Name.Value, left[0])
			r.Loops[r.Next-1] = left[1:]
		} else {
			r.Next = i.target
		}
	}
}

func (r *runner) exit(status int) {
	r.Status = status
	r.State = Exited
	r.exitedEarly = true
}

// fail prints an error message, and returns the status.
func (r *runner) fail(status int, format string, args ...any) int {
	r.stderr(fmt.Sprintf(format, args...) + "\n")
	return status
}

func (r *runner) print(text string) {
	r.spend(len(text))
	r.stdout(text)
}

// shellName is the name that the shell uses in its own messages.
func (r *runner) shellName() string { return cmp.Or(r.program().shell, "sh") }

// statement runs a command with its redirections.
func (r *runner) statement(s *syntax.Stmt) (status int) {
	if what := unsupportedIn(s); s.Background && !r.InWait {
		abandon("%s", what)
	}
	stdin, stdout, stderr := r.stdin, r.stdout, r.stderr
	defer func() { r.stdin, r.stdout, r.stderr = stdin, stdout, stderr }()
	for _, redirection := range s.Redirs {
		if !redirect(r, redirection) {
			return 1
		}
	}
	switch command := s.Cmd.(type) {
	case nil:
		return 0
	case *syntax.CallExpr:
		return r.call(command)
	case *syntax.Subshell:
		return r.subshell(compile(command.Stmts)).Status
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe {
			output, first := r.capture([]*syntax.Stmt{command.X})
			r.stdin = &output
			status = r.subshell(compile([]*syntax.Stmt{command.Y})).Status
			if status == 0 && r.hasOption(pipefail) {
				return first
			}
			return status
		}
	case *syntax.FuncDecl, *syntax.CaseClause:
		abandon("%s", unsupportedIn(command))
	}
	// A block or a loop with redirections runs as a whole, but its variables and its exit are the script's.
	block := r.subshell(compile([]*syntax.Stmt{{Cmd: s.Cmd}}))
	r.Variables = block.Variables
	if block.exitedEarly {
		r.exit(block.Status)
	}
	return block.Status
}

// call runs a simple command. Assignments before it last only as long as the command does.
func (r *runner) call(call *syntax.CallExpr) int {
	args := r.fields(call.Args)
	target := r
	if len(args) > 0 && len(call.Assigns) > 0 {
		target = r.child()
	}
	status := 0
	for _, assignment := range call.Assigns {
		r.substituted = 0
		target.set(assignment.Name.Value, r.text(assignment.Value))
		status = r.substituted
		if target != r {
			target.export(assignment.Name.Value)
		}
	}
	if len(args) == 0 {
		return status
	}
	if r.hasOption('x') {
		r.stderr("+ " + strings.Join(args, " ") + "\n")
	}
	return target.command(args)
}

func (r *runner) command(args []string) int {
	const notFound = 127
	run := commandFor(args[0])
	switch lacks := r.system.Lacks(args[0]); {
	case lacks && r.system.BusyBox():
		return r.fail(notFound, "%s: %s: not found", r.shellName(), args[0])
	case lacks && strings.HasSuffix(r.shellName(), "bash"):
		return r.fail(notFound, "%s: line 1: %s: command not found", r.shellName(), args[0])
	case lacks:
		return r.fail(notFound, "%s: 1: %s: not found", r.shellName(), args[0])
	case run == nil:
		abandon("%s", args[0])
	}
	return run(r, args)
}

// child returns a runner with a copy of the variables.
func (r *runner) child() *runner {
	if r.depth >= maxDepth {
		abandon("commands that are nested more than %d deep", maxDepth)
	}
	r.spend(len(r.Variables) + len(r.Loops))
	child := *r
	child.Process = new(r.Clone())
	child.depth++
	return &child
}

// subshell runs a program to its end, with a copy of the variables.
func (r *runner) subshell(p *program) *runner {
	child := r.child()
	r.spend(len(p.code))
	if p.shell == "" {
		p.shell = r.program().shell
		p.parameters = r.program().parameters
	}
	child.compiled = p
	child.Next = 0
	child.Signalled = false
	child.resume()
	return child
}

// capture runs statements in a subshell, and returns what they print.
func (r *runner) capture(statements []*syntax.Stmt) (output string, status int) {
	var text strings.Builder
	defer func(stdout func(string)) { r.stdout = stdout }(r.stdout)
	r.stdout = func(more string) { text.WriteString(more) }
	status = r.subshell(compile(statements)).Status
	r.spend(text.Len())
	return text.String(), status
}

func statusOf(succeeded bool) int {
	if succeeded {
		return 0
	}
	return 1
}
