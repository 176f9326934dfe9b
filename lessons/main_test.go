package lessons

import (
	"sync"
	"testing"
	"testing/fstest"

	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/lessontest"
)

func TestMain(m *testing.M) { lessontest.Main(m) }

var builtinCourse = sync.OnceValues(Builtin)

func builtinLessons(t *testing.T) []*engine.Lesson {
	c, err := builtinCourse()
	if err != nil {
		t.Fatal(err)
	}
	return c.own
}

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

// loadLesson loads a course that has one lesson, called "own", and one glossary term.
func loadLesson(text string) (*Course, error) {
	return Load(fstest.MapFS{
		"glossary.yaml":   {Data: []byte("[{term: pod, means: Containers that run together.}]")},
		"own/lesson.yaml": {Data: []byte(text)},
	})
}
