package lessons

import (
	"bytes"
	"fmt"
	"path"

	"oplab/internal/memfs"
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

// restoreFiles overwrites without a backup, so the caller must have captured the same files first.
func (h *home) restoreFiles(states map[string]fileState) {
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
		}
		h.furnished = true
		if err != nil {
			h.remarks = append(h.remarks, fmt.Sprintf("%s could not be put back: %v.", shortName(name), err))
		}
	}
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
