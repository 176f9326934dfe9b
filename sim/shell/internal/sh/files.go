package sh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"

	"mvdan.cc/sh/v3/interp"

	"oplab/internal/terminal/memfs"
)

// files adds /dev to the learner's files, as one command sees them.
type files struct {
	memfs.Files
	line           *line
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (s *shell) files(ctx context.Context) files {
	hc := interp.HandlerCtx(ctx)
	dir := filepath.ToSlash(hc.Dir)
	own := explained{memfs.In(s.host.Files(ctx), dir), dir}
	return files{own, s.line, s.input(ctx), hc.Stdout, hc.Stderr}
}

func (s *shell) input(ctx context.Context) input {
	file, _ := interp.HandlerCtx(ctx).Stdin.(*os.File)
	return input{ctx, file, s.stdin}
}

// addScratchFile stores data under a new name in dir until the line ends, and returns that name.
func (l *line) addScratchFile(dir string, data []byte) string {
	const firstDescriptor = 62
	name := fmt.Sprintf("%s/%d", dir, firstDescriptor+l.lastScratch.Add(1))
	l.scratch.Store(name, data)
	return name
}

func (f files) source(name string) io.Reader {
	if data, found := f.line.scratch.Load(name); found {
		return bytes.NewReader(data.([]byte))
	}
	return map[string]io.Reader{"/dev/null": bytes.NewReader(nil), "/dev/stdin": f.stdin}[name]
}

func (f files) sink(name string) io.Writer {
	return map[string]io.Writer{"/dev/null": io.Discard, "/dev/stdout": f.stdout, "/dev/stderr": f.stderr}[name]
}

func (f files) Stat(name string) (memfs.Entry, error) {
	if f.source(name) != nil || f.sink(name) != nil {
		return memfs.Entry{Name: path.Base(name)}, nil
	}
	return f.Files.Stat(name)
}

func (f files) ReadFile(name string) ([]byte, error) {
	if source := f.source(name); source != nil {
		return io.ReadAll(source)
	}
	return f.Files.ReadFile(name)
}

func (f files) WriteFile(name string, data []byte) error {
	if f.sink(name) != nil {
		return f.AppendFile(name, data)
	}
	return f.Files.WriteFile(name, data)
}

func (f files) AppendFile(name string, data []byte) error {
	if sink := f.sink(name); sink != nil {
		_, err := sink.Write(data)
		return err
	}
	return f.Files.AppendFile(name, data)
}

// open handles redirections. It returns only a PathError, because the interpreter treats any other error as fatal.
func (s *shell) open(ctx context.Context, name string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
	f := s.files(ctx)
	var data []byte
	var err error
	switch {
	case flag&os.O_TRUNC != 0:
		err = f.WriteFile(name, nil)
	case flag&os.O_APPEND != 0:
		err = f.AppendFile(name, nil)
	default:
		data, err = f.ReadFile(name)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "bash:", Path: name, Err: err}
	}
	return &redirection{Reader: bytes.NewReader(data), files: f, name: name}, nil
}

type redirection struct {
	io.Reader
	files      files
	name       string
	reportFull sync.Once
}

// Write reports a full disk itself, since echo and kubectl would not.
func (r *redirection) Write(data []byte) (int, error) {
	err := r.files.AppendFile(r.name, data)
	if errors.Is(err, memfs.ErrFull) {
		r.reportFull.Do(func() { printError(r.files.stderr, 1, "%s: %v", r.name, err) })
	}
	if err != nil {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

func (*redirection) Close() error { return nil }

func (s *shell) stat(ctx context.Context, name string, _ bool) (fs.FileInfo, error) {
	entry, err := s.files(ctx).Stat(filepath.ToSlash(name))
	return entry.Info(), err
}

func (s *shell) access(ctx context.Context, name string, _ interp.AccessMode) error {
	_, err := s.stat(ctx, name, true)
	return err
}

func (s *shell) readDir(ctx context.Context, name string) (found []fs.DirEntry, err error) {
	entries, err := s.files(ctx).ReadDir(filepath.ToSlash(name))
	if errors.Is(err, memfs.ErrNotDir) {
		err = syscall.ENOTDIR // Glob expansion uses this error to tell a file from a folder.
	}
	for _, entry := range entries {
		found = append(found, fs.FileInfoToDirEntry(entry.Info()))
	}
	return found, err
}
