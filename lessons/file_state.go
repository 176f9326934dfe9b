package lessons

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"oplab/internal/terminal/memfs"
)

// fileState is one of the learner's files as an attempt had it.
type fileState struct {
	Data    []byte `json:"data,omitempty"`
	Missing bool   `json:"missing,omitempty"`
	// Given is the digest of the file as the lesson had given it, if it had.
	Given string `json:"given,omitempty"`
}

func (h *home) fileStates(names []string) map[string]fileState {
	states := map[string]fileState{}
	for _, name := range names {
		data, err := h.ReadFile(name)
		states[name] = fileState{Data: data, Missing: err != nil, Given: h.given[name]}
	}
	return states
}

// wouldOverwriteEdits reports whether putting files back would replace something that the learner wrote.
func (h *home) wouldOverwriteEdits(states map[string]fileState) bool {
	for name, state := range states {
		now, err := h.ReadFile(name)
		if err == nil && !bytes.Equal(now, state.Data) && digest(now) != h.given[name] {
			return true
		}
	}
	return false
}

// backupOf returns the backup that holds just what a file is about to get back, or "".
func (h *home) backupOf(name string, state fileState) string {
	if state.Missing {
		return ""
	}
	siblings, _ := h.ReadDir(path.Dir(name)) // A folder that has gone holds none.
	for _, sibling := range siblings {
		backup := path.Join(path.Dir(name), sibling.Name)
		if !strings.HasPrefix(backup, name+".bak") {
			continue
		}
		if data, err := h.ReadFile(backup); err == nil && bytes.Equal(data, state.Data) {
			return backup
		}
	}
	return ""
}

// checkRoomFor returns an error for the learner unless some files can be put back within the limits.
func (h *home) checkRoomFor(states map[string]fileState, backups map[string]string) error {
	var size, count int
	for name, state := range states {
		now, err := h.ReadFile(name)
		if size -= len(now); err == nil {
			count--
		}
		if !state.Missing && (backups[name] == "" || bytes.Equal(now, state.Data)) {
			size, count = size+len(state.Data), count+1
		}
	}
	if err := h.CheckRoom(size, count); err != nil {
		return noRoom{err}
	}
	return nil
}

// noRoom is no fault of the lesson's.
type noRoom struct{ cause error }

func (n noRoom) Error() string {
	return fmt.Sprintf("Your earlier files do not fit. Delete some files, and try again. %v.", n.cause)
}

// restoreFiles overwrites without a backup, so the caller must have captured the same files first.
func (h *home) restoreFiles(states map[string]fileState) error {
	backups := map[string]string{}
	for name, state := range states {
		backups[name] = h.backupOf(name, state)
	}
	if err := h.checkRoomFor(states, backups); err != nil {
		return err
	}
	for name, state := range states {
		if state.Given != "" {
			h.given[name] = state.Given
		}
		now, err := h.ReadFile(name)
		switch exists := err == nil; {
		case state.Missing && !exists, !state.Missing && exists && bytes.Equal(now, state.Data):
			continue
		case state.Missing:
			err = h.Remove(name)
		default:
			if err = memfs.MkdirAll(h.FS, path.Dir(name)); err == nil {
				err = h.Restore(name, state.Data)
			}
			if backup := backups[name]; err == nil && backup != "" {
				err = h.Remove(backup)
			}
		}
		h.furnished = true
		if err != nil {
			h.remarks = append(h.remarks, fmt.Sprintf("%s could not be put back: %v.", shortName(name), err))
		}
	}
	return nil
}

// refurnish brings a saved lab's files up to date with a lesson that may have been edited since.
// A file that the learner has changed, deleted or renamed stays so.
func (r *run) refurnish() {
	lab := r.step().Lab
	if lab == nil {
		return
	}
	files := overlay(lab.Home, r.made)
	for name := range files {
		if _, err := r.Stat(name); err != nil && r.given[name] != "" {
			delete(files, name)
		}
	}
	r.furnish(files, false)
}
