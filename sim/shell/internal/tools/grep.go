package tools

import (
	"bufio"
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/spf13/pflag"
)

// A search holds grep's options and its progress.
type search struct {
	*run
	*matcher

	invert, only, count, quiet, silent  bool
	numbered, named, color              bool
	listMatching, listOthers, recursive bool
	before, after, limit                int
	include, exclude, excludeDirs       []string
	// separated puts -- between groups of lines that are not adjacent.
	separated bool

	printed, found bool
}

func egrep(f *pflag.FlagSet) action {
	act := grep(f)
	_ = f.Set("extended-regexp", "true")
	return act
}

func grep(f *pflag.FlagSet) action {
	var s search
	compile := matcherFlags(f)
	f.BoolVarP(&s.invert, "invert-match", "v", false, "select the lines that do not match")
	f.BoolVarP(&s.only, "only-matching", "o", false, "print only the parts that match")
	f.BoolVarP(&s.count, "count", "c", false, "print how many lines are selected")
	f.BoolVarP(&s.quiet, "quiet", "q", false, "print nothing; the exit status tells")
	f.BoolVarP(&s.silent, "no-messages", "s", false, "say nothing of files that cannot be read")
	f.BoolVarP(&s.numbered, "line-number", "n", false, "print line numbers")
	f.BoolVarP(&s.listMatching, "files-with-matches", "l", false, "print only the names of files that match")
	f.BoolVarP(&s.listOthers, "files-without-match", "L", false, "print only the names of files that do not")
	withName := f.BoolP("with-filename", "H", false, "print the file's name on each line")
	noName := f.BoolP("no-filename", "h", false, "never print it")
	f.IntVarP(&s.limit, "max-count", "m", -1, "stop after `N` selected lines")
	f.IntVarP(&s.after, "after-context", "A", 0, "print `N` lines after each match")
	f.IntVarP(&s.before, "before-context", "B", 0, "print `N` lines before each match")
	context := f.IntP("context", "C", 0, "print `N` lines before and after")
	f.BoolVarP(&s.recursive, "recursive", "r", false, "search folders")
	f.BoolVarP(&s.recursive, "dereference-recursive", "R", false, "the same as -r")
	f.StringArrayVar(&s.include, "include", nil, "search only files whose names match `GLOB`")
	f.StringArrayVar(&s.exclude, "exclude", nil, "skip files whose names match `GLOB`")
	f.StringArrayVar(&s.excludeDirs, "exclude-dir", nil, "skip folders whose names match `GLOB`")
	f.BoolP("text", "a", false, "take every file for text, as is always done")
	f.Bool("line-buffered", false, "pass on each line at once, as is always done")
	colored := colorFlag(f)
	return func(r *run) (err error) {
		if s.matcher, err = compile(r); err != nil {
			return err
		}
		if !f.Changed("after-context") {
			s.after = *context
		}
		if !f.Changed("before-context") {
			s.before = *context
		}
		if s.before < 0 || s.after < 0 {
			return usageErrorf("%d: invalid context length argument", min(s.before, s.after))
		}
		s.separated = f.Changed("after-context") || f.Changed("before-context") || f.Changed("context")
		s.run = r
		s.color = colored(r)
		if s.recursive && len(r.operands) == 0 {
			r.operands = []string{""}
		}
		for _, name := range r.sources() {
			s.named = *withName || !*noName && (len(r.operands) > 1 || s.recursive && r.isDir(cmp.Or(name, ".")))
			s.visit(name)
		}
		if s.quiet && s.found {
			r.status = 0
		} else if !s.found && r.status == 0 {
			r.status = 1
		}
		return nil
	}
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, path.Base(name))
		return matched
	})
}

// visit searches a file or, with -r, a folder. With -r, the empty name means the working folder.
func (s *search) visit(name string) {
	if s.stopped() || s.quiet && s.found {
		return
	}
	if s.recursive && s.isDir(cmp.Or(name, ".")) {
		children, _ := s.Files.ReadDir(cmp.Or(name, "."))
		for _, child := range children {
			if !child.IsDir || !matchesAny(s.excludeDirs, child.Name) {
				s.visit(under(name, child.Name))
			}
		}
		return
	}
	if name != "-" && (matchesAny(s.exclude, name) || s.include != nil && !matchesAny(s.include, name)) {
		return
	}
	switch in, err := s.open(name); {
	case err != nil && s.silent:
		s.status = s.failure
	case err != nil:
		s.warn("%s: %v", label(name), err)
	case name == "-":
		s.file("(standard input)", in)
	default:
		s.file(label(name), in)
	}
}

func (s *search) file(name string, in *bufio.Reader) {
	selected := 0
	if s.limit != 0 {
		selected = s.scan(name, in)
	}
	s.found = s.found || selected > 0
	switch {
	case s.quiet:
	case s.listMatching || s.listOthers:
		if s.listMatching == (selected > 0) {
			s.print(s.paint("35", name), "\n")
		}
	case s.count && s.named:
		s.print(s.paint("35", name), s.paint("36", ":"), strconv.Itoa(selected), "\n")
	case s.count:
		s.print(strconv.Itoa(selected), "\n")
	}
}

// scan prints the selected lines with their context, and returns how many it selected.
func (s *search) scan(name string, in *bufio.Reader) (selected int) {
	var earlier []string
	var number, trailing int
	lastPrinted := -1
	for line := range s.lines(in) {
		line = chomp(line)
		number++
		switch {
		case selected != s.limit && s.matches(line) != s.invert:
			selected++
			if s.quiet || s.listMatching || s.listOthers {
				return selected
			}
			if s.count {
				break
			}
			if s.separated && s.printed && number-len(earlier) != lastPrinted+1 {
				s.print(s.paint("36", "--"), "\n")
			}
			for i, context := range earlier {
				s.line(name, number-len(earlier)+i, "-", context)
			}
			s.line(name, number, ":", line)
			earlier = nil
			lastPrinted = number
			trailing = s.after
			s.printed = true
		case trailing > 0:
			s.line(name, number, "-", line)
			lastPrinted = number
			trailing--
		case s.before > 0:
			earlier = append(earlier[max(len(earlier)+1-s.before, 0):], line)
		}
		if selected == s.limit && trailing == 0 {
			break
		}
	}
	return selected
}

// line prints a selected line, whose mark is ":", or a line of context, whose mark is "-".
func (s *search) line(name string, number int, mark, text string) {
	var prefix string
	if s.named {
		prefix = s.paint("35", name) + s.paint("36", mark)
	}
	if s.numbered {
		prefix += s.paint("32", strconv.Itoa(number)) + s.paint("36", mark)
	}
	var spans [][]int
	if (s.only || s.color) && (mark == ":") != s.invert {
		spans = s.find(text)
	}
	if s.only {
		for _, at := range spans {
			s.print(prefix, s.paint("01;31", text[at[0]:at[1]]), "\n")
		}
		return
	}
	s.print(prefix)
	done := 0
	for _, at := range spans {
		s.print(text[done:at[0]], s.paint("01;31", text[at[0]:at[1]]))
		done = at[1]
	}
	s.print(text[done:], "\n")
}

func (s *search) paint(color, text string) string {
	if !s.color {
		return text
	}
	return "\x1b[" + color + "m\x1b[K" + text + "\x1b[m\x1b[K"
}
