package sh

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// field is a word of a command line that is being put together.
type field struct {
	text string
	// quoted means that the field counts even if it is empty, and pattern that it has a wildcard outside quotes.
	quoted, pattern bool
}

var (
	blanks      = regexp.MustCompile(`[ \t\n]+`)
	numberRange = regexp.MustCompile(`^\{(\d+)\.\.(\d+)\}$`)
	// Outside quotes a backslash escapes any character. In double quotes it escapes only a few.
	anyEscape    = regexp.MustCompile(`(?s)\\(.)`)
	quotedEscape = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// fields expands words to the arguments of a command.
func (r *runner) fields(words []*syntax.Word) (args []string) {
	size := 0
	for _, word := range words {
		if bounds := numberRange.FindStringSubmatch(word.Lit()); bounds != nil && path.Base(r.shellName()) == "bash" {
			args = append(args, sequence(r, bounds[1:])...)
			continue
		}
		for _, f := range r.split(word) {
			size += len(f.text)
			if f.pattern {
				args = append(args, r.matches(f.text)...)
			} else if f.text != "" || f.quoted {
				args = append(args, f.text)
			}
		}
		if size > maxTextBytes {
			break
		}
	}
	r.spend(size)
	return args
}

// split expands a word. The result of a substitution outside quotes is split at blanks.
func (r *runner) split(word *syntax.Word) []field {
	fields := []field{{}}
	for _, part := range word.Parts {
		last := &fields[len(fields)-1]
		switch part := part.(type) {
		case *syntax.Lit:
			last.text += r.part(part, anyEscape)
			last.pattern = last.pattern || strings.Contains(part.Value, "*") && !strings.Contains(part.Value, `\`)
		case *syntax.SglQuoted, *syntax.DblQuoted:
			last.text += r.part(part, anyEscape)
			last.quoted = true
		default:
			pieces := blanks.Split(r.part(part, anyEscape), -1)
			last.text += pieces[0]
			for _, piece := range pieces[1:] {
				fields = append(fields, field{text: piece})
			}
		}
	}
	return fields
}

// text expands a word without splitting it. The word may be nil.
func (r *runner) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return r.join(word.Parts, anyEscape)
}

func (r *runner) join(parts []syntax.WordPart, escape *regexp.Regexp) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(r.part(part, escape))
	}
	return text.String()
}

func (r *runner) part(part syntax.WordPart, escape *regexp.Regexp) (text string) {
	switch part := part.(type) {
	case *syntax.Lit:
		if text = part.Value; strings.Contains(text, `\`) {
			text = escape.ReplaceAllString(text, "$1")
		}
	case *syntax.SglQuoted:
		text = part.Value
	case *syntax.DblQuoted:
		text = r.join(part.Parts, quotedEscape)
	case *syntax.ParamExp:
		text = r.parameter(part)
	case *syntax.ArithmExp:
		text = strconv.FormatInt(r.calculate(part.X), 10)
	case *syntax.CmdSubst:
		text, r.substituted = r.capture(part.Stmts)
		text = strings.TrimRight(text, "\n")
	default:
		abandon("the syntax of Bash")
	}
	if len(text) >= bytesPerStep {
		r.spend(len(text))
	}
	return text
}

func (r *runner) parameter(p *syntax.ParamExp) string {
	if what := unsupportedIn(p); what != "" {
		abandon("%s", what)
	}
	value, isSet := r.get(p.Param.Value)
	switch {
	case p.Exp != nil && (!isSet || value == "" && p.Exp.Op == syntax.DefaultUnsetOrNull):
		return r.text(p.Exp.Word)
	case !isSet && r.hasOption('u'):
		panic(unsetVariable(p.Param.Value))
	case p.Length:
		return strconv.Itoa(len(value))
	}
	return value
}

// matches returns the paths that match a pattern, or the pattern itself if none does.
func (r *runner) matches(pattern string) (paths []string) {
	folder, last := path.Split(pattern)
	if strings.Contains(folder, "*") {
		abandon("the pattern %s", pattern)
	}
	if folder == "" && strings.Trim(last, "*") != "" {
		return []string{pattern} // This is nearly always text with a star in it.
	}
	names, err := r.system.List(r.resolve(folder))
	r.spend(len(names))
	failed(err)
	for _, name := range names {
		if matched, _ := path.Match(last, name); matched && !strings.HasPrefix(name, ".") {
			paths = append(paths, folder+name)
		}
	}
	if paths == nil {
		return []string{pattern}
	}
	return paths
}

// resolve returns the absolute form of a path.
func (r *runner) resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", r.Folder, name)
}
