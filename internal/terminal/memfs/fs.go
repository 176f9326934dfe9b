package memfs

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
)

// FS implements [Files], and is safe for concurrent use. A relative name starts at [Home].
type FS struct {
	mu      sync.Mutex
	nodes   map[string]node
	bytes   int
	changes int
	guard   Guard
}

type node struct {
	data  []byte
	isDir bool
}

// fixed lists the folders that always exist, and cannot be removed or renamed.
var fixed = []string{"/", path.Dir(Home), Home, Temp}

// New returns a tree with an empty home folder.
func New() *FS {
	f := &FS{nodes: map[string]node{}}
	for _, name := range fixed {
		f.nodes[name] = node{isDir: true}
	}
	return f
}

// find returns the absolute path and the node of a name. The path is also valid when the error is ErrNotExist.
func (f *FS) find(name string) (string, node, error) {
	// The name may be a substring of a long text. Cloning it keeps a stored path from holding that text in memory.
	at := strings.Clone(Abs(Home, name))
	switch {
	case name == "":
		return "", node{}, ErrNotExist
	case len(at) > maxPath:
		return "", node{}, ErrLongName
	}
	if found, exists := f.nodes[at]; exists {
		return at, found, nil
	}
	if _, parent, err := f.find(path.Dir(at)); err == nil && !parent.isDir || errors.Is(err, ErrNotDir) {
		return at, node{}, ErrNotDir
	}
	return at, node{}, ErrNotExist
}

// findForWrite is like find, for a name that is about to be written and so need not exist yet.
func (f *FS) findForWrite(name string) (at string, old node, exists bool, err error) {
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
	if err != nil {
		return nil, err
	}
	return f.children(at), nil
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
	at, old, exists, err := f.findForWrite(name)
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
	case total > max(MaxBytes, f.bytes) || !exists && f.full():
		return ErrFull
	}
	if err := f.checkGrowth(total); err != nil {
		return err
	}
	f.nodes[at] = node{data: append(kept, data...)}
	f.bytes = total
	f.changes++
	return nil
}

// Mkdir implements [Files].
func (f *FS) Mkdir(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, _, exists, err := f.findForWrite(name)
	switch {
	case err != nil:
		return err
	case exists:
		return ErrExist
	case f.full():
		return ErrFull
	}
	f.nodes[at] = node{isDir: true}
	f.changes++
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
	f.changes++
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
	to, old, exists, err := f.findForWrite(to)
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
	var tree []string
	for at := range f.nodes {
		if at == from || within(at, from) {
			tree = append(tree, at)
		}
	}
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
