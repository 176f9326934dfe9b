package lessons

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// slip is a common cause of a syntax error. The YAML library does not name it, and often gives another line.
type slip struct {
	pattern *regexp.Regexp
	// repair replaces what the pattern matches with something harmless.
	repair, cause string
}

var slips = []slip{
	{regexp.MustCompile(`\t`), " ", "found a tab character; indent with spaces"},
	{regexp.MustCompile(`\x{a0}`), " ", "found a non-breaking space; type a plain one"},
	{regexp.MustCompile("^```"), "#", "found a Markdown fence; remove the ``` lines"},
	{regexp.MustCompile(`\?`), "x", `found "?" inside braces or brackets; put quotes round the text that has it`},
	{regexp.MustCompile(`(: +)!`), "${1}x", startsWithBang},
}

const startsWithBang = `YAML takes a "!" at the start of a value for a tag; put quotes round the value`

// complainOfSlips reports whether it has found the cause of a syntax error.
func (f *file) complainOfSlips() bool {
	lines := bytes.SplitAfter(f.data, []byte("\n"))
	if i := slices.IndexFunc(lines, func(line []byte) bool { return !utf8.Valid(line) }); i >= 0 {
		f.complain(i+1, "this line is not UTF-8; save the file in that encoding")
		return true
	}
	for _, s := range slips {
		if i := s.firstIn(lines); i >= 0 {
			f.complain(i+1, "%s", s.cause)
			return true
		}
	}
	return false
}

// firstIn returns the index of the first line on which the slip causes an error, or -1. The same character is
// allowed in most places, so it repairs every line, and then puts them back one at a time.
func (s slip) firstIn(lines [][]byte) int {
	repaired := make([][]byte, len(lines))
	for i, line := range lines {
		repaired[i] = s.pattern.ReplaceAll(line, []byte(s.repair))
	}
	without := syntaxError(repaired)
	if without == syntaxError(lines) {
		return -1
	}
	for i, line := range lines {
		if !s.pattern.Match(line) {
			continue
		}
		if repaired[i] = line; syntaxError(repaired) != without {
			return i
		}
	}
	return -1
}

func syntaxError(lines [][]byte) string {
	return fmt.Sprint(yaml.Unmarshal(bytes.Join(lines, nil), new(yaml.Node)))
}

// complainOfTags finds a value such as !done, which is valid YAML but would be read as empty.
func (f *file) complainOfTags(node *yaml.Node) {
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		f.complain(node.Line, "%s", startsWithBang)
	}
	for _, child := range node.Content {
		f.complainOfTags(child)
	}
}

// likelyCause names the slip that most often lies behind a syntax error in a file of prose.
func likelyCause(message string) string {
	switch {
	case strings.Contains(message, "mapping values are not allowed"):
		return ` (check the indentation, and put quotes round text that has ": " in it)`
	case strings.Contains(message, "did not find expected '-'"):
		return " (a line below this one is not indented like its neighbours)"
	case strings.Contains(message, "did not find expected ','"):
		return " (inside brackets or braces, put quotes round text that has punctuation)"
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "alphabetic or numeric"), strings.Contains(message, "did not find expected key"):
		return " (check the indentation, and put quotes round text that starts with punctuation)"
	}
	return ""
}
