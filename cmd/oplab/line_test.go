package main

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"oplab/internal/terminal/console"
)

func TestTheLineEditor(t *testing.T) {
	const up, ctrlC = "\x1b[A", "\x03"
	for name, test := range map[string]struct {
		keys, want []string
		shown      string
	}{
		"Tab completes":          {keys: []string{"ku", "\t", "\r"}, want: []string{"kubectl "}},
		"Tab indents":            {keys: []string{"\t", "a", "\r"}, want: []string{"\ta"}},
		"a paste keeps its tabs": {keys: []string{"a:\r\tku\t1\r"}, want: []string{"a:", "\tku\t1"}},
		"Ctrl-C drops a line": {
			keys:  []string{"one\r", "\r", "two", ctrlC, up, "\r"},
			want:  []string{"one", "", "dropped", "one"},
			shown: "two^C",
		},
	} {
		keys := make(chan []byte, len(test.keys))
		for _, key := range test.keys {
			keys <- []byte(key)
		}
		close(keys)
		var screen strings.Builder
		complete := func(string) console.Completion { return console.Completion{Words: []string{"kubectl "}} }
		editor := newLineEditor(keys, &screen, complete)
		var got []string
		for line, err := editor.next(80); !errors.Is(err, io.EOF); line, err = editor.next(80) {
			if errors.Is(err, errDropped) {
				line = "dropped"
			}
			got = append(got, line)
		}
		if !slices.Equal(got, test.want) || !strings.Contains(screen.String(), test.shown) {
			t.Errorf("%s: read %q and showed %q", name, got, &screen)
		}
	}
}

func TestChoicesBreakBetweenWords(t *testing.T) {
	if got := rowsOf([]string{"pods ", "nodes ", "secrets "}, 16); got != "pods  nodes  \nsecrets  \n" {
		t.Errorf("got %q", got)
	}
}
