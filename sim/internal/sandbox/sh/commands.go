package sh

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// command runs one command, and returns its exit status. The first argument is the command's name.
type command func(r *runner, args []string) int

// Commands lists the commands that are simulated, for messages and docs.
const Commands = "cat, cd, curl, date, echo, env, exec, exit, export, false, grep, head, hostname, id, ls, " +
	"mkdir, nslookup, printenv, printf, pwd, rev, rm, seq, set, sh, sleep, sort, tail, tee, test, touch, trap, " +
	"true, wc and wget"

// commands is filled by init, because some commands run others.
var commands map[string]command

func init() {
	commands = map[string]command{
		":": exitWith(0), "true": exitWith(0), "false": exitWith(1),
		"exit": exit, "exec": replaceShell, "set": setOptions, "trap": trap, "sleep": sleep,
		"sh": shell, "ash": shell, "dash": shell, "bash": shell,
		"export": export, "env": env, "printenv": printenv, "hostname": hostname, "id": id, "date": date,
		"echo": echo, "printf": printf, "seq": seq, "test": test, "[": test, "[[": doubleBrackets,
		"cat": cat, "head": head, "tail": tail, "grep": grep, "sort": sortLines, "rev": rev, "wc": wc, "tee": tee,
		"cd": cd, "pwd": pwd, "ls": ls, "touch": touch, "mkdir": mkdir, "rm": rm,
		"nslookup": nslookup, "wget": wget, "curl": curl,
	}
}

// commandFor returns the command that has a name or a path, or nil.
func commandFor(name string) command {
	if folder, base := path.Split(name); folder == "/bin/" || folder == "/usr/bin/" {
		name = base
	}
	return commands[name]
}

// flags holds a command's flags by name. A flag that takes no value has an empty one.
type flags map[string]string

func (f flags) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := f[name]
		return found
	})
}

// parseFlags separates flags from operands. Known lists the flags' names, and a colon follows those that take a value.
// Any other flag abandons the process.
func parseFlags(args []string, known string) (found flags, operands []string) {
	found = flags{}
	names := strings.Fields(known)
	for i := 1; i < len(args); i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' {
			operands = append(operands, arg)
			continue
		}
		for rest := arg[1:]; rest != ""; {
			name := rest[:1]
			if name == "-" {
				name, rest, _ = strings.Cut(rest[1:], "=")
			} else {
				rest = rest[1:]
			}
			switch takesValue := slices.Contains(names, name+":"); {
			case takesValue && rest == "" && i+1 < len(args):
				i++
				found[name] = args[i]
			case takesValue:
				found[name], rest = rest, ""
			case slices.Contains(names, name):
				found[name] = ""
			default:
				abandon("%s %s", args[0], arg)
			}
		}
	}
	return found, operands
}

// abandonLine abandons a process because of the way in which it uses a command.
func abandonLine(args []string) { abandon("%s", strings.Join(args, " ")) }

func exitWith(status int) command { return func(*runner, []string) int { return status } }

func exit(r *runner, args []string) int {
	status := r.Status
	if len(args) > 1 {
		n, err := strconv.ParseUint(args[1], 10, 31)
		if status = int(n % 256); err != nil {
			status = r.fail(2, "%s: exit: Illegal number: %s", r.shellName(), args[1])
		}
	}
	r.exit(status)
	return status
}

// replaceShell is exec. The script ends when the command does.
func replaceShell(r *runner, args []string) int {
	if len(args) == 1 {
		abandon("exec with no command")
	}
	r.Trap = ""
	r.Next = len(r.program().code)
	return r.command(args[1:])
}

// pipefail stands for the option of that name in [Process.Options].
const pipefail = 'o'

func setOptions(r *runner, args []string) int {
	for _, arg := range args[1:] {
		if arg == "pipefail" {
			continue
		}
		if len(arg) < 2 || !strings.Contains("+-", arg[:1]) || strings.Trim(arg[1:], "euxo") != "" {
			abandonLine(args)
		}
		for _, letter := range strings.Split(arg[1:], "") {
			if r.Options = strings.ReplaceAll(r.Options, letter, ""); arg[0] == '-' {
				r.Options += letter
			}
		}
	}
	return 0
}

// trap handles only SIGTERM, because a container gets no other signal that it can catch.
func trap(r *runner, args []string) int {
	if len(args) < 3 || slices.Contains(args[2:], "EXIT") || slices.Contains(args[2:], "0") {
		abandonLine(args)
	}
	for _, signal := range args[2:] {
		if signal == "15" || strings.TrimPrefix(strings.ToUpper(signal), "SIG") == "TERM" {
			r.Trap = strings.TrimPrefix(args[1], "-")
		}
	}
	return 0
}

func sleep(r *runner, args []string) int {
	const forEver = 50 * 365 * 24 * time.Hour
	units := map[string]float64{"": 1, "s": 1, "m": 60, "h": 60 * 60, "d": 24 * 60 * 60}
	if len(args) == 1 {
		return r.fail(1, "sleep: missing operand")
	}
	seconds := 0.0
	for _, arg := range args[1:] {
		number := strings.TrimRight(arg, "smhd")
		n, err := strconv.ParseFloat(number, 64)
		unit := units[arg[len(number):]]
		if err != nil || n < 0 || math.IsNaN(n) || unit == 0 {
			return complain(r, "sleep: invalid number '%s'", "sleep: invalid time interval '%s'", arg)
		}
		seconds += n * unit
	}
	if seconds >= forEver.Seconds() {
		return wait(r, "sleep", Blocked)
	}
	r.Wake = r.system.Now().Add(time.Duration(seconds * float64(time.Second)))
	return wait(r, "sleep", Sleeping)
}

// wait makes the process stop after the current command.
func wait(r *runner, name string, state State) int {
	if r.depth > 0 {
		abandon("%s in a pipe, a subshell or a redirected block", name)
	}
	r.State = state
	return 0
}

// complain prints an error message in the words of BusyBox or of GNU, and returns the exit status 1.
func complain(r *runner, busyBox, gnu string, args ...any) int {
	if r.system.BusyBox() {
		return r.fail(1, busyBox, args...)
	}
	return r.fail(1, gnu, args...)
}

func shell(r *runner, args []string) int {
	if len(args) == 1 {
		abandon("a shell that reads its commands from its input")
	}
	inner := r.child()
	inner.Variables = nil
	inner.Options = ""
	for _, name := range r.environment() {
		if value, isSet := r.Variables[name]; isSet {
			inner.set(name, value)
		}
	}
	return inner.subshell(load(args)).Status
}
