package lessons

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"oplab/internal/lesson/play"
	"oplab/internal/terminal/memfs"
)

// home is a learner's files, and what the lesson has put among them.
type home struct {
	*memfs.FS
	// given holds the digest of each file as the lesson last gave it, which tells whether the learner has changed it.
	given     map[string]string
	remarks   []string
	furnished bool
}

func newHome(files memfs.Contents, given map[string]string) *home {
	h := &home{FS: memfs.Holding(files), given: map[string]string{}}
	maps.Copy(h.given, given)
	return h
}

func (h *home) Home() *memfs.FS { return h.FS }

func (h *home) NewFiles() (remarks []string, changed bool) {
	remarks, changed = h.remarks, h.furnished
	h.remarks, h.furnished = nil, false
	return remarks, changed
}

// kubeconfigPath is the file in which kubectl keeps a learner's contexts, once they have changed any.
const kubeconfigPath = memfs.Home + "/.kube/config"

func (r *run) isPlayground() bool {
	return r.lesson.ID == play.PlaygroundID || r.lesson.ID == play.SandboxID
}

// furnishStart readies the files for a step's known start. The playground gives its files once, and they are then the learner's.
func (r *run) furnishStart() {
	r.setKubeconfigAside()
	if !r.isPlayground() || len(r.given) == 0 {
		r.furnishStep(true)
	}
}

// setKubeconfigAside gives a new cluster the default kubeconfig. The learner's may name a namespace or a token of the last cluster.
func (h *home) setKubeconfigAside() {
	data, err := h.ReadFile(kubeconfigPath)
	if err != nil || digest(data) == h.given[kubeconfigPath] {
		return
	}
	backup := h.unusedName(kubeconfigPath + ".bak")
	if h.Rename(kubeconfigPath, backup) == nil {
		h.furnished = true
		h.remarks = append(h.remarks, fmt.Sprintf("The new cluster has the default kubeconfig. Yours is in %s.", shortName(backup)))
	}
}

// furnishStep gives the learner a lab's files as they are at its known start.
func (r *run) furnishStep(replace bool) {
	if lab := r.step().Lab; lab != nil {
		r.furnish(overlay(lab.Home, r.start.made), replace)
	}
}

// keep takes in what one of the lesson's own lines has written. In a lab, the learner gets it too.
func (r *run) keep(after *memfs.FS) {
	written := writtenTo(after, overlay(r.lesson.files, r.made))
	if r.made = overlay(r.made, written); r.step().Lab != nil {
		r.furnish(written, true)
	}
}

// writtenTo returns what is new or changed in a home. The rest of the tree is for scratch.
func writtenTo(after *memfs.FS, before memfs.Contents) memfs.Contents {
	written := after.Contents()
	maps.DeleteFunc(written, func(name string, data []byte) bool {
		old, existed := before[name]
		return !strings.HasPrefix(name, memfs.Home+"/") || existed && bytes.Equal(old, data)
	})
	return written
}

func overlay(under, over memfs.Contents) memfs.Contents {
	all := memfs.Contents{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// furnish puts files in the home. One that the learner has changed stays, or with replace, is kept beside the lesson's.
func (h *home) furnish(files memfs.Contents, replace bool) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "/") {
			continue
		}
		h.furnished = true
		if err := h.provide(name, files[name], replace); err != nil {
			h.remarks = append(h.remarks, fmt.Sprintf("%s could not be put in your home: %v.", shortName(name), err))
		}
	}
}

func (h *home) provide(name string, data []byte, replace bool) error {
	theirs, err := h.ReadFile(name)
	switch {
	case err != nil:
		err = memfs.MkdirAll(h.FS, path.Dir(name))
	case bytes.Equal(theirs, data), digest(theirs) == h.given[name]:
	case !replace:
		return nil
	default:
		backup := h.unusedName(name + ".bak")
		if err = h.Rename(name, backup); err == nil {
			h.remarks = append(h.remarks, fmt.Sprintf("%s is now the lesson's version. Yours is in %s.", shortName(name), shortName(backup)))
		}
	}
	if err != nil {
		return err
	}
	h.given[name] = digest(data)
	return h.WriteFile(name, data)
}

func (h *home) unusedName(wanted string) string {
	name := wanted
	for n := 2; ; n++ {
		if _, err := h.Stat(name); err != nil {
			return name
		}
		name = wanted + strconv.Itoa(n)
	}
}

func shortName(name string) string { return strings.TrimPrefix(name, memfs.Home+"/") }

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
