package tools

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/posix"
)

// The exit statuses that xargs returns, and those that it recognizes from a command.
const (
	xargsSomeFailed = 123
	xargsAborted    = 124
	cannotRun       = 126
	notFound        = 127
	abortXargs      = 255
)

type launcher struct {
	*run
	placeholder string
	trace, ran  bool
}

func xargs(f *pflag.FlagSet) action {
	var l launcher
	maxWords := f.UintP("max-args", "n", 0, "give each command at most `N` arguments")
	maxLines := f.UintP("max-lines", "L", 0, "give each command at most `N` lines")
	f.StringVarP(&l.placeholder, "replace", "I", "", "run once for each line, which takes the place of `TEXT`")
	null := f.BoolP("null", "0", false, "arguments end in a zero byte")
	delimiter := f.StringP("delimiter", "d", "", "arguments end in `CHARACTER`")
	skipEmpty := f.BoolP("no-run-if-empty", "r", false, "run nothing if there is no input")
	f.BoolVarP(&l.trace, "verbose", "t", false, "print each command first")
	f.UintP("max-procs", "P", 1, "run at most `N` commands at once; here it is always one")
	return func(r *run) error {
		l.run = r
		if len(r.operands) == 0 {
			r.operands = []string{"echo"}
		}
		*delimiter = posix.Unescape(*delimiter)
		if *null {
			*delimiter = "\x00"
		}
		if len(*delimiter) > 1 {
			return usageErrorf("the delimiter must be a single character")
		}
		if l.placeholder != "" {
			*maxLines = 1
		}
		in, _ := r.open("-")
		var batch []string
		var lines uint
		for words := range l.records(in, *delimiter) {
			lines++
			for i, word := range words {
				batch = append(batch, word)
				if uint(len(batch)) == *maxWords || lines == *maxLines && i == len(words)-1 {
					if !l.launch(batch) {
						return nil
					}
					batch, lines = nil, 0
				}
			}
		}
		if len(batch) > 0 || !l.ran && !*skipEmpty && l.placeholder == "" && r.status == 0 {
			l.launch(batch)
		}
		return nil
	}
}

// records yields the arguments of each line that is not blank. With a delimiter, it yields each delimited argument.
func (l *launcher) records(in *bufio.Reader, delimiter string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for delimiter != "" {
			item, err := in.ReadString(delimiter[0])
			if item == "" || !yield([]string{strings.TrimSuffix(item, delimiter)}) || err != nil {
				return
			}
		}
		for line := range l.lines(in) {
			words, err := splitWords(strings.TrimLeft(chomp(line), blanks), l.placeholder == "")
			if err != nil {
				l.warn("%v; by default quotes are special to xargs unless you use the -0 option", err)
				return
			}
			if len(words) > 0 && !yield(words) {
				return
			}
		}
	}
}

// splitWords removes quotes and backslashes from a line, and splits it at blanks if atBlanks is true.
func splitWords(line string, atBlanks bool) (words []string, _ error) {
	var word []byte
	started := false
	for i := 0; i <= len(line); i++ {
		switch {
		case i == len(line) || atBlanks && (line[i] == ' ' || line[i] == '\t'):
			if started {
				words = append(words, string(word))
			}
			word, started = word[:0], false
			continue
		case line[i] == '\'' || line[i] == '"':
			quoted, _, closed := strings.Cut(line[i+1:], line[i:i+1])
			if !closed && line[i] == '"' {
				return nil, errors.New("unmatched double quote")
			} else if !closed {
				return nil, errors.New("unmatched single quote")
			}
			word = append(word, quoted...)
			i += len(quoted) + 1
		case line[i] == '\\' && i+1 < len(line):
			i++
			word = append(word, line[i])
		default:
			word = append(word, line[i])
		}
		started = true
	}
	return words, nil
}

// launch runs the command once, and reports whether xargs should continue.
func (l *launcher) launch(batch []string) bool {
	args := slices.Concat(l.operands, batch)
	if l.placeholder != "" {
		args = args[:len(l.operands)]
		for i, arg := range args {
			args[i] = strings.ReplaceAll(arg, l.placeholder, batch[0])
		}
	}
	if l.trace {
		shown := make([]string, len(args))
		for i, arg := range args {
			shown[i] = quoteIfNeeded(arg)
		}
		l.note("%s", strings.Join(shown, " "))
	}
	l.ran = true
	if l.stopped() {
		return false
	}
	switch status := l.Shell(l.ctx, `"$@"`, args, strings.NewReader(""), l.Stdout, l.Stderr); status {
	case 0:
	case cannotRun, notFound, brokenPipe:
		l.status = status
		return false
	case abortXargs:
		l.cannotRead(args[0], fmt.Errorf("exited with status %d; aborting", status))
		l.status = xargsAborted
		return false
	default:
		l.status = xargsSomeFailed
	}
	return true
}
