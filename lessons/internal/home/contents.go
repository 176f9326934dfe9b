package home

import (
	"bytes"
	"maps"
	"strings"

	"oplab/internal/terminal/memfs"
)

// Overlay returns the files of both arguments. Where both have a file, the result has the one in over.
func Overlay(under, over memfs.Contents) memfs.Contents {
	all := memfs.Contents{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// Changed returns the files in after that are new or differ from before.
// It leaves out files that are not in the home directory, because those are temporary.
func Changed(before, after memfs.Contents) memfs.Contents {
	changed := memfs.Contents{}
	for name, data := range after {
		old, existed := before[name]
		if strings.HasPrefix(name, memfs.Home+"/") && (!existed || !bytes.Equal(old, data)) {
			changed[name] = data
		}
	}
	return changed
}
