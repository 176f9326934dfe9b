// Package memfs holds a learner's files in memory. It never touches the host's file system.
package memfs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// The folders that can be written to.
const (
	Home = "/home/lab"
	Temp = "/tmp"
)

// Limits on one learner's files. A folder counts as a file.
const (
	MaxFiles = 500
	MaxBytes = 16 << 20
	maxPath  = 1024
)

// Error is why an operation failed, in the C library's words, so that tools can print it as it is.
type Error string

// The errors.
const (
	ErrNotExist Error = "No such file or directory"
	ErrExist    Error = "File exists"
	ErrIsDir    Error = "Is a directory"
	ErrNotDir   Error = "Not a directory"
	ErrNotEmpty Error = "Directory not empty"
	ErrDenied   Error = "Permission denied"
	ErrInvalid  Error = "Invalid argument"
	ErrLongName Error = "File name too long"
)

// ErrFull names the limits.
var ErrFull = Error(fmt.Sprintf("Disk quota exceeded (the limit is %d files and %d MiB)", MaxFiles, MaxBytes>>20))

func (e Error) Error() string { return string(e) }

// Is matches the errors of package fs.
func (e Error) Is(target error) bool {
	return e == ErrNotExist && target == fs.ErrNotExist || e == ErrExist && target == fs.ErrExist || e == ErrDenied && target == fs.ErrPermission
}

// Entry describes a file or a folder. Name is the last part of its path.
type Entry struct {
	Name  string
	Size  int
	IsDir bool
}

// Files is a tree of files. Each error is an [Error], and leaves the tree as it was.
type Files interface {
	Stat(name string) (Entry, error)
	// ReadDir sorts by name.
	ReadDir(name string) ([]Entry, error)
	// ReadFile's result must not be changed.
	ReadFile(name string) ([]byte, error)
	// WriteFile and AppendFile create the file if its folder exists.
	WriteFile(name string, data []byte) error
	AppendFile(name string, data []byte) error
	Mkdir(name string) error
	// Remove takes a file or an empty folder.
	Remove(name string) error
	// Rename replaces a file, or an empty folder, at to.
	Rename(from, to string) error
}

// FS implements [Files], and is safe for concurrent use. A relative name starts at [Home].
type FS struct {
	mu    sync.Mutex
	nodes map[string]node
	bytes int
}

type node struct {
	data  []byte
	isDir bool
}

var fixed = []string{"/", path.Dir(Home), Home, Temp}

// New returns an empty home.
func New() *FS {
	f := &FS{nodes: map[string]node{}}
	for _, name := range fixed {
		f.nodes[name] = node{isDir: true}
	}
	return f
}

