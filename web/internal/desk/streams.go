package desk

import (
	"context"
	"io"
	"strings"
)

// maxLatest is how much of a stream's end is kept, to look for a common error in.
const maxLatest = 8 << 10

// output is a line's Stdout or Stderr. It never waits for a page.
type output struct {
	*terminal
	filter filter
	latest []byte
}

func (o *output) Write(data []byte) (int, error) {
	o.latest = append(o.latest, data[max(0, len(data)-maxLatest):]...)
	o.latest = o.latest[max(0, len(o.latest)-maxLatest):]
	safe := o.filter.pass(data)

	o.desk.mu.Lock()
	defer o.desk.mu.Unlock()
	o.screen.print(safe)
	o.desk.publish()
	return len(data), nil
}

// input is a line's Stdin. It ends with the line, so an abandoned Read takes nothing from the next.
type input struct {
	line context.Context
	*terminal
}

func (in input) Read(into []byte) (int, error) {
	in.desk.mu.Lock()
	defer in.desk.mu.Unlock()
	if in.desk.await(in.line, func() bool { return len(in.typed) > 0 }) != nil {
		return 0, io.EOF
	}
	next := in.typed[0]
	n := copy(into, next)
	if in.typed[0] = next[n:]; n == len(next) {
		in.typed = in.typed[1:]
	}
	if next == "" {
		return 0, io.EOF
	}
	return n, nil
}

// endInput is Ctrl-D. After some text it only hands that over, as in any terminal.
func (t *terminal) endInput(text string) {
	if t.cancel != nil {
		t.screen.echo("", text)
		t.typed = append(t.typed, text)
	}
}

// unread counts the bytes that are waiting to run or to be read. Each entry counts for at least one.
func (t *terminal) unread() int {
	size := len(t.begun) + len(t.typed)
	for _, entry := range t.typed {
		size += len(entry)
	}
	return size
}

// runTypedAhead takes what the last line did not read as the next commands.
func (t *terminal) runTypedAhead() {
	for len(t.typed) > 0 && t.cancel == nil {
		next := t.typed[0]
		t.typed = t.typed[1:]
		if text, whole := strings.CutSuffix(next, "\n"); whole {
			t.enter(text)
		}
	}
}
