package engine

import (
	"io/fs"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	"oplab/lessons/internal/lessontest"
	"oplab/lessons/internal/load"
)

func TestMain(m *testing.M) { lessontest.Main(m) }

const smallLesson = `title: Café
steps:
  - id: first
    phase: try
    title: First
    text: Make a [[pod]].
    goals:
      - say: web runs
        check: ready(get('pod/web'))
    solution: kubectl run web --image=nginx
`

func read(course fs.FS) (*load.Course, error) {
	playground := load.Folder{FS: os.DirFS("../../playground")}
	return load.Read(load.Source{Dir: load.Folder{FS: course}, Playground: playground})
}

// builtinLessons is shared by all the tests, so that each known start is built only once.
var builtinLessons = sync.OnceValues(func() (map[string]*Lesson, error) {
	course, err := read(os.DirFS("../../course"))
	if err != nil {
		return nil, err
	}
	lessons := map[string]*Lesson{}
	for _, l := range slices.Concat(course.Lessons, course.Playgrounds) {
		lessons[l.ID] = NewLesson(l, 0)
	}
	return lessons, nil
})

func builtin(t testing.TB, id string) *Lesson {
	t.Helper()
	lessons, err := builtinLessons()
	if err != nil {
		t.Fatal(err)
	}
	return lessons[id]
}

// loadLesson loads a lesson that can use the glossary term "pod" and the file a.txt.
func loadLesson(t testing.TB, text string) *Lesson {
	t.Helper()
	course, err := read(fstest.MapFS{
		"glossary.yaml":   {Data: []byte("[{term: pod, means: Containers that run together.}]")},
		"own/lesson.yaml": {Data: []byte(text)},
		"own/a.txt":       {Data: []byte("given\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	return NewLesson(course.Lessons[0], 0)
}
