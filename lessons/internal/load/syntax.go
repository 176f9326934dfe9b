package load

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// This file rewrites the YAML library's errors, so that an author can see what to change.

var (
	yamlMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownKey  = regexp.MustCompile(`^field (.*) not found in type .*`)
	wrongType   = regexp.MustCompile("^cannot unmarshal !!(\\w+)( `.*`)? into (.*)")
	quotedValue = regexp.MustCompile("^ `(\\d+|true|false)`$")
)

func reportYAMLError(f *file, err error) {
	var messages []string
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typeErr.Errors
	} else if !reportTypo(f) {
		messages = []string{err.Error() + likelyCause(err.Error())}
	}
	for _, message := range messages {
		parts := yamlMessage.FindStringSubmatch(message)
		line, _ := strconv.Atoi(parts[1]) // A message with no line is reported on the first line.
		f.Errorf(line, "%s", withoutGoTypes(parts[2]))
	}
}

// withoutGoTypes rewrites a message that names a Go type.
func withoutGoTypes(message string) string {
	parts := wrongType.FindStringSubmatch(message)
	if parts == nil {
		return unknownKey.ReplaceAllString(message, `unknown key "$1"`)
	}
	yamlType, value, goType := parts[1], parts[2], parts[3]
	wanted := map[string]string{"string": "text", "int": "a whole number", "bool": "true or false"}[goType]
	switch {
	case strings.HasPrefix(goType, "[]"):
		wanted = "a list"
	case wanted == "":
		wanted = "keys with values"
	case yamlType == "str" && quotedValue.MatchString(value):
		wanted += ", with no quotes round it"
	case yamlType == "map":
		wanted += ` (put quotes round text that has ": " in it)`
	}
	return "expected " + wanted
}

// likelyCause returns advice to append to a syntax error, or "". The advice fits files that hold a lot of prose.
func likelyCause(message string) string {
	switch {
	case strings.Contains(message, "mapping values are not allowed"):
		return ` (check the indentation, and put quotes round text that has ": " in it)`
	case strings.Contains(message, "did not find expected '-'"):
		return " (a line below this one is not indented like its neighbours)"
	case strings.Contains(message, "did not find expected ','"):
		return " (inside brackets or braces, put quotes round text that has punctuation)"
	case strings.Contains(message, "cannot start any token"),
		strings.Contains(message, "alphabetic or numeric"),
		strings.Contains(message, "did not find expected key"):
		return " (check the indentation, and put quotes round text that starts with punctuation)"
	}
	return ""
}

// typo is a common cause of a syntax error. The YAML library does not name the cause, and often gives another line.
type typo struct {
	pattern *regexp.Regexp
	// repair is harmless text to put in the place of what the pattern matches.
	repair  string
	message string
}

const startsWithBang = `YAML takes a "!" at the start of a value for a tag; put quotes round the value`

var typos = []typo{
	{regexp.MustCompile(`\t`), " ", "found a tab character; indent with spaces"},
	{regexp.MustCompile(`\x{a0}`), " ", "found a non-breaking space; type a plain one"},
	{regexp.MustCompile("^```"), "#", "found a Markdown fence; remove the ``` lines"},
	{regexp.MustCompile(`\?`), "x", `found "?" inside braces or brackets; put quotes round the text that has it`},
	{regexp.MustCompile(`(: +)!`), "${1}x", startsWithBang},
}

// reportTypo looks for the cause of a syntax error, and returns true if it has found and reported one.
func reportTypo(f *file) bool {
	lines := bytes.SplitAfter(f.data, []byte("\n"))
	if i := slices.IndexFunc(lines, func(line []byte) bool { return !utf8.Valid(line) }); i >= 0 {
		f.Errorf(i+1, "this line is not UTF-8; save the file in that encoding")
		return true
	}
	for _, t := range typos {
		if i := t.firstIn(lines); i >= 0 {
			f.Errorf(i+1, "%s", t.message)
			return true
		}
	}
	return false
}

// firstIn returns the index of the first line on which the typo causes an error, or -1. The same character is
// allowed in most places, so firstIn repairs every line, and then puts the original lines back one at a time.
func (t typo) firstIn(lines [][]byte) int {
	repaired := make([][]byte, len(lines))
	for i, line := range lines {
		repaired[i] = t.pattern.ReplaceAll(line, []byte(t.repair))
	}
	errorWhenRepaired := syntaxError(repaired)
	if errorWhenRepaired == syntaxError(lines) {
		return -1
	}
	for i, line := range lines {
		if !t.pattern.Match(line) {
			continue
		}
		repaired[i] = line
		if syntaxError(repaired) != errorWhenRepaired {
			return i
		}
	}
	return -1
}

func syntaxError(lines [][]byte) string {
	return fmt.Sprint(yaml.Unmarshal(bytes.Join(lines, nil), new(yaml.Node)))
}

// reportTags finds values such as !done, which are valid YAML but would be read as empty.
func reportTags(f *file, node *yaml.Node) {
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		f.Errorf(node.Line, "%s", startsWithBang)
	}
	for _, child := range node.Content {
		reportTags(f, child)
	}
}
