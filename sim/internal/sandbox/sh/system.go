// Package sh runs the simple commands and shell scripts that people give to containers.
//
// A [Process] is plain data, so it can be copied and saved between any two commands. It reaches files, the network
// and the clock only through a [System], and never touches the host. When a process comes to something that is not
// simulated, it does not guess. It is abandoned, and names what it could not run.
package sh

import (
	"errors"
	"time"
)

// System is the container that a process runs in. Paths are absolute and clean.
type System interface {
	Now() time.Time
	// Environ returns the container's variables as NAME=VALUE. If a name is repeated, the last value counts.
	Environ() []string
	// Print writes to standard output, or to standard error.
	Print(text string, isError bool)
	// Note tells the user that some output is incomplete. The text is a sentence that starts in lower case.
	Note(text string)
	// HasInput reports whether standard input stays open.
	HasInput() bool
	// BusyBox reports whether commands print the messages of BusyBox, and not those of GNU.
	BusyBox() bool
	// Bare reports whether the image adds no variables and no ordinary users of its own.
	Bare() bool
	User() User
	// Lacks reports whether the image certainly does not have a command.
	Lacks(command string) bool

	Read(path string) (File, error)
	// List returns the sorted names in a folder.
	List(path string) ([]string, error)
	// Write creates or replaces a file or a folder. If add is true, it appends to the file.
	Write(path string, file File, add bool) error
	// Remove removes a file, or a folder with all that is in it.
	Remove(path string) error

	// Call looks up a host. If the port is not zero, it also sends an HTTP request for the path.
	Call(host string, port int, path string) Response
}

// User is the identity of a process. ID and Group are zero unless the pod sets them.
type User struct {
	ID, Group int64
	// Groups is sorted, and includes Group.
	Groups []int64
}

// File is a file or a folder.
type File struct {
	Data   string `json:"Data,omitzero"`
	Folder bool   `json:"Folder,omitzero"`
	// Partial means that Data is only the end of the file. Dropped counts the bytes that were cut from its start.
	Partial bool `json:"Partial,omitzero"`
	Dropped int  `json:"Dropped,omitzero"`
	// Denied means that the file's mode does not let the process read it.
	Denied bool `json:"-"`
}

// These are the errors of a [System]'s files. Any other error abandons the process, and its text names the cause.
//
//nolint:staticcheck // The texts are those of the C library.
var (
	ErrNotExist   = errors.New("No such file or directory")
	ErrReadOnly   = errors.New("Read-only file system")
	ErrPermission = errors.New("Permission denied")
	ErrIsFolder   = errors.New("Is a directory")
)

// Outcome says how far a call came.
type Outcome string

// These are the outcomes of a call.
const (
	Unknown    Outcome = ""
	NoSuchHost Outcome = "no such host"
	Refused    Outcome = "refused"
	TimedOut   Outcome = "timed out"
	Answered   Outcome = "answered"
)

// Response is the result of [System.Call].
type Response struct {
	Outcome Outcome `json:"Outcome,omitzero"`
	// Name is the host's full name, and Address is its IP address.
	Name    string `json:"Name,omitzero"`
	Address string `json:"Address,omitzero"`
	// Status is zero if something listens on the port, but its answer is not known.
	Status int    `json:"Status,omitzero"`
	Body   string `json:"Body,omitzero"`
}