// Copy returns a home that holds the regular files and folders of dir, which may be nil.
func Copy(dir fs.FS) (*FS, error) {
	f := New()
	if dir == nil {
		return f, nil
	}
	return f, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			err = f.Mkdir(name)
		case entry.Type().IsRegular():
			err = f.copyFile(dir, name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

func (f *FS) copyFile(dir fs.FS, name string) error {
	if info, err := fs.Stat(dir, name); err == nil && info.Size() > MaxBytes {
		return ErrFull
	}
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return err
	}
	return f.WriteFile(name, data)
}

// Abs returns the clean, absolute form of a name that is given in the folder dir.
func Abs(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// find returns a name's path and node. With ErrNotExist, the path is still good.
func (f *FS) find(name string) (string, node, error) {
	if len(name) > maxPath {
		return "", node{}, ErrLongName
	}
	at := Abs(Home, name)
	if found, exists := f.nodes[at]; exists && name != "" {
		return at, found, nil
	}
	if _, parent, err := f.find(path.Dir(at)); err == nil && !parent.isDir || errors.Is(err, ErrNotDir) {
		return at, node{}, ErrNotDir
	}
	return at, node{}, ErrNotExist
}

// place is find for a name that is about to be written, and so need not exist yet.
func (f *FS) place(name string) (at string, old node, exists bool, err error) {
	at, old, err = f.find(name)
	switch {
	case !errors.Is(err, ErrNotExist):
		return at, old, err == nil, err
	case name == "" || !f.nodes[path.Dir(at)].isDir:
		return at, old, false, ErrNotExist
	case !within(at, Home) && !within(at, Temp):
		return at, old, false, ErrDenied
	}
	return at, old, false, nil
}

func within(name, dir string) bool { return strings.HasPrefix(name, dir+"/") }

func (f *FS) full() bool { return len(f.nodes)-len(fixed) >= MaxFiles }

func (n node) entry(at string) Entry { return Entry{path.Base(at), len(n.data), n.isDir} }

// Stat implements [Files].
func (f *FS) Stat(name string) (Entry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, found, err := f.find(name)
	return found.entry(at), err
}

// ReadDir implements [Files].
func (f *FS) ReadDir(name string) ([]Entry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, found, err := f.find(name)
	if err == nil && !found.isDir {
		err = ErrNotDir
	}
	return f.children(at), err
}

func (f *FS) children(dir string) (entries []Entry) {
	for at, child := range f.nodes {
		if at != dir && path.Dir(at) == dir {
			entries = append(entries, child.entry(at))
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// ReadFile implements [Files].
func (f *FS) ReadFile(name string) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, found, err := f.find(name)
	if found.isDir {
		return nil, ErrIsDir
	}
	return slices.Clip(found.data), err
}

// WriteFile implements [Files].
func (f *FS) WriteFile(name string, data []byte) error { return f.write(name, data, false) }

// AppendFile implements [Files].
func (f *FS) AppendFile(name string, data []byte) error { return f.write(name, data, true) }

func (f *FS) write(name string, data []byte, keep bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, old, exists, err := f.place(name)
	var kept []byte
	if keep {
		kept = old.data
	}
	total := f.bytes - len(old.data) + len(kept) + len(data)
	switch {
	case err != nil:
		return err
	case old.isDir:
		return ErrIsDir
	case total > MaxBytes || !exists && f.full():
		return ErrFull
	}
	f.nodes[at], f.bytes = node{data: append(kept, data...)}, total
	return nil
}

// Mkdir implements [Files].
func (f *FS) Mkdir(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, _, exists, err := f.place(name)
	switch {
	case err != nil:
		return err
	case exists:
		return ErrExist
	case f.full():
		return ErrFull
	}
	f.nodes[at] = node{isDir: true}
	return nil
}

// Remove implements [Files].
func (f *FS) Remove(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, _, err := f.find(name)
	if err != nil {
		return err
	}
	return f.remove(at)
}

func (f *FS) remove(at string) error {
	switch {
	case slices.Contains(fixed, at):
		return ErrDenied
	case f.nodes[at].isDir && len(f.children(at)) > 0:
		return ErrNotEmpty
	}
	f.bytes -= len(f.nodes[at].data)
	delete(f.nodes, at)
	return nil
}

// Rename implements [Files].
func (f *FS) Rename(from, to string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	from, moved, err := f.find(from)
	if err != nil {
		return err
	}
	to, old, exists, err := f.place(to)
	switch {
	case err != nil || from == to:
		return err
	case slices.Contains(fixed, from):
		return ErrDenied
	case within(to, from):
		return ErrInvalid
	case exists && old.isDir && !moved.isDir:
		return ErrIsDir
	case exists && !old.isDir && moved.isDir:
		return ErrNotDir
	}
	tree := slices.DeleteFunc(slices.Collect(maps.Keys(f.nodes)), func(at string) bool { return at != from && !within(at, from) })
	if slices.ContainsFunc(tree, func(at string) bool { return len(to)+len(at)-len(from) > maxPath }) {
		return ErrLongName
	}
	if err := f.remove(to); err != nil {
		return err
	}
	for _, at := range tree {
		f.nodes[to+at[len(from):]] = f.nodes[at]
		delete(f.nodes, at)
	}
	return nil
}
