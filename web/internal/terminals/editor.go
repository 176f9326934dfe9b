package terminals

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"oplab/internal/terminal/console"
	"oplab/internal/terminal/memfs"
)

// ErrChanged means that a file is not the version that a save was meant to replace.
var ErrChanged = errors.New("it has changed since it was opened")

// File is an entry in the editor's list of files.
type File struct {
	Path string `json:"path"`
	// Version changes when the content does.
	Version string `json:"version"`
}

// versionOf returns a hash that is the same in every process, so that a page can still save after a server restart.
func versionOf(data []byte) string { return strconv.FormatUint(xxhash.Sum64(data), 36) }

// inHome returns the absolute path of a file. A relative name starts at the learner's home folder.
func inHome(name string) string { return memfs.Abs(memfs.Home, name) }

// listFiles makes the editor's list of files again. The caller must hold the lock.
func (m *Manager) listFiles() {
	files := m.shells.Files()
	m.files = nil
	m.workspaceVersion++
	// A running line may remove a file during the walk. That does no harm: the list is made again when the line ends.
	_ = memfs.Walk(files, "/", func(name string, _ memfs.Entry) error {
		if data, err := files.ReadFile(name); err == nil {
			m.files = append(m.files, File{Path: name, Version: versionOf(data)})
		}
		return nil
	})
}

// Read returns a file's content and its version. A relative name starts at the learner's home folder.
func (m *Manager) Read(name string) (data []byte, version string, err error) {
	data, err = m.shells.Files().ReadFile(inHome(name))
	return data, versionOf(data), err
}

// Save writes a file, and returns its new version. replaces is the version that the editor opened. If the file has
// another version now, and its content differs from data, Save writes nothing and returns [ErrChanged].
func (m *Manager) Save(name string, data []byte, replaces string) (version string, err error) {
	defer m.afterWrite("") // This runs after the lock has been released.
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.publish()
	defer m.listFiles()
	if m.closed {
		return "", errClosed
	}
	if old, current, err := m.Read(name); err == nil && current != replaces && !bytes.Equal(old, data) {
		return current, ErrChanged
	}
	if err := memfs.MkdirAll(m.shells.Files(), path.Dir(inHome(name))); err != nil {
		return "", err
	}
	return versionOf(data), m.shells.Files().WriteFile(inHome(name), data)
}

// Helps reports whether the step lets the editor use the cluster's schemas and dry runs.
func (m *Manager) Helps() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lab != nil && m.lab.Helps()
}

// DryRun asks the API server whether it would accept a manifest, and stores nothing. It returns what kubectl printed
// to stderr. A Manager does one dry run at a time, so a call may wait for an earlier one.
func (m *Manager) DryRun(ctx context.Context, manifest string) (stderr string, accepted bool, err error) {
	var shell console.Shell
	select {
	case shell = <-m.dryRunShell:
	case <-ctx.Done():
		return "", false, ctx.Err()
	}
	defer func() { m.dryRunShell <- shell }()

	var printed strings.Builder
	status, err := shell.Run(ctx, console.Line{
		Text:   "kubectl apply --dry-run=server -f -",
		Stdin:  strings.NewReader(manifest),
		Stdout: io.Discard,
		Stderr: &printed,
	})
	if err == nil {
		err = ctx.Err()
	}
	return printed.String(), status == 0, err
}
