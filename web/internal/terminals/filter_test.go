package terminals

import (
	"strings"
	"testing"
)

func TestOutputCanOnlyColourAndMove(t *testing.T) {
	const kept = "\x1b[1;38;5;208mé😀\x1b[m\x1b[K\r\n\t\b\x1b[H\x1b[2J\x1b[3;4H"
	for output, want := range map[string]string{
		kept:                                kept,
		"\x1b]52;c;aGk=\a":                  "^[]52;c;aGk=",
		"\x1b]8;;https://x.example\x1b\\a":  `^[]8;;https://x.example^[\a`,
		"\x1b]0;title\a":                    "^[]0;title",
		"\x1b[6n\x1b[c\x1b[21t\x1bP$qm\x05": "^[[6n^[[c^[[21t^[P$qm^E",
		"\x1b[?1049h\x1b[?1000h\x1bc":       "^[[?1049h^[[?1000h^[c",
		"\x1b[999999999b\x1b[99999999A":     "^[[999999999b^[[99999999A",
		"\u009d0;t\u009c\x9b6n\x00\x7f":     "M-^]0;tM-^\\\ufffd6n^@^?",
	} {
		for _, size := range []int{1, 2, len(output)} {
			var f filter
			var got strings.Builder
			for rest := output; rest != ""; rest = rest[min(size, len(rest)):] {
				got.WriteString(f.apply([]byte(rest[:min(size, len(rest))])))
			}
			if got.String() != want {
				t.Errorf("%q in writes of %d: got %q, want %q", output, size, got.String(), want)
			}
		}
	}
}

func TestTypedTextAndNoticesStayText(t *testing.T) {
	var s screen
	s.echo("$ ", "\x1b[31m\r\n")
	s.notice("\x1b]0;x", defaultColumns)
	if got := colours.ReplaceAllString(string(s.kept), ""); got != "$ ^[[31m^M\n│ ^[]0;x\n" {
		t.Errorf("got %q", got)
	}
}
