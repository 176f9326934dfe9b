package main

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"time"

	"golang.org/x/term"

	"oplab/internal/terminal/console"
)

var errDropped = errors.New("the line was dropped with Ctrl-C")

// lineEditor reads the lines that are typed at the prompt, with history and completion.
type lineEditor struct {
	*term.Terminal
	keys     *promptKeys
	complete func(text string) console.Completion
	columns  int
}

func newLineEditor(keys <-chan []byte, screen io.Writer, complete func(string) console.Completion) *lineEditor {
	e := &lineEditor{keys: &promptKeys{keys: keys}, complete: complete}
	e.Terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{e.keys, screen}, "")
	e.History = enteredLines{e.History, e.keys}
	e.AutoCompleteCallback = e.tab
	return e
}

// next reads one line. The error is errDropped after Ctrl-C, and io.EOF after Ctrl-D.
func (e *lineEditor) next(columns int) (string, error) {
	e.columns = columns
	e.keys.interrupted = false
	_ = e.SetSize(columns, 1)
	line, err := e.ReadLine()
	e.keys.awaitPaste()
	switch {
	case e.keys.interrupted:
		return "", errDropped
	case errors.Is(err, term.ErrPasteIndicator):
		return line, nil
	}
	return line, err
}

// tab completes a word. A Tab that is pasted, or that indents a line, is inserted as text so that a heredoc keeps it.
func (e *lineEditor) tab(text string, at int, key rune) (string, int, bool) {
	if key != '\t' {
		return "", 0, false
	}
	head := text[:at] + "\t"
	if !e.keys.pasted && strings.TrimSpace(head) != "" {
		head = e.completed(text[:at])
	}
	return head + text[at:], len(head), true
}

// completed returns text extended by the common prefix of all candidates. If that adds nothing, it prints the
// candidates.
func (e *lineEditor) completed(text string) string {
	found := e.complete(text)
	if len(found.Words) == 0 {
		return text
	}
	shared := []rune(found.Words[0])
	for !strings.HasPrefix(found.Words[len(found.Words)-1], string(shared)) {
		shared = shared[:len(shared)-1]
	}
	if longer := text[:found.Start] + string(shared); len(longer) > len(text) {
		return longer
	}
	list := rowsOf(found.Words, e.columns)
	go func() { _, _ = io.WriteString(e, list) }() // The editor is locked until this method returns.
	return text
}

// rowsOf lays out words in rows, without breaking a word.
func rowsOf(words []string, columns int) string {
	var rows, row string
	for _, word := range words {
		if row != "" && len(row)+len(word) >= columns {
			rows = rows + row + "\n"
			row = ""
		}
		row += strings.TrimSpace(word) + "  "
	}
	return rows + row + "\n"
}

// promptKeys is the line editor's input. The editor would treat Ctrl-C as the end of input, so promptKeys turns Ctrl-C
// into a dropped line.
type promptKeys struct {
	keys        <-chan []byte
	interrupted bool
	// pasted is set when the latest keys came faster than anyone types.
	pasted bool
}

func (k *promptKeys) Read(p []byte) (int, error) {
	const ctrlC, markAndEnter = "\x03", "\x05^C\r"
	data := <-k.keys
	if len(data) == 0 {
		return 0, io.EOF
	}
	k.pasted = len(data) == keysAtOnce || bytes.ContainsAny(data, "\r\n")
	if string(data) == ctrlC {
		k.interrupted = true
		data = []byte(markAndEnter)
	}
	return copy(p, data), nil
}

// awaitPaste returns when no more pasted keys are arriving.
func (k *promptKeys) awaitPaste() {
	const quietPeriod = 5 * time.Millisecond
	for waiting := 0; len(k.keys) > waiting; time.Sleep(quietPeriod) {
		waiting = len(k.keys)
	}
}

// enteredLines is a history without blank or dropped lines.
type enteredLines struct {
	term.History
	keys *promptKeys
}

func (h enteredLines) Add(line string) {
	if !h.keys.interrupted && strings.TrimSpace(line) != "" {
		h.History.Add(line)
	}
}
