package prose

import (
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Line is one line of highlighted YAML.
type Line struct {
	Spans []Span
	// Marked is true for a line that the lesson points out.
	Marked bool
}

// Span is a run of text with a CSS class: key, comment, or none.
type Span struct{ Class, Text string }

// Highlight splits YAML into lines, and marks those that contain any of marks.
func Highlight(source string, marks []string) ([]Line, error) {
	tokens, err := chroma.Tokenise(lexers.Get("yaml"), &chroma.TokeniseOptions{State: "root", EnsureLF: true}, source)
	if err != nil {
		return nil, err
	}
	var lines []Line
	for _, row := range chroma.SplitTokensIntoLines(tokens) {
		var line Line
		var whole string
		for _, token := range row {
			span := Span{Text: strings.TrimSuffix(token.Value, "\n")}
			if token.Type == chroma.NameTag {
				span.Class = "key"
			} else if token.Type.InCategory(chroma.Comment) {
				span.Class = "comment"
			}
			line.Spans = append(line.Spans, span)
			whole = whole + span.Text
		}
		line.Marked = slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(whole, mark) })
		lines = append(lines, line)
	}
	return lines, nil
}
