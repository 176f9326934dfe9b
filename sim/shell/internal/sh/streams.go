package sh

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"oplab/sim/shell/internal/link"
)

// Output is buffered and sent in chunks, because a table is written one cell at a time.
const (
	chunkSize  = 32 << 10
	chunkDelay = 10 * time.Millisecond
)

// screen is where a line's two output streams go, in the order in which they were written.
type screen struct {
	host    link.Host
	columns int

	mu       sync.Mutex
	pending  []byte
	isStderr bool
	failure  error
}

// ask sends a request to the host. It first flushes the output if the line is about to wait or to start a statement.
func (s *screen) ask(ctx context.Context, r link.Request) link.Reply {
	if r.Op.Blocks() || r.Op == link.Typed {
		s.flush()
	}
	return s.host(ctx, r)
}

func (s *screen) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.send()
}

func (s *screen) send() {
	for len(s.pending) > 0 && s.failure == nil {
		chunk := s.pending[:min(chunkSize, len(s.pending))]
		s.failure = s.host(context.Background(), link.Request{Op: link.Print, Data: chunk, Flag: s.isStderr}).Err()
		s.pending = s.pending[len(chunk):]
	}
	s.pending = nil
}

type printer struct {
	*screen
	toStderr bool
}

func (p printer) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isStderr != p.toStderr {
		p.send()
	}
	if len(p.pending) == 0 {
		time.AfterFunc(chunkDelay, p.flush)
	}
	p.pending = append(p.pending, data...)
	p.isStderr = p.toStderr
	if len(p.pending) >= chunkSize {
		p.send()
	}
	if p.failure != nil {
		return 0, p.failure
	}
	return len(data), nil
}

// output is a command's standard output. Like SIGPIPE, a failed write ends the command.
type output struct {
	io.Writer
	broken context.CancelCauseFunc
}

func (o output) Write(data []byte) (int, error) {
	n, err := o.Writer.Write(data)
	if err != nil {
		o.broken(io.ErrClosedPipe)
	}
	return n, err
}

// columnsOf returns the terminal's width if w writes directly to the terminal, and otherwise zero.
func columnsOf(w io.Writer) int {
	switch w := w.(type) {
	case output:
		return columnsOf(w.Writer)
	case printer:
		return w.columns
	}
	return 0
}

// keyboard is a line's standard input. It requests no input from the learner until a command calls listen.
type keyboard struct {
	file   *os.File
	listen func()
	close  func()
}

func newKeyboard(ctx context.Context, host link.Host) (*keyboard, error) {
	r, w, err := os.Pipe()
	pump := func() {
		defer func() { _ = w.Close() }()
		for {
			reply := host(ctx, link.Request{Op: link.Input})
			if _, err := w.Write(reply.Data); err != nil || reply.EOF || reply.Err() != nil {
				return
			}
		}
	}
	closeBoth := func() {
		_ = r.Close()
		_ = w.Close()
	}
	return &keyboard{file: r, listen: sync.OnceFunc(func() { go pump() }), close: closeBoth}, err
}

// input is a command's standard input. A read ends when the command is cancelled.
type input struct {
	ctx      context.Context
	file     *os.File
	keyboard *keyboard
}

func (in input) Read(p []byte) (int, error) {
	if in.file == nil {
		return 0, io.EOF
	}
	if in.file == in.keyboard.file {
		in.keyboard.listen()
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(in.ctx, func() {
		_ = in.file.SetReadDeadline(time.Now())
		close(interrupted)
	})
	n, err := in.file.Read(p)
	if !stop() {
		<-interrupted
		_ = in.file.SetReadDeadline(time.Time{})
		return n, context.Cause(in.ctx)
	}
	return n, err
}

// asPipe returns a reader as a file, which the interpreter needs, and a function that releases the file.
func asPipe(reader io.Reader) (*os.File, func(), error) {
	if in, ok := reader.(input); ok || reader == nil {
		return in.file, func() {}, nil
	}
	r, w, err := os.Pipe()
	if err == nil {
		go func() {
			_, _ = io.Copy(w, reader) // The shell need not read it all.
			_ = w.Close()
		}()
	}
	return r, func() { _ = r.Close() }, err
}
