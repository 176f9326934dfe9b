package tools

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"oplab/internal/terminal/memfs"
)

// An extent is the part of each input that head or tail prints.
type extent struct {
	lines, bytes   string
	quiet, verbose bool

	sign  string
	count int
	// shown is the input whose heading was printed last.
	shown *string
}

func extentFlags(f *pflag.FlagSet, signed string) *extent {
	var e extent
	f.StringVarP(&e.lines, "lines", "n", "10", "print `N` lines; "+signed)
	f.StringVarP(&e.bytes, "bytes", "c", "", "count `N` bytes instead of lines")
	f.BoolVarP(&e.quiet, "quiet", "q", false, "never print the files' names")
	f.BoolVarP(&e.verbose, "verbose", "v", false, "always print the files' names")
	return &e
}

func head(f *pflag.FlagSet) action {
	e := extentFlags(f, "with -N, all but the last N")
	return func(r *run) error {
		return e.each(r, func(_ string, in *bufio.Reader) {
			if e.sign == "-" {
				e.holdBack(r, in, r.print)
			} else {
				e.take(r, in, r.print)
			}
		})
	}
}

func tail(f *pflag.FlagSet) action {
	e := extentFlags(f, "with +N, all from line N")
	follow := f.BoolP("follow", "f", false, "go on printing what is added to the files")
	return func(r *run) error {
		var files []*followed
		discard := func(...string) {}
		err := e.each(r, func(name string, in *bufio.Reader) {
			if entry, err := r.Files.Stat(name); err == nil && *follow {
				files = append(files, &followed{name, entry.Size})
			}
			if e.sign != "+" {
				r.print(e.holdBack(r, in, discard)...)
				return
			}
			skipped := *e
			skipped.count--
			skipped.take(r, in, discard)
			for chunk := range r.chunks(in) {
				r.print(string(chunk))
			}
		})
		for err == nil && len(files) > 0 {
			err = r.sleep(time.Second)
			for _, file := range files {
				e.printAdded(r, file)
			}
		}
		return err
	}
}

func (e *extent) each(r *run, visit func(name string, in *bufio.Reader)) error {
	text, unit := e.lines, "lines"
	if e.bytes != "" {
		text, unit = e.bytes, "bytes"
	}
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		e.sign, text = text[:1], text[1:]
	}
	count, err := strconv.ParseUint(text, 10, strconv.IntSize-1)
	if err != nil {
		return fmt.Errorf("invalid number of %s: %s", unit, quote(text))
	}
	e.count = int(count)
	report := func(name string, err error) {
		if errors.Is(err, memfs.ErrIsDir) {
			r.warn("error reading %s: %v", quote(name), err)
		} else {
			r.warn("cannot open %s for reading: %v", quote(name), err)
		}
	}
	for name, in := range r.inputs(report) {
		e.heading(r, name)
		visit(name, in)
	}
	return nil
}

func (e *extent) heading(r *run, name string) {
	if e.quiet || !e.verbose && len(r.operands) < 2 {
		return
	}
	if e.shown != nil {
		r.print("\n")
	}
	e.shown = &name
	if name == "-" {
		r.print("==> standard input <==\n")
	} else {
		r.print("==> ", label(name), " <==\n")
	}
}

// take passes the first lines or bytes to pass, and does not wait for more input.
func (e *extent) take(r *run, in *bufio.Reader, pass func(...string)) {
	left := e.count
	if e.bytes != "" {
		for chunk := range r.chunks(io.LimitReader(in, int64(left))) {
			pass(string(chunk))
		}
	} else if left > 0 {
		for line := range r.lines(in) {
			pass(line)
			left--
			if left == 0 {
				break
			}
		}
	}
}

// holdBack passes all but the last lines or bytes to pass, and returns the last ones.
func (e *extent) holdBack(r *run, in *bufio.Reader, pass func(...string)) (last []string) {
	if e.bytes != "" {
		var held []byte
		for chunk := range r.chunks(in) {
			held = append(held, chunk...)
			extra := max(len(held)-e.count, 0)
			pass(string(held[:extra]))
			held = held[extra:]
		}
		return []string{string(held)}
	}
	for line := range r.lines(in) {
		last = append(last, line)
		if len(last) > e.count {
			pass(last[0])
			last = last[1:]
		}
	}
	return last
}

type followed struct {
	name    string
	printed int
}

func (e *extent) printAdded(r *run, file *followed) {
	data, err := r.Files.ReadFile(file.name)
	if err != nil || len(data) == file.printed {
		return
	}
	if len(data) < file.printed {
		r.note("tail: %s: file truncated", quoteIfNeeded(file.name))
		file.printed = 0
	}
	if e.shown != nil && *e.shown != file.name {
		e.heading(r, file.name)
	}
	r.print(string(data[file.printed:]))
	file.printed = len(data)
}
