package home

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"oplab/internal/terminal/memfs"
)

// Snapshot holds some of a learner's files as they were at one moment, by path.
type Snapshot map[string]File

// File is one file of a snapshot. It is part of the saved format.
type File struct {
	Data []byte `json:"data,omitempty"`
	// Missing is true if the file did not exist.
	Missing bool `json:"missing,omitempty"`
	// Given is the digest of the file as the lesson had given it. It is empty if the lesson had not given it.
	Given string `json:"given,omitempty"`
}

// Bytes returns the total size of the files.
func (s Snapshot) Bytes() (total int) {
	for _, file := range s {
		total += len(file.Data)
	}
	return total
}

// NoRoomError means that restoring a snapshot would pass the learner's limits. Its text is for the learner.
type NoRoomError struct{ cause error }

func (e NoRoomError) Error() string {
	return fmt.Sprintf("Your earlier files do not fit. Delete some files, and try again. %v.", e.cause)
}

// Capture returns a snapshot of the named files.
func (h *Home) Capture(names []string) Snapshot {
	snapshot := Snapshot{}
	for _, name := range names {
		data, err := h.ReadFile(name)
		snapshot[name] = File{Data: data, Missing: err != nil, Given: h.given[name]}
	}
	return snapshot
}

// WouldOverwriteEdits reports whether restoring a snapshot would replace something that the learner wrote.
func (h *Home) WouldOverwriteEdits(snapshot Snapshot) bool {
	for name, file := range snapshot {
		current, err := h.ReadFile(name)
		if err == nil && !bytes.Equal(current, file.Data) && !h.isAsGiven(name, current) {
			return true
		}
	}
	return false
}

// Restore puts back the files of a snapshot. It makes no backups, so the caller must capture the same files first.
// If the files do not fit, Restore changes nothing and returns a [NoRoomError].
func (h *Home) Restore(snapshot Snapshot) error {
	if len(snapshot) == 0 {
		return nil
	}
	// A backup that holds the same data as the restored file is removed, or each Reset and Undo would add a copy.
	backups := map[string]string{}
	for name, file := range snapshot {
		backups[name] = h.findBackup(name, file)
	}
	if err := h.checkRoom(snapshot, backups); err != nil {
		return NoRoomError{err}
	}
	for name, file := range snapshot {
		if file.Given != "" {
			h.given[name] = file.Given
		}
		if h.has(name, file) {
			continue
		}
		h.changed = true
		if err := h.restoreFile(name, file, backups[name]); err != nil {
			h.remark("%s could not be put back: %v.", shortName(name), err)
		}
	}
	return nil
}

// findBackup returns the path of a backup of the named file that holds the same data as file, or "".
func (h *Home) findBackup(name string, file File) string {
	if file.Missing {
		return ""
	}
	siblings, _ := h.ReadDir(path.Dir(name)) // A folder that has been deleted holds no backup.
	for _, sibling := range siblings {
		backup := path.Join(path.Dir(name), sibling.Name)
		if strings.HasPrefix(backup, name+backupSuffix) && h.has(backup, file) {
			return backup
		}
	}
	return ""
}

// has reports whether the named file is already as a snapshot has it.
func (h *Home) has(name string, file File) bool {
	current, err := h.ReadFile(name)
	if file.Missing {
		return err != nil
	}
	return err == nil && bytes.Equal(current, file.Data)
}

func (h *Home) checkRoom(snapshot Snapshot, backups map[string]string) error {
	var addedBytes, addedFiles int
	for name, file := range snapshot {
		current, err := h.ReadFile(name)
		if err == nil {
			addedBytes -= len(current)
			addedFiles--
		}
		replacesBackup := backups[name] != "" && !bytes.Equal(current, file.Data)
		if !file.Missing && !replacesBackup {
			addedBytes += len(file.Data)
			addedFiles++
		}
	}
	return h.CheckRoom(addedBytes, addedFiles)
}

func (h *Home) restoreFile(name string, file File, backup string) error {
	if file.Missing {
		return h.Remove(name)
	}
	if err := memfs.MkdirAll(h.FS, path.Dir(name)); err != nil {
		return err
	}
	if err := h.FS.Restore(name, file.Data); err != nil || backup == "" {
		return err
	}
	return h.Remove(backup)
}
