// Package lessons reads lessons from YAML, checks them, and runs them, each learner on a cluster of their own.
// docs/lessons.md describes the format. Nothing here knows any particular lesson.
package lessons

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"

	"oplab/internal/lesson/play"
)

//go:embed course playground
var builtin embed.FS

var builtinCourse = folder{builtin, "lessons"}.sub("course")

// Course is a set of lessons that have loaded without error. It is safe for concurrent use.
type Course struct {
	outline play.Course
	// own are the lessons, and the exam, that came from the last folder to be read.
	own []*lesson
}

// Builtin loads the course that comes with Operator Lab.
func Builtin() (*Course, error) { return new(Course).add(builtinCourse, "") }

// Load reads a folder of lessons as a course by itself.
// Its error lists every mistake found, each as FILE:LINE: MESSAGE.
func Load(dir fs.FS) (*Course, error) { return new(Course).add(folder{FS: dir}, "") }

// With returns the course with the lessons of a folder added, or the one lesson that the folder is.
// A lesson takes the place of one that has its id. Lessons run in this process, so take them only from someone you trust.
func (c *Course) With(path string) (*Course, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path) // It is the lesson's own file.
	}
	full, err := filepath.Abs(path)
	if err == nil {
		_, err = os.ReadDir(path)
	}
	if err != nil {
		return nil, err
	}
	return c.add(folder{os.DirFS(full), path}, filepath.Base(full))
}

// Describe is for this module's own packages: its argument's type is internal.
func (c *Course) Describe(into *play.Course) { *into = c.outline }
