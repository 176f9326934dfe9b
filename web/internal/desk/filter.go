package desk

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// filter lets output colour text, move the cursor and erase, and nothing more. Any other escape,
// such as one that sets the clipboard, a link or the title, is shown as text.
type filter struct {
	// held is the start of a character or a sequence that the last write cut short.
	held string
}

var (
	// harmless matches colours, cursor moves and erasures. Short numbers keep the work of each small.
	harmless   = regexp.MustCompile(`^\x1b\[(?:[0-9;:]{0,64}m|[0-9]{0,4}(?:;[0-9]{0,4})?[A-HJKdf])`)
	unfinished = regexp.MustCompile(`^\x1b(?:\[[0-9;:]{0,64})?$`)
)

func (f *filter) pass(data []byte) string {
	var safe strings.Builder
	text := f.held + string(data)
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
	f.held = strings.Clone(text)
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
