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

// maxCandidates bounds an answer to Tab.
const maxCandidates = 500

var (
	// token is a word, with its quotes and escapes, or else an operator. Text that is still being typed need not parse.
	token = regexp.MustCompile(`(?s)(?:\\.|'[^']*'?|"[^"]*"?|[^\s|;&()<>'"\\])+|[|;&()<>\n]`)
	// quoting is what a word loses when the shell reads it.
	quoting = regexp.MustCompile(`(?s)\\(.)|['"]`)
	// special is what a word must escape to stay one word.
	special = regexp.MustCompile("[\\s|;&()<>'\"\\\\$`*?\\[\\]{}#!]")
	// beforeCommand matches the words after which a command is still to come.
	beforeCommand = regexp.MustCompile(`^(\w+=.*|do|then|else|if|while|until|time|watch|xargs|!|\{)$`)
)

// complete finds the ways to finish the last word of a job's text.
func complete(ctx context.Context, host link.Host, job link.Job) link.Result {
	state := job.State
	if state.Dir == "" {
		state = fresh(0)
	}
	words, start := commandAtEnd(job.Text)
	if len(words) > 1 {
		words, _ = commandAtEnd(expandAlias(state.Aliases, words[0]) + " " + strings.Join(escaped(words[1:]), " "))
	}
	c := callOn(ctx, host, state.Dir, variables(state.Vars))
	c.Name, c.Args, c.Files = words[0], words[1:], memfs.In(host.Files(ctx), state.Dir)
	last := words[len(words)-1]

	candidates, orFiles := []string(nil), true
	programs := (&shell{}).programs()
	switch program := programs[c.Name]; {
	case len(words) == 1 && !strings.Contains(last, "/"):
		delete(programs, substitute)
		candidates, orFiles = slices.Concat(slices.Collect(maps.Keys(programs)), slices.Collect(maps.Keys(state.Aliases)), everydayBuiltins), false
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

// commandAtEnd returns the words of the last command in text, and where the last one starts. That one may be empty.
// After a redirection, the command is ":", which takes any file.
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
			words, start, end = append(words, quoting.ReplaceAllString(word, "$1")), at[0], at[1]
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

// filesFor returns the names in the folder that a word has reached. In --flag=NAME, it keeps the flag.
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
