package terminals

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// filter lets a command's output colour text, move the cursor and erase. It shows any other escape sequence as text,
// such as a sequence that sets the clipboard, a link or the title.
type filter struct {
	// pending is the start of a character or an escape sequence that the last write did not complete.
	pending string
}

var (
	// harmless matches colours, cursor moves and erasures. It allows only short numbers, which limits the work that
	// one sequence can cause in the browser.
	harmless = regexp.MustCompile(`^\x1b\[(?:[0-9;:]{0,64}m|[0-9]{0,4}(?:;[0-9]{0,4})?[A-HJKdf])`)
	// unfinished matches text that the next write could make into a harmless sequence.
	unfinished = regexp.MustCompile(`^\x1b(?:\[[0-9;:]{0,64})?$`)
)

// apply takes the next bytes of a stream, and returns the text that is safe to show.
func (f *filter) apply(data []byte) string {
	var safe strings.Builder
	text := f.pending + string(data)
	for text != "" && utf8.FullRuneInString(text) {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\x1b' && unfinished.MatchString(text) {
			break
		}
		switch {
		case r == '\x1b' && harmless.MatchString(text):
			size = len(harmless.FindString(text))
			safe.WriteString(text[:size])
		case r == '\n' || r == '\r' || r == '\t' || r == '\b':
			safe.WriteRune(r)
		case r != '\a':
			writeVisible(&safe, r)
		}
		text = text[size:]
	}
	f.pending = strings.Clone(text)
	return safe.String()
}

// asText makes every control character visible, apart from newlines and tabs.
func asText(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' {
			safe.WriteRune(r)
		} else {
			writeVisible(&safe, r)
		}
	}
	return safe.String()
}

// writeVisible writes a control character as cat -v does: ^[ for an escape.
func writeVisible(to *strings.Builder, r rune) {
	switch {
	case !unicode.IsControl(r):
		to.WriteRune(r)
	case r < utf8.RuneSelf:
		to.WriteString("^" + string(r^0x40))
	default:
		to.WriteString("M-^" + string(r-0x40))
	}
}
