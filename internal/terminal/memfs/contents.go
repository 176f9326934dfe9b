package memfs

import (
	"maps"
	"slices"
	"strings"
)

// Contents is a whole tree at one moment, by absolute path. A folder's path ends in a slash.
// The bytes are shared, and must not be changed.
type Contents map[string][]byte

// Contents returns a snapshot of the tree. It is cheap, because it does not copy the data of any file.
func (f *FS) Contents() Contents {
	f.mu.Lock()
	defer f.mu.Unlock()
	all := Contents{}
	for at, n := range f.nodes {
		switch {
		case !n.isDir:
			all[at] = slices.Clip(n.data)
		case !slices.Contains(fixed, at):
			all[at+"/"] = nil
		}
	}
	return all
}

// Holding returns a tree with the files of all the layers. If two layers have the same path, the later one is used.
func Holding(layers ...Contents) *FS {
	f := New()
	all := Contents{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	for name, data := range all {
		at, isDir := strings.CutSuffix(name, "/")
		f.nodes[at] = node{data: slices.Clip(data), isDir: isDir}
		f.bytes += len(data)
	}
	return f
}

// Changes returns a counter that increases whenever the tree may have changed.
func (f *FS) Changes() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.changes
}

// Restore puts back a file that was read from the tree earlier. Its folder must exist.
// Restore ignores the limits, so that a whole set of files can be put back after [FS.CheckRoom] has allowed it.
func (f *FS) Restore(name string, data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, old, _, err := f.findForWrite(name)
	if err == nil && old.isDir {
		err = ErrIsDir
	}
	if err != nil {
		return err
	}
	f.nodes[at] = node{data: slices.Clip(data)}
	f.bytes += len(data) - len(old.data)
	f.changes++
	return nil
}
