package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"oplab/lessons"
	"oplab/web"
)

// lookEvery is how often a teacher's folder is looked at. Polling works on any disk, and however an editor saves.
const lookEvery = 500 * time.Millisecond

// lessonFolder is a teacher's own lessons.
type lessonFolder struct {
	base *lessons.Course
	path string
	// seen is the listing of the files that were last loaded.
	seen string
}

func (f *lessonFolder) load() (*lessons.Course, error) {
	f.seen = f.listing()
	return f.base.With(f.path)
}

// reload serves the lessons as they are now, if they have changed and have no mistake.
func (f *lessonFolder) reload(site *web.Server, log io.Writer) {
	if f.listing() == f.seen {
		return
	}
	report := "Reloaded the lessons."
	if course, err := f.load(); err != nil {
		report = fmt.Sprintf("The lessons stay as they were, until this is fixed:\n%v", err)
	} else {
		site.SetCourse(course)
	}
	_, _ = fmt.Fprintln(log, report) // A closed log is no reason to stop serving.
}

// listing leaves out hidden files, such as Git's and an editor's.
func (f *lessonFolder) listing() string {
	var text strings.Builder
	_ = fs.WalkDir(os.DirFS(f.path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir():
			if info, err := entry.Info(); err == nil {
				fmt.Fprintln(&text, name, info.Size(), info.ModTime())
			}
		}
		return nil // Loading reports what cannot be read.
	})
	return text.String()
}
