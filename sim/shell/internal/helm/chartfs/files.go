// Package chartfs reads and writes Helm charts in a learner's files.
//
// Helm's own loader and its chart utilities open the host's files. This package does the reading and writing,
// and leaves the parsing to Helm.
package chartfs

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"oplab/internal/terminal/memfs"
)

// Stat is files.Stat, with its error worded as Helm prints it.
func Stat(files memfs.Files, name string) (memfs.Entry, error) {
	entry, err := files.Stat(name)
	return entry, pathError("stat", name, err)
}

// Read is files.ReadFile, with its error worded as Helm prints it.
func Read(files memfs.Files, name string) ([]byte, error) {
	data, err := files.ReadFile(name)
	if errors.Is(err, memfs.ErrIsDir) {
		return nil, pathError("read", name, err)
	}
	return data, pathError("open", name, err)
}

// Write writes a file, and creates any of its folders that are missing.
func Write(files memfs.Files, name string, data []byte) error {
	if err := MkdirAll(files, path.Dir(name)); err != nil {
		return err
	}
	return pathError("open", name, files.WriteFile(name, data))
}

// MkdirAll is [memfs.MkdirAll], with its error worded as Helm prints it.
func MkdirAll(files memfs.Files, name string) error {
	err := memfs.MkdirAll(files, name)
	if errors.Is(err, memfs.ErrExist) {
		err = memfs.ErrNotDir
	}
	return pathError("mkdir", name, err)
}

// Exists reports whether there is a file or a folder with the name.
func Exists(files memfs.Files, name string) bool {
	_, err := files.Stat(name)
	return err == nil
}

// pathError words an error as package os does, with the reason in lower case. It returns nil for nil.
func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	reason := err.Error()
	return &fs.PathError{Op: op, Path: name, Err: errors.New(strings.ToLower(reason[:1]) + reason[1:])}
}
