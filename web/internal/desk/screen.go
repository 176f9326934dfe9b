package desk

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxScrollback is how much of what a terminal has shown is kept, in bytes.
const maxScrollback = 256 << 10

// The colours of the terminal's own text. static/js/lab/theme.js maps them to the page's.
const (
	plain       = "\x1b[0m"
	promptStyle = "\x1b[0;33m"
	typedStyle  = "\x1b[0;97m"
	remarkStyle = "\x1b[0;34m"
)

// screen is all that a terminal has shown, as text that is safe to hand to xterm.js.
type screen struct {
	// kept is the latest part, and start how many bytes came before it.
	kept  []byte
	start int
	// cut is true if the limit, and not Ctrl-L, took what came before.
	cut bool
	// printed is true if there has been output since the last prompt, and midLine if a newline has yet to follow it.
	printed, midLine bool
}

func (s *screen) write(text string) {
	s.kept = append(s.kept, text...)
	extra := len(s.kept) - maxScrollback
	if extra <= 0 {
		return
	}
	// A cut at the start of a line splits no character and no sequence.
	if line := bytes.IndexByte(s.kept[extra:], '\n'); line >= 0 && line < maxScrollback/2 {
		extra += line + 1
	}
	for !utf8.RuneStart(s.kept[extra]) {
		extra++
	}
	s.kept, s.start, s.cut = s.kept[extra:], s.start+extra, true
	if cap(s.kept) > 2*maxScrollback || extra > maxScrollback {
		s.kept = bytes.Clone(s.kept)
	}
}

var colours = regexp.MustCompile(`\x1b\[[0-9;:]*[mK]`)

// print takes output that has been through a filter.
func (s *screen) print(safe string) {
	s.write(safe)
	switch end := colours.ReplaceAllString(safe[max(0, len(safe)-256):], ""); {
	case strings.HasSuffix(end, "\x1b[2J"), strings.HasSuffix(end, "\x1b[3J"), strings.HasSuffix(end, "\x1b[H"):
		s.printed, s.midLine = false, false
	case end != "":
		s.printed, s.midLine = true, !strings.HasSuffix(end, "\n")
	}
}

func (s *screen) echo(prompt, typed string) {
	if typed != "" {
		s.write(promptStyle + prompt + typedStyle + asText(typed) + plain)
		s.midLine = !strings.HasSuffix(typed, "\n")
	}
}

// remark writes the lab's own words, with a bar and a colour that set them apart from a command's.
func (s *screen) remark(text string, columns int) {
	const bar = "│"
	s.endLine()
	var rows strings.Builder
	row := bar
	for word := range strings.FieldsSeq(asText(text)) {
		if row != bar && utf8.RuneCountInString(row+word) >= columns-1 {
			rows.WriteString(row + "\n")
			row = bar
		}
		row += " " + word
	}
	s.write(remarkStyle + rows.String() + row + plain + "\n")
	s.printed = true
}

// finish readies the screen for a prompt, with a gap after any output.
func (s *screen) finish() {
	if s.endLine(); s.printed {
		s.write(plain + "\n")
	}
	s.printed = false
}

func (s *screen) endLine() {
	if s.midLine {
		s.write("\n")
	}
	s.midLine = false
}

// clear skips a byte, so that even a page that had everything is sent the screen afresh.
func (s *screen) clear() { *s = screen{start: s.end() + 1} }

func (s *screen) end() int { return s.start + len(s.kept) }

// since returns what a page that has offset bytes lacks. If that is no longer kept, the page must start afresh.
func (s *screen) since(offset int) (text string, afresh bool) {
	switch {
	case offset >= s.start:
		return string(s.kept[offset-s.start:]), false
	case s.cut:
		return remarkStyle + "│ Earlier output is not kept." + plain + "\n" + string(s.kept), true
	}
	return string(s.kept), true
}
