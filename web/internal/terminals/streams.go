package terminals

import (
	"context"
	"io"
)

// maxTail is how many of a stream's last bytes are kept, to search them for a common error.
const maxTail = 8 << 10

// output is a line's Stdout or Stderr. A write never waits for a page.
type output struct {
	*terminal
	filter filter
	tail   []byte
}

func (o *output) Write(data []byte) (int, error) {
	o.tail = append(o.tail, data[max(0, len(data)-maxTail):]...)
	o.tail = o.tail[max(0, len(o.tail)-maxTail):]
	safe := o.filter.apply(data)

	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	o.screen.print(safe)
	o.manager.publish()
	return len(data), nil
}

// input is a line's Stdin.
type input struct {
	*terminal
	// ctx ends with the line. A Read that is still waiting then returns, and cannot take the next line's input.
	ctx context.Context
}

func (in input) Read(into []byte) (int, error) {
	in.manager.mu.Lock()
	defer in.manager.mu.Unlock()
	if in.manager.await(in.ctx, func() bool { return len(in.typed) > 0 }) != nil {
		return 0, io.EOF
	}
	next := in.typed[0]
	n := copy(into, next)
	in.typed[0] = next[n:]
	if n == len(next) {
		in.typed = in.typed[1:]
	}
	if next == "" {
		return 0, io.EOF // The learner has pressed Ctrl-D.
	}
	return n, nil
}
