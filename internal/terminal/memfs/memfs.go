// Package memfs holds a learner's files in memory. It never touches the host's file system.
package memfs

import (
	"fmt"
	"io/fs"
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

// Error is the reason that an operation failed. It has the C library's wording, so that tools can print it unchanged.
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

// ErrFull means that a write would exceed MaxFiles or MaxBytes.
var ErrFull = Error(fmt.Sprintf("Disk quota exceeded (the limit is %d files and %d MiB)", MaxFiles, MaxBytes>>20))

func (e Error) Error() string { return string(e) }

// Is matches the errors of package fs.
func (e Error) Is(target error) bool {
	return e == ErrNotExist && target == fs.ErrNotExist ||
		e == ErrExist && target == fs.ErrExist ||
		e == ErrDenied && target == fs.ErrPermission
}

// Entry describes a file or a folder. Name is the last part of its path.
type Entry struct {
	Name  string
	Size  int
	IsDir bool
}

// Files is a tree of files. Every error is an [Error], and an operation that fails leaves the tree unchanged.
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
	// Remove removes a file or an empty folder.
	Remove(name string) error
	// Rename moves a file or a folder. If the destination is a file or an empty folder, it is replaced.
	Rename(from, to string) error
}
