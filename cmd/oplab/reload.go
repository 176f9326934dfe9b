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

// pollInterval is how often a teacher's folder is checked for changes. Polling works on any file system, and with any
// editor's way of saving.
const pollInterval = 500 * time.Millisecond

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

// load loads the lessons when the server starts.
func (f *lessonFolder) load() (*lessons.Course, error) {
	f.seen = f.listing()
	result := f.prepare(f.base)
	f.served = result.course
	return result.course, result.err
}

// prepare reads the folder. It checks that every step can start, in each lesson that differs from the course good.
func (f *lessonFolder) prepare(good *lessons.Course) loaded {
	course, err := f.base.With(f.path)
	if err == nil {
		err = course.Prepare(good)
	}
	return loaded{course, err}
}

// reload serves the folder's lessons if they have changed and have no mistake. It never blocks, because a lesson's
// set-up may be slow or endless: one call starts the work, and a later call takes the result.
func (f *lessonFolder) reload(site *web.Server, log io.Writer) {
	if listing := f.listing(); listing != f.seen {
		loading := make(chan loaded, 1)
		good := f.served
		f.seen = listing
		f.loading = loading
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
		_, _ = fmt.Fprintln(log, report) // The server continues even if the log is closed.
	default:
	}
}

// listing returns the name, size and time of each file. It leaves out hidden files, such as Git's and an editor's.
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
