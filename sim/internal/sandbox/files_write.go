package sandbox

import (
	"errors"
	"maps"
	"path"
	"strings"

	"k8s.io/utils/ptr"

	"oplab/sim/internal/sandbox/sh"
)

// A file keeps its last maxFileBytes, and a pod's files take maxPodBytes at most.
const (
	maxFileBytes = 16 << 10
	maxPodBytes  = 128 << 10
)

// storedFile is a file that a command has written or removed.
type storedFile struct {
	sh.File
	Removed bool `json:"Removed,omitzero"`
}

// mayChange returns the error of a change to a path, or nil.
func (v *view) mayChange(name string, at location) error {
	security, _ := securityOf(v)
	isRoot := userOf(v).ID == 0
	switch {
	case at.isConfig() || at.mount != nil && at.mount.ReadOnly:
		return sh.ErrReadOnly
	case at.mount != nil || name == v.spec.TerminationMessagePath || isWithin(name, "/dev/shm"):
		return nil
	case ptr.Deref(security.ReadOnlyRootFilesystem, false):
		return sh.ErrReadOnly
	case v.image.Known && !isRoot && !isWithin(name, "/tmp") && !isWithin(name, "/var/tmp"):
		return sh.ErrPermission
	}
	return nil
}

// Write implements [sh.System].
func (v *view) Write(name string, file sh.File, add bool) error {
	at := v.locate(name)
	old, err := v.Read(name)
	if old.Folder {
		return sh.ErrIsFolder
	}
	if err != nil {
		if _, err := v.Read(path.Dir(name)); errors.Is(err, sh.ErrNotExist) {
			return err
		}
	}
	if err := v.mayChange(name, at); err != nil {
		return err
	}
	mayHaveExisted := err != nil && !errors.Is(err, sh.ErrNotExist)
	file.Partial = mayHaveExisted && (add || file.Folder)
	if add && err == nil {
		old.Data += file.Data
		file = old
	}
	if excess := len(file.Data) - maxFileBytes; excess > 0 {
		file = sh.File{Data: file.Data[excess:], Dropped: file.Dropped + excess, Partial: true}
	}
	file.Data = strings.ToValidUTF8(file.Data, "?") // A checkpoint is saved as JSON.
	if exceedsSizeLimit(&v.box.state, at, file) {
		return errors.New("a command that writes more than the sizeLimit of the volume " + at.volume.Name)
	}
	return v.store(at.key, storedFile{File: file})
}

// exceedsSizeLimit reports whether a file would overfill an emptyDir. A real kubelet would then evict the pod.
func exceedsSizeLimit(state *State, at location, file sh.File) bool {
	if at.volume == nil || at.volume.EmptyDir == nil || at.volume.EmptyDir.SizeLimit == nil {
		return false
	}
	size := file.Dropped + len(file.Data)
	for key, other := range state.Files {
		if key != at.key && isWithin(key, at.volume.Name) {
			size += other.Dropped + len(other.Data)
		}
	}
	limit := at.volume.EmptyDir.SizeLimit.Value()
	return limit > 0 && int64(size) > limit
}

// Remove implements [sh.System].
func (v *view) Remove(name string) error {
	at := v.locate(name)
	if err := v.mayChange(name, at); err != nil {
		return err
	}
	maps.DeleteFunc(v.box.state.Files, func(key string, _ storedFile) bool { return isWithin(key, at.key) })
	if _, err := v.Read(name); errors.Is(err, sh.ErrNotExist) {
		v.box.state.Writes++
		return nil
	}
	return v.store(at.key, storedFile{Removed: true})
}

func (v *view) store(key string, file storedFile) error {
	state := &v.box.state
	old, existed := state.Files[key]
	if existed && old == file {
		return nil
	}
	if state.fileBytes()+len(key)+len(file.Data)-len(old.Data) > maxPodBytes {
		return errors.New("commands that write more than 128 KiB of files")
	}
	state.Files = withEntry(state.Files, key, file)
	state.Writes++
	return nil
}
