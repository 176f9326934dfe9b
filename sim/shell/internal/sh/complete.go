package sh

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"oplab/internal/terminal/memfs"
	"oplab/sim/shell/internal/command"
	"oplab/sim/shell/internal/link"
	"oplab/sim/shell/internal/tools"
)

// maxCandidates is the most completions that Tab returns.
const maxCandidates = 500

var (
	// token matches a word, with its quotes and escapes, or an operator.
	// The parser is not used, because text that is still being typed may not parse.
	token = regexp.MustCompile(`(?s)(?:\\.|'[^']*'?|"[^"]*"?|[^\s|;&()<>'"\\])+|[|;&()<>\n]`)
	// quoting matches the quotes and backslashes that the shell removes from a word.
	quoting = regexp.MustCompile(`(?s)\\(.)|['"]`)
	// special matches the characters that must be escaped inside a word.
	special = regexp.MustCompile("[\\s|;&()<>'\"\\\\$`*?\\[\\]{}#!]")
	// beforeCommand matches the words after which a command is still to come.
	beforeCommand = regexp.MustCompile(`^(\w+=.*|do|then|else|if|while|until|time|watch|xargs|!|\{)$`)
)

// complete finds the ways to finish the last word of a job's text.
func complete(ctx context.Context, host link.Host, job link.Job) link.Result {
	state := job.State
	if state.Dir == "" {
		state = initialState(0)
	}
	words, start := commandAtEnd(job.Text)
	if len(words) > 1 {
		words, _ = commandAtEnd(expandAlias(state.Aliases, words[0]) + " " + strings.Join(escaped(words[1:]), " "))
	}
	c := baseCall(ctx, host, state.Dir, variables(state.Vars))
	c.Name = words[0]
	c.Args = words[1:]
	c.Files = memfs.In(host.Files(ctx), state.Dir)
	last := words[len(words)-1]

	var candidates []string
	orFiles := true
	programs := (&shell{}).programs()
	switch program := programs[c.Name]; {
	case len(words) == 1 && !strings.Contains(last, "/"):
		delete(programs, substitute)
		candidates = slices.AppendSeq(slices.Collect(maps.Keys(programs)), maps.Keys(state.Aliases))
		candidates = append(candidates, everydayBuiltins...)
		orFiles = false
	case len(words) > 1 && program.complete != nil:
		candidates, orFiles = program.complete(ctx, c)
	}
	if orFiles {
		candidates = append(candidates, filesFor(c.Files, last)...)
	}

	candidates = slices.DeleteFunc(candidates, func(word string) bool { return !strings.HasPrefix(word, last) })
	slices.Sort(candidates)
	candidates = escaped(slices.Compact(candidates))
	for i, word := range candidates {
		if !strings.HasSuffix(word, "/") && !strings.HasSuffix(word, "=") {
			candidates[i] += " "
		}
	}
	return link.Result{Start: start, Words: candidates[:min(len(candidates), maxCandidates)]}
}

var everydayBuiltins = []string{"cd", "echo", "exit", "export", "printf", "pwd", "read", "source", "test", "unset"}

// commandAtEnd returns the words of the last command in text, and the offset of the last word, which may be empty.
// After a redirection it returns the command ":", whose arguments are completed as file names.
func commandAtEnd(text string) (words []string, start int) {
	start = len(text)
	end := -1
	for _, at := range token.FindAllStringIndex(text, -1) {
		switch word := text[at[0]:at[1]]; {
		case word == "<" || word == ">":
			words = []string{":"}
		case strings.Contains("|;&()\n", word), len(words) == 0 && at[1] < len(text) && beforeCommand.MatchString(word):
			words = nil
		default:
			words = append(words, quoting.ReplaceAllString(word, "$1"))
			start, end = at[0], at[1]
		}
	}
	if end < len(text) {
		return append(words, ""), len(text)
	}
	return words, start
}

func escaped(words []string) []string {
	for i, word := range words {
		words[i] = special.ReplaceAllString(word, `\$0`)
	}
	return words
}

// filesFor returns the paths in the folder that a partly typed word names. For --flag=NAME, each path keeps the flag.
func filesFor(files memfs.Files, word string) (names []string) {
	flag := ""
	if at := strings.LastIndex(word, "="); strings.HasPrefix(word, "-") {
		flag, word = word[:at+1], word[at+1:]
	}
	dir, base := path.Split(word)
	where := dir + "."
	if rest, inHome := strings.CutPrefix(where, "~/"); inHome {
		where = path.Join(memfs.Home, rest)
	}
	entries, _ := files.ReadDir(where) // A folder that is not there has no names.
	for _, entry := range entries {
		if entry.IsDir {
			entry.Name += "/"
		}
		if (base != "" || !strings.HasPrefix(entry.Name, ".")) && !strings.Contains(entry.Name, "\n") {
			names = append(names, flag+dir+entry.Name)
		}
	}
	return names
}

func flagsOf(tool tools.Tool) func(context.Context, *command.Call) ([]string, bool) {
	return func(_ context.Context, c *command.Call) ([]string, bool) {
		if strings.HasPrefix(c.Args[len(c.Args)-1], "-") {
			return slices.Clone(tool.Flags), false
		}
		return nil, true
	}
}
