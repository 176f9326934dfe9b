package terminals

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxScrollback is how many bytes of a terminal's latest text are kept.
const maxScrollback = 256 << 10

// The colours of the terminal's own text. static/js/lab/theme.js maps them to the page's colours.
const (
	plain       = "\x1b[0m"
	promptStyle = "\x1b[0;33m"
	typedStyle  = "\x1b[0;97m"
	noticeStyle = "\x1b[0;34m"
)

// screen is the text that a terminal has shown. The text is safe to give to xterm.js.
type screen struct {
	// kept is the latest part of the text, and start is how many bytes came before that part.
	kept  []byte
	start int
	// truncated is true if maxScrollback removed the earlier text, and false if Ctrl-L did.
	truncated bool
	// printed is true if there has been output since the last prompt.
	printed bool
	// midLine is true if the text does not end with a newline.
	midLine bool
}

// write appends text, and removes the oldest text that is over the limit.
func (s *screen) write(text string) {
	s.kept = append(s.kept, text...)
	extra := len(s.kept) - maxScrollback
	if extra <= 0 {
		return
	}
	// Cut at the start of a line if one is near, so that no character or escape sequence is split.
	if line := bytes.IndexByte(s.kept[extra:], '\n'); line >= 0 && line < maxScrollback/2 {
		extra += line + 1
	}
	for !utf8.RuneStart(s.kept[extra]) {
		extra++
	}
	s.kept = s.kept[extra:]
	s.start += extra
	s.truncated = true
	// Copy the text if its array has become much larger than the limit, so that the array can be freed.
	if cap(s.kept) > 2*maxScrollback || extra > maxScrollback {
		s.kept = bytes.Clone(s.kept)
	}
}

var colours = regexp.MustCompile(`\x1b\[[0-9;:]*[mK]`)

// print appends output that has been through a [filter].
func (s *screen) print(safe string) {
	s.write(safe)
	end := colours.ReplaceAllString(safe[max(0, len(safe)-256):], "")
	switch {
	case strings.HasSuffix(end, "\x1b[2J"), strings.HasSuffix(end, "\x1b[3J"), strings.HasSuffix(end, "\x1b[H"):
		// The command has cleared the screen or moved the cursor to the top.
		s.printed = false
		s.midLine = false
	case end != "":
		s.printed = true
		s.midLine = !strings.HasSuffix(end, "\n")
	}
}

// echo appends a prompt and the text that the learner has typed after it.
func (s *screen) echo(prompt, typed string) {
	if typed != "" {
		s.write(promptStyle + prompt + typedStyle + asText(typed) + plain)
		s.midLine = !strings.HasSuffix(typed, "\n")
	}
}

// notice appends a message from the lab itself, wrapped to the terminal's width. A bar and a colour show that the
// message is not a command's output.
func (s *screen) notice(text string, columns int) {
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
	s.write(noticeStyle + rows.String() + row + plain + "\n")
	s.printed = true
}

// finish prepares the screen for a prompt. It leaves an empty line after any output.
func (s *screen) finish() {
	s.endLine()
	if s.printed {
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

// clear removes all the text. It also skips one offset, so that even a page that is up to date replaces its text.
func (s *screen) clear() { *s = screen{start: s.end() + 1} }

// end returns the offset that follows the last byte.
func (s *screen) end() int { return s.start + len(s.kept) }

// since returns the text that follows an offset. If some of that text is no longer kept, it returns all the kept text,
// and replace is true.
func (s *screen) since(offset int) (text string, replace bool) {
	switch {
	case offset >= s.start:
		return string(s.kept[offset-s.start:]), false
	case s.truncated:
		return noticeStyle + "│ Earlier output is not kept." + plain + "\n" + string(s.kept), true
	}
	return string(s.kept), true
}
