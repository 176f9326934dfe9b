// Package tools holds the text and file tools of the lab's shell. They follow GNU's flags, output
// and exit statuses, and reach nothing but their [command.Call].
//
// A tool is a function that declares its flags and returns the [action] that uses them.
package tools

import (
	"context"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/command"
)

// Tool is a command, and what help and Tab completion say of it.
type Tool struct {
	Run     command.Func
	Summary string
	// Flags holds every spelling, such as "-n" and "--lines".
	Flags []string
}

// All holds the tools by name.
var All = build([]definition{
	{name: "base64", usage: "[FILE]", summary: "Encode or decode base64", define: base64Tool},
	{name: "cat", usage: "[FILE]...", summary: "Print files", define: cat},
	{name: "curl", usage: "URL...", summary: "Print a file of the offline web", define: curl, failure: 2},
	{name: "cut", usage: "[FILE]...", summary: "Print some fields or characters of each line", define: cut},
	{name: "egrep", usage: "PATTERN [FILE]...", summary: "The same as grep -E", define: egrep, failure: 2, numberFlag: "context"},
	{name: "grep", usage: "PATTERN [FILE]...", summary: "Print the lines that match a pattern", define: grep, failure: 2, numberFlag: "context"},
	{name: "head", usage: "[FILE]...", summary: "Print the first lines", define: head, numberFlag: "lines"},
	{name: "less", usage: "[FILE]...", summary: "Print files; the terminal scrolls", define: less},
	{name: "mkdir", usage: "FOLDER...", summary: "Make folders", define: mkdir},
	{name: "more", usage: "[FILE]...", summary: "Print files; the terminal scrolls", define: less},
	{name: "sed", usage: "SCRIPT [FILE]...", summary: "Edit text line by line", define: sedTool},
	{name: "sleep", usage: "DURATION...", summary: "Let the cluster's time pass", define: sleep},
	{name: "sort", usage: "[FILE]...", summary: "Sort lines", define: sortTool, failure: 2},
	{name: "tail", usage: "[FILE]...", summary: "Print the last lines", define: tail, numberFlag: "lines"},
	{name: "tr", usage: "SET1 [SET2]", summary: "Replace, squeeze or delete characters", define: tr, flagsFirst: true},
	{name: "wc", usage: "[FILE]...", summary: "Count lines, words and bytes", define: wc},
	{name: "wget", usage: "URL...", summary: "Save a file of the offline web", define: wget, failure: 2},
})

// An action does a tool's work, once its flags are parsed. Its error is printed after the tool's name.
type action func(r *run) error

type definition struct {
	name, usage, summary string
	define               func(*pflag.FlagSet) action
	// failure is the exit status after an error, if that is not 1.
	failure int
	// flagsFirst ends the flags at the first operand, as a tool that runs a command needs.
	flagsFirst bool
	// numberFlag is the flag that a bare number such as -3 sets.
	numberFlag string
	// oneDash is for a tool whose long flags start with a single dash.
	oneDash bool
	// dashOperand, if set, picks out the operands that look like flags, such as a negative number.
	dashOperand func(arg string) bool
}

func build(definitions []definition) map[string]Tool {
	all := map[string]Tool{}
	for _, d := range definitions {
		all[d.name] = Tool{Run: d.run, Summary: d.summary, Flags: d.flagNames()}
	}
	return all
}

func (d definition) run(ctx context.Context, c *command.Call) int {
	r := newRun(ctx, c, d.name, max(d.failure, 1))
	defer r.stop(nil)
	flags, act := d.flags()
	err := d.parse(flags, c.Args)
	if help, _ := flags.GetBool("help"); help && err == nil {
		r.print(d.help(flags))
	} else if err == nil {
		r.operands = flags.Args()
		err = act(r)
	}
	return r.finish(err)
}
