package sh

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// These are the limits of a process. A process that passes one is abandoned.
const (
	maxScriptBytes = 16 << 10
	// maxTextBytes limits an expanded word, the data in a pipe, and the sum of the variables.
	maxTextBytes = 64 << 10
	// maxSteps limits the work between two waits. A step is a command, or bytesPerStep of text.
	maxSteps     = 10_000
	bytesPerStep = 128
	// maxDepth limits how far pipes, substitutions and shells are nested.
	maxDepth = 16
	// StepTime is the least time that a step of a loop takes, so a very short sleep cannot make a process costly.
	StepTime = 2 * time.Millisecond
)

// State says what a process is doing.
type State string

// These are the states of a process. The zero value is no process.
const (
	// Sleeping lasts until [Process.Wake].
	Sleeping State = "sleeping"
	// Blocked has no end. The process may be following a file.
	Blocked   State = "blocked"
	Exited    State = "exited"
	Abandoned State = "abandoned"
)

// Process is a command or a script, and the point that it has reached.
type Process struct {
	Args  []string  `json:"Args,omitzero"`
	State State     `json:"State,omitzero"`
	Wake  time.Time `json:"Wake,omitzero"`
	// Status is the exit status of the last command.
	Status int `json:"Status,omitzero"`
	// Unsupported names what an abandoned process could not run.
	Unsupported string `json:"Unsupported,omitzero"`

	// Next is the index of the next instruction. Saved clusters hold it, so a script must always compile the same way.
	Next int `json:"Next,omitzero"`
	// Loops holds the words that are left for each for loop, by the index of the loop's first instruction.
	Loops     map[int][]string  `json:"Loops,omitzero"`
	Variables map[string]string `json:"Variables,omitzero"`
	Exported  []string          `json:"Exported,omitzero"`
	Folder    string            `json:"Folder,omitzero"`
	// Options holds the letters that set has turned on.
	Options string `json:"Options,omitzero"`
	// Trap is the script that handles SIGTERM. Signalled means that the signal has come, and is not handled yet.
	Trap      string `json:"Trap,omitzero"`
	Signalled bool   `json:"Signalled,omitzero"`
	// InWait means that the process sleeps in the command wait, which a signal interrupts.
	InWait bool `json:"InWait,omitzero"`
	// Follows is the file that tail -f follows, and Offset is how much of it has been printed.
	Follows string `json:"Follows,omitzero"`
	Offset  int    `json:"Offset,omitzero"`

	// compiled is derived from Args. It never changes, so copies share it.
	compiled *program
}

// Start returns a process that is about to run a command line in a folder.
func Start(args []string, folder string, now time.Time) Process {
	return Process{Args: args, Folder: folder, State: Sleeping, Wake: now}
}

// Clone returns a copy that can run without changing p.
func (p *Process) Clone() Process {
	clone := *p
	clone.Loops = maps.Clone(p.Loops)
	clone.Variables = maps.Clone(p.Variables)
	clone.Exported = slices.Clip(p.Exported)
	return clone
}

func (p *Process) program() *program {
	if p.compiled == nil {
		p.compiled = load(p.Args)
	}
	return p.compiled
}

// abandonment is the value of the panic that unwinds the interpreter. It names what could not be run.
type abandonment string

// unsetVariable is the value of the panic that ends a script which uses set -u. It is the variable's name.
type unsetVariable string

func abandon(format string, args ...any) { panic(abandonment(fmt.Sprintf(format, args...))) }

// Run continues the process until it waits or ends. It returns the number of steps that it took.
func (p *Process) Run(system System) (steps int) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abandonment:
			p.State = Abandoned
			p.Unsupported = string(cause)
		case unsetVariable:
			system.Print(fmt.Sprintf("%s: %s: parameter not set\n", p.program().shell, cause), true)
			p.State = Exited
			p.Status = 2
		default:
			panic(cause)
		}
	}()
	r := &runner{
		Process: p,
		system:  system,
		steps:   &steps,
		stdout:  func(text string) { system.Print(text, false) },
		stderr:  func(text string) { system.Print(text, true) },
	}
	if p.Follows != "" {
		follow(r)
		return steps
	}
	r.resume()
	if earliest := system.Now().Add(time.Duration(steps) * StepTime); p.State == Sleeping && p.Wake.Before(earliest) {
		p.Wake = earliest
	}
	return steps
}

// Terminate sends SIGTERM. Linux does not deliver it to a container's first process unless that has a handler.
// A shell runs its handler when the current command has ended.
func (p *Process) Terminate(now time.Time) {
	if p.Trap == "" || p.State != Sleeping && p.State != Blocked {
		return
	}
	p.Signalled = true
	if p.InWait {
		const interrupted = 143
		p.Status = interrupted
		p.State = Sleeping
		p.Wake = now
	}
}

// Endless reports whether the process is in a loop that it can never leave, and whether that loop may change files.
func (p *Process) Endless() (endless, writes bool) {
	if p.Next == 0 || p.Signalled || p.hasOption('e') || p.hasOption('u') {
		return false, false
	}
	for _, loop := range p.program().endless {
		if loop.start < p.Next && p.Next <= loop.end {
			return true, loop.writes
		}
	}
	return false, false
}

// TimesItself reports whether the process may read the clock in a form that it can compare or calculate with.
func (p *Process) TimesItself() bool {
	return slices.ContainsFunc(p.Args, func(arg string) bool {
		return strings.Contains(arg, "date") && strings.Contains(arg, "+%")
	})
}

func (p *Process) hasOption(letter byte) bool { return slices.Contains([]byte(p.Options), letter) }

// InLastCommand reports whether the process exits when its current command has ended.
func (p *Process) InLastCommand() bool { return p.Next == len(p.program().code) }
