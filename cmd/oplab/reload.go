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
	// served is the last course that had no mistake.
	served *lessons.Course
	// loading gets the result of the latest reload. It is nil while none is running.
	loading chan loaded
}

type loaded struct {
	course *lessons.Course
	err    error
}

// load is for the server's start.
func (f *lessonFolder) load() (*lessons.Course, error) {
	f.seen = f.listing()
	result := f.prepare(f.base)
	f.served = result.course
	return result.course, result.err
}

// prepare reads the folder, and makes sure that each step can start in the lessons that differ from a good course's.
func (f *lessonFolder) prepare(good *lessons.Course) loaded {
	course, err := f.base.With(f.path)
	if err == nil {
		err = course.Prepare(good)
	}
	return loaded{course, err}
}

// reload serves the lessons as they are now, if they have changed and have no mistake. It never waits, because a
// set-up may be slow or endless: one call starts the work, and a later call takes the result.
func (f *lessonFolder) reload(site *web.Server, log io.Writer) {
	if listing := f.listing(); listing != f.seen {
		loading, good := make(chan loaded, 1), f.served
		f.seen, f.loading = listing, loading
		go func() { loading <- f.prepare(good) }()
	}
	select {
	case result := <-f.loading:
		f.loading = nil
		report := "Reloaded the lessons."
		if result.err != nil {
			report = fmt.Sprintf("The lessons stay as they were, until this is fixed:\n%v", result.err)
		} else {
			f.served = result.course
			site.SetCourse(result.course)
		}
		_, _ = fmt.Fprintln(log, report) // A closed log is no reason to stop serving.
	default:
	}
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
