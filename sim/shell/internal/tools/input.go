package tools

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
)

const devNull = "/dev/null"

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// readStdin flushes the output and waits for input. It abandons the read if the run stops first.
func (r *run) readStdin(p []byte) (int, error) {
	r.flush()
	if r.stopped() {
		return 0, r.ctx.Err()
	}
	var (
		n   int
		err error
	)
	chunk := make([]byte, min(len(p), bufferSize))
	done := make(chan struct{})
	go func() {
		defer close(done)
		n, err = r.Stdin.Read(chunk)
	}()
	select {
	case <-done:
		return copy(p, chunk[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

func (r *run) isDir(name string) bool {
	entry, err := r.Files.Stat(name)
	return err == nil && entry.IsDir
}

func isStdin(name string) bool { return name == "-" || name == "/dev/stdin" }

func (r *run) open(name string) (*bufio.Reader, error) {
	if isStdin(name) {
		if r.stdin == nil {
			r.stdin = bufio.NewReaderSize(readerFunc(r.readStdin), bufferSize)
		}
		return r.stdin, nil
	}
	data, err := r.readAll(name)
	return bufio.NewReader(bytes.NewReader(data)), err
}

// readAll returns the whole of an input, which must not be changed.
func (r *run) readAll(name string) ([]byte, error) {
	switch {
	case name == devNull:
		return nil, nil
	case isStdin(name):
		in, _ := r.open(name)
		return io.ReadAll(in)
	}
	return r.Files.ReadFile(name)
}

// sources returns the operands, or "-" if there are none.
func (r *run) sources() []string {
	if len(r.operands) == 0 {
		return []string{"-"}
	}
	return r.operands
}

// inputs opens each source. A source that cannot be read is reported and skipped.
func (r *run) inputs(report func(name string, err error)) iter.Seq2[string, *bufio.Reader] {
	return func(yield func(string, *bufio.Reader) bool) {
		for _, name := range r.sources() {
			if in, err := r.open(name); err != nil {
				report(name, err)
			} else if r.stopped() || !yield(name, in) {
				return
			}
		}
	}
}

// cannotRead reports an input that cannot be read, in the form that most tools use.
func (r *run) cannotRead(name string, err error) { r.warn("%s: %v", quoteIfNeeded(name), err) }

func (r *run) checkRead(err error) {
	if err != nil && !errors.Is(err, io.EOF) {
		r.warn("read error: %v", err)
	}
}

// lines yields each line as it arrives, with its newline if it has one.
func (r *run) lines(in *bufio.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			line, err := in.ReadString('\n')
			r.checkRead(err)
			if r.stopped() || line != "" && !yield(line) || err != nil {
				return
			}
		}
	}
}

// chunks yields the input as it arrives. The caller may change a chunk, but not keep it.
func (r *run) chunks(in io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		buffer := make([]byte, bufferSize)
		for {
			n, err := in.Read(buffer)
			r.checkRead(err)
			if r.stopped() || n > 0 && !yield(buffer[:n]) || err != nil {
				return
			}
		}
	}
}

func chomp(line string) string { return strings.TrimSuffix(line, "\n") }

// save writes a file, or a device such as /dev/stdout.
func (r *run) save(name string, data []byte, appending bool) error {
	switch {
	case r.stopped():
		return r.ctx.Err() // The data may be incomplete.
	case name == devNull:
		return nil
	case name == "/dev/stdout":
		r.print(string(data))
		return nil
	case name == "/dev/stderr" || name == "/dev/tty":
		r.flush()
		_, err := r.Stderr.Write(data)
		return err
	case appending:
		return r.Files.AppendFile(name, data)
	}
	return r.Files.WriteFile(name, data)
}

// allLines yields the lines of one source after another.
func (r *run) allLines(report func(name string, err error)) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, in := range r.inputs(report) {
			for line := range r.lines(in) {
				if !yield(line) {
					return
				}
			}
		}
	}
}
