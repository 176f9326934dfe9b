package home

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"oplab/internal/terminal/memfs"
)

// Kubeconfig is the file in which kubectl keeps a learner's contexts, once the learner has changed any.
const Kubeconfig = memfs.Home + "/.kube/config"

const backupSuffix = ".bak"

// Home is a learner's files. The embedded file system is safe for concurrent use, but Home's own methods are not.
type Home struct {
	*memfs.FS
	// given holds the digest of each file as the lesson last gave it, by path.
	given map[string]string
	// remarks and changed describe what the lesson has done since the last call of TakeRemarks.
	remarks []string
	changed bool
}

// New returns a home with some files, and the digests that [Home.Given] returned for them. Both may be nil.
func New(files memfs.Contents, given map[string]string) *Home {
	h := &Home{FS: memfs.Holding(files), given: map[string]string{}}
	maps.Copy(h.given, given)
	return h
}

// Given returns the digest of each file as the lesson last gave it, by path. The result is a copy.
func (h *Home) Given() map[string]string { return maps.Clone(h.given) }

// TakeRemarks reports whether the lesson has changed any file since the last call, and what to tell the learner.
func (h *Home) TakeRemarks() (remarks []string, changed bool) {
	remarks, changed = h.remarks, h.changed
	h.remarks = nil
	h.changed = false
	return remarks, changed
}

// Add gives the learner some of the lesson's files. A file that the learner has edited stays as it is.
func (h *Home) Add(files memfs.Contents) { h.giveAll(files, false) }

// Replace gives the learner some of the lesson's files. A file that the learner has edited is renamed to NAME.bak.
func (h *Home) Replace(files memfs.Contents) { h.giveAll(files, true) }

// Refresh is like Add, but does not bring back a file that the learner has deleted or renamed.
// It updates a saved home for a lesson that may have been edited since.
func (h *Home) Refresh(files memfs.Contents) {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		_, err := h.Stat(name)
		return err != nil && h.given[name] != ""
	})
	h.Add(files)
}

// ResetKubeconfig renames the learner's kubeconfig, so that kubectl uses the default one. Call it when the learner
// gets a new cluster, because their kubeconfig may name a namespace or a token of the previous cluster.
func (h *Home) ResetKubeconfig() {
	data, err := h.ReadFile(Kubeconfig)
	if err != nil || h.isAsGiven(Kubeconfig, data) {
		return
	}
	backup := h.backupName(Kubeconfig)
	if h.Rename(Kubeconfig, backup) == nil {
		h.changed = true
		h.remark("The new cluster has the default kubeconfig. Yours is in %s.", shortName(backup))
	}
}

func (h *Home) giveAll(files memfs.Contents, replace bool) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "/") {
			continue // A folder is created with the first file in it.
		}
		h.changed = true
		if err := h.give(name, files[name], replace); err != nil {
			h.remark("%s could not be put in your home: %v.", shortName(name), err)
		}
	}
}

func (h *Home) give(name string, data []byte, replace bool) error {
	current, err := h.ReadFile(name)
	switch {
	case err != nil:
		if err := memfs.MkdirAll(h.FS, path.Dir(name)); err != nil {
			return err
		}
	case bytes.Equal(current, data), h.isAsGiven(name, current):
		// The file holds none of the learner's work, so it can be overwritten.
	case !replace:
		return nil
	default:
		backup := h.backupName(name)
		if err := h.Rename(name, backup); err != nil {
			return err
		}
		h.remark("%s is now the lesson's version. Yours is in %s.", shortName(name), shortName(backup))
	}
	h.given[name] = digest(data)
	return h.WriteFile(name, data)
}

func (h *Home) isAsGiven(name string, data []byte) bool { return digest(data) == h.given[name] }

// backupName returns the first of NAME.bak, NAME.bak2 and so on that does not exist.
func (h *Home) backupName(name string) string {
	backup := name + backupSuffix
	for n := 2; ; n++ {
		if _, err := h.Stat(backup); err != nil {
			return backup
		}
		backup = name + backupSuffix + strconv.Itoa(n)
	}
}

func (h *Home) remark(format string, args ...any) {
	h.remarks = append(h.remarks, fmt.Sprintf(format, args...))
}

func shortName(name string) string { return strings.TrimPrefix(name, memfs.Home+"/") }

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
