package memfs

import (
	"maps"
	"slices"
	"strings"
)

// Contents is a whole tree at one moment, by absolute path. A folder's path ends in a slash.
// The bytes are shared, and must not be changed.
type Contents map[string][]byte

// Contents is cheap: it copies no file.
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

// Holding returns a tree with all of some contents, each laid over the one before.
func Holding(layers ...Contents) *FS {
	f, all := New(), Contents{}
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

// Changes grows whenever the tree may have changed.
func (f *FS) Changes() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.changes
}

// Restore puts back a file that was read from the tree earlier. Its folder must exist.
// It is not held to the limits, so that a set of files can be put back whole once [FS.CheckRoom] has allowed it.
func (f *FS) Restore(name string, data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, old, _, err := f.place(name)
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
