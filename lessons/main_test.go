package lessons

import (
	"sync"
	"testing"
	"testing/fstest"

	"github.com/go-logr/logr"
	"go.uber.org/goleak"
	"k8s.io/klog/v2"

	"oplab/internal/limits/heapfloor"
	"oplab/lessons/internal/engine"
	"oplab/sim/shell"
)

func TestMain(m *testing.M) {
	heapfloor.Reserve()
	klog.SetLogger(logr.Discard())
	// Highlighting a lesson's YAML starts this clock, which stops by itself a moment later.
	goleak.VerifyTestMain(closingWorkers{m}, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// closingWorkers ends the workers that have run the lessons' scripts, before goleak looks for leaked goroutines.
type closingWorkers struct{ *testing.M }

func (m closingWorkers) Run() int {
	defer shell.NewWorkers(shell.WorkerOptions{}).Close()
	return m.M.Run()
}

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
