// Package tools holds the text and file tools of the lab's shell. They follow GNU's flags, output
// and exit statuses, and use nothing outside their [command.Call].
//
// A tool is a function that declares its flags and returns the [action] that uses them.
package tools

import (
	"context"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/command"
)

// Tool is a command, with the information that help and Tab completion need.
type Tool struct {
	Run     command.Func
	Summary string
	// Flags holds every spelling, such as "-n" and "--lines".
	Flags []string
}

// All holds the tools by name.
var All = build([]definition{
	{
		name:       "awk",
		usage:      "PROGRAM [FILE]...",
		summary:    "Pick and print the fields of lines",
		define:     awkTool,
		failure:    2,
		flagsFirst: true,
	},
	{name: "base64", usage: "[FILE]", summary: "Encode or decode base64", define: base64Tool},
	{name: "basename", usage: "NAME [SUFFIX]", summary: "Print the last part of a path", define: basename},
	{name: "cat", usage: "[FILE]...", summary: "Print files", define: cat},
	{
		name:        "chmod",
		usage:       "MODE FILE...",
		summary:     "Check that files exist; they have no modes here",
		define:      chmod,
		dashOperand: fileMode.MatchString,
	},
	{name: "clear", summary: "Clear the terminal", define: clearTool},
	{name: "column", usage: "[FILE]...", summary: "Line up text in a table, with -t", define: column},
	{name: "comm", usage: "FILE1 FILE2", summary: "Compare two sorted files", define: comm},
	{name: "cp", usage: "SOURCE... TARGET", summary: "Copy files and folders", define: cp},
	{name: "curl", usage: "URL...", summary: "Print a file of the offline web", define: curl, failure: 2},
	{name: "cut", usage: "[FILE]...", summary: "Print some fields or characters of each line", define: cut},
	{name: "date", usage: "[+FORMAT]", summary: "Print the cluster's time", define: date},
	{
		name:    "diff",
		usage:   "FILE1 FILE2",
		summary: "Compare files or folders line by line",
		define:  diffTool,
		failure: 2,
	},
	{name: "dirname", usage: "NAME...", summary: "Print a path without its last part", define: dirname},
	{
		name:       "egrep",
		usage:      "PATTERN [FILE]...",
		summary:    "The same as grep -E",
		define:     egrep,
		failure:    2,
		numberFlag: "context",
	},
	{
		name:       "env",
		usage:      "[NAME=VALUE]... [COMMAND [ARG]...]",
		summary:    "Print the exported variables, or run a command with others",
		define:     env,
		failure:    125,
		flagsFirst: true,
	},
	{name: "envsubst", usage: "['$NAME...']", summary: "Fill in exported variables in text", define: envsubst},
	{
		name:        "expr",
		usage:       "EXPRESSION",
		summary:     "Calculate with integers, and compare or match strings",
		define:      expr,
		failure:     2,
		flagsFirst:  true,
		dashOperand: func(arg string) bool { return arg != "--help" },
	},
	{
		name:       "grep",
		usage:      "PATTERN [FILE]...",
		summary:    "Print the lines that match a pattern",
		define:     grep,
		failure:    2,
		numberFlag: "context",
	},
	{name: "gunzip", summary: "Unpack gzipped input", define: gunzip},
	{name: "head", usage: "[FILE]...", summary: "Print the first lines", define: head, numberFlag: "lines"},
	{name: "jq", usage: "FILTER [FILE]...", summary: "Query and reshape JSON", define: jq, failure: 2},
	{name: "less", usage: "[FILE]...", summary: "Print files; the terminal scrolls", define: less},
	{name: "ls", usage: "[FILE]...", summary: "List files", define: ls, failure: 2},
	{name: "mkdir", usage: "FOLDER...", summary: "Make folders", define: mkdir},
	{name: "more", usage: "[FILE]...", summary: "Print files; the terminal scrolls", define: less},
	{name: "mv", usage: "SOURCE... TARGET", summary: "Move or rename files and folders", define: mv},
	{
		name:       "openssl",
		usage:      "genrsa|req|x509",
		summary:    "Make and read keys and certificates; try openssl x509 -help",
		define:     openssl,
		oneDash:    true,
		flagsFirst: true,
	},
	{name: "printenv", usage: "[NAME]...", summary: "Print exported variables", define: printenv, failure: 2},
	{name: "rm", usage: "FILE...", summary: "Remove files and folders", define: rm},
	{name: "rmdir", usage: "FOLDER...", summary: "Remove empty folders", define: rmdir},
	{name: "sed", usage: "SCRIPT [FILE]...", summary: "Edit text line by line", define: sedTool},
	{
		name:        "seq",
		usage:       "[FIRST [STEP]] LAST",
		summary:     "Print a sequence of numbers",
		define:      seq,
		flagsFirst:  true,
		dashOperand: decimal.MatchString,
	},
	{name: "sleep", usage: "DURATION...", summary: "Let the cluster's time pass", define: sleep},
	{name: "sort", usage: "[FILE]...", summary: "Sort lines", define: sortTool, failure: 2},
	{name: "tail", usage: "[FILE]...", summary: "Print the last lines", define: tail, numberFlag: "lines"},
	{name: "tee", usage: "[FILE]...", summary: "Copy the input to files, and print it", define: tee},
	{
		name:       "timeout",
		usage:      "DURATION COMMAND [ARG]...",
		summary:    "Stop a command after some of the cluster's time",
		define:     timeout,
		failure:    125,
		flagsFirst: true,
	},
	{name: "touch", usage: "FILE...", summary: "Make empty files", define: touch},
	{name: "tr", usage: "SET1 [SET2]", summary: "Replace, squeeze or delete characters", define: tr, flagsFirst: true},
	{name: "uniq", usage: "[FILE]", summary: "Drop or count repeated lines", define: uniq},
	{
		name:       "watch",
		usage:      "COMMAND",
		summary:    "Run a command again and again, until Ctrl-C",
		define:     watch,
		flagsFirst: true,
	},
	{name: "wc", usage: "[FILE]...", summary: "Count lines, words and bytes", define: wc},
	{name: "wget", usage: "URL...", summary: "Save a file of the offline web", define: wget, failure: 2},
	{
		name:       "xargs",
		usage:      "[COMMAND [ARG]...]",
		summary:    "Run a command with arguments from the input",
		define:     xargs,
		flagsFirst: true,
	},
	{name: "yq", usage: "[eval] [EXPRESSION] [FILE]...", summary: "Query YAML", define: yq, shortEquals: true},
	{name: "zcat", usage: "[FILE]...", summary: "Print gzipped files", define: zcat},
})

// An action does a tool's work, once its flags are parsed. Its error is printed after the tool's name.
type action func(r *run) error

type definition struct {
	name, usage, summary string
	define               func(*pflag.FlagSet) action
	// failure is the exit status after an error, if that is not 1.
	failure int
	// flagsFirst ends the flags at the first operand. A tool that runs another command needs this.
	flagsFirst bool
	// numberFlag is the flag that a bare number such as -3 sets.
	numberFlag string
	// oneDash is for a tool whose long flags start with a single dash.
	oneDash bool
	// shortEquals reads -o=json as -o json.
	shortEquals bool
	// dashOperand, if set, recognizes the operands that look like flags, such as a negative number.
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
