package tools

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"oplab/sim/shell/internal/tools/posix"
)

// A matcher finds grep's patterns in a line.
type matcher struct {
	pattern *regexp.Regexp
	// laterWord is set only for -w. Both expressions then capture the word in their first group.
	// laterWord never matches the start of the text, so it can search the rest of a line after a match.
	laterWord *regexp.Regexp
}

type matcherOptions struct {
	patterns, files                                []string
	extended, fixed, perl, ignoreCase, word, whole bool
}

// matcherFlags returns a function that compiles the patterns, which may take the first operand.
func matcherFlags(f *pflag.FlagSet) func(*run) (*matcher, error) {
	var o matcherOptions
	f.BoolVarP(&o.extended, "extended-regexp", "E", false, "patterns are extended regular expressions")
	f.BoolVarP(&o.fixed, "fixed-strings", "F", false, "patterns are plain text")
	f.BoolVarP(&o.perl, "perl-regexp", "P", false, "patterns are in Perl's syntax, without look-around")
	f.StringArrayVarP(&o.patterns, "regexp", "e", nil, "search for `PATTERN`; may be repeated")
	f.StringArrayVarP(&o.files, "file", "f", nil, "read patterns from `FILE`")
	f.BoolVarP(&o.ignoreCase, "ignore-case", "i", false, "ignore case")
	f.BoolVarP(&o.word, "word-regexp", "w", false, "match only whole words")
	f.BoolVarP(&o.whole, "line-regexp", "x", false, "match only whole lines")
	return func(r *run) (*matcher, error) {
		if o.patterns == nil && o.files == nil {
			if len(r.operands) == 0 {
				return nil, usageErrorf("missing pattern")
			}
			o.patterns = []string{r.shift()}
		}
		for _, name := range o.files {
			data, err := r.readAll(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", label(name), err)
			}
			if len(data) > 0 {
				o.patterns = append(o.patterns, chomp(string(data)))
			}
		}
		return o.compile()
	}
}

var lookAround = regexp.MustCompile(`(^|[^\\])(\(\?<?[=!]|\\K)`)

func (o matcherOptions) compile() (m *matcher, err error) {
	const (
		nothing = `[^\x00-\x{10FFFF}]`
		nonWord = `[^\pL\pN_]`
	)
	var choices []string
	for _, lines := range o.patterns {
		for pattern := range strings.SplitSeq(lines, "\n") {
			if o.perl && lookAround.MatchString(pattern) {
				return nil, errors.New(`look-around and \K are not supported in this lab; use a group in sed -E`)
			} else if o.fixed {
				pattern = regexp.QuoteMeta(pattern)
			} else if !o.perl {
				if pattern, err = (posix.Syntax{Extended: o.extended}).Translate(pattern); err != nil {
					return nil, err
				}
			}
			choices = append(choices, pattern)
		}
	}
	if choices == nil {
		choices = []string{nothing}
	}
	compile := func(before, after string) (compiled *regexp.Regexp) {
		compiled, err = posix.CompileGo(before+strings.Join(choices, "|")+after, o.ignoreCase)
		if err == nil && !o.perl {
			compiled.Longest()
		}
		return compiled
	}
	switch {
	case o.whole:
		m = &matcher{pattern: compile("^(?:", ")$")}
	case o.word:
		end := ")(?:$|" + nonWord + ")"
		m = &matcher{pattern: compile("(?:^|"+nonWord+")(", end), laterWord: compile(nonWord+"(", end)}
	default:
		m = &matcher{pattern: compile("", "")}
	}
	return m, err
}

func (m *matcher) matches(line string) bool { return m.pattern.MatchString(line) }

// find returns where each match that is not empty starts and ends.
func (m *matcher) find(line string) (spans [][]int) {
	if m.laterWord == nil {
		spans = m.pattern.FindAllStringIndex(line, -1)
	}
	for from, next := 0, m.pattern; m.laterWord != nil; next = m.laterWord {
		at := next.FindStringSubmatchIndex(line[from:])
		if at == nil {
			break
		}
		spans = append(spans, []int{from + at[2], from + at[3]})
		from += at[3]
	}
	return slices.DeleteFunc(spans, func(at []int) bool { return at[0] == at[1] })
}
