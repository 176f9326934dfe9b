package lessons

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/exam"
	"oplab/lessons/internal/load"
	"oplab/lessons/internal/save"
)

//go:embed course playground
var embedded embed.FS

var builtin = load.Folder{FS: embedded, Path: "lessons"}

// Course is a set of lessons that have loaded without error. It is safe for concurrent use.
type Course struct {
	outline play.Course
	// own holds the lessons, and the exam, that came from the last folder to be read.
	own []*engine.Lesson
}

// Builtin loads the course that comes with Operator Lab.
func Builtin() (*Course, error) { return new(Course).add(builtin.Sub("course"), "") }

// Load reads a folder of lessons as a course by itself.
// Its error lists every mistake found, each as FILE:LINE: MESSAGE.
func Load(dir fs.FS) (*Course, error) { return new(Course).add(load.Folder{FS: dir}, "") }

// With returns a new course that also has the lessons at a path: a folder of lessons, or one lesson's folder or file.
// A lesson replaces an existing lesson that has the same ID.
// Lessons run in this process, so take them only from someone you trust.
func (c *Course) With(path string) (*Course, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	full, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(path); err != nil {
		return nil, err
	}
	return c.add(load.Folder{FS: os.DirFS(full), Path: path}, filepath.Base(full))
}

// Describe is for this module's own packages: its argument's type is internal.
func (c *Course) Describe(into *play.Course) { *into = c.outline }

// Schema returns a JSON Schema of lesson.yaml, for editors.
func Schema() []byte { return load.Schema() }

// add returns a copy of the course with the lessons of a folder. name is the last part of the folder's full path.
func (c *Course) add(dir load.Folder, name string) (*Course, error) {
	loaded, err := load.Read(load.Source{Base: c.outline, Dir: dir, Name: name, Playground: builtin.Sub("playground")})
	if err != nil {
		return nil, err
	}
	next := &Course{outline: loaded.Outline}
	for _, l := range slices.Concat(loaded.Lessons, loaded.Playgrounds) {
		lesson := engine.NewLesson(l, 0)
		if l.IsExam() {
			connectExam(lesson, next.outline.Exam)
		} else {
			connectLesson(lesson)
		}
		if slices.Contains(loaded.Lessons, l) {
			next.own = append(next.own, lesson)
		}
	}
	return next, nil
}

// connectLesson sets the functions through which pages start a lesson.
func connectLesson(l *engine.Lesson) {
	l.Begin = func(step int) (play.Run, error) { return asRun(engine.Open(l, l.Draw(step))) }
	l.Resume = func(data []byte) (play.Run, error) {
		saved, err := save.Read(data)
		if err != nil {
			return nil, err
		}
		return asRun(engine.Resume(l, saved))
	}
}

// connectExam sets the functions through which pages start the exam.
// Begin stays nil, because a task that is opened as a lesson's step would show its goals.
func connectExam(l *engine.Lesson, outline *play.Exam) {
	outline.Start = func(seed uint64, limit time.Duration) (play.Run, error) {
		return asRun(exam.Start(l, seed, limit))
	}
	l.Resume = func(data []byte) (play.Run, error) {
		saved, err := save.Read(data)
		if err != nil {
			return nil, err
		}
		return asRun(exam.Resume(l, saved))
	}
}

// asRun returns a nil interface after an error, and not an interface that holds a nil pointer.
func asRun[R play.Run](run R, err error) (play.Run, error) {
	if err != nil {
		return nil, err
	}
	return run, nil
}
