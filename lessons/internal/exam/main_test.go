package exam

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/internal/cluster/podstate"
	"oplab/internal/lesson/play"
	"oplab/internal/terminal/shellhook"
	"oplab/lessons/internal/engine"
	"oplab/lessons/internal/lessontest"
	"oplab/lessons/internal/load"
	"oplab/sim"
	"oplab/sim/shell"
)

func TestMain(m *testing.M) { lessontest.Main(m) }

// readExam loads the exam of a course.
func readExam(t *testing.T, course fs.FS) *engine.Lesson {
	t.Helper()
	playground := load.Folder{FS: os.DirFS("../../playground")}
	loaded, err := load.Read(load.Source{Dir: load.Folder{FS: course}, Playground: playground})
	if err != nil {
		t.Fatal(err)
	}
	return engine.NewLesson(loaded.Lessons[len(loaded.Lessons)-1], 0)
}

// loadExam loads an exam whose tasks belong to a lesson called "own".
func loadExam(t *testing.T, text string) *engine.Lesson {
	t.Helper()
	return readExam(t, fstest.MapFS{
		"own/lesson.yaml": {Data: []byte("{title: T, steps: [{id: s, phase: try, title: T, text: T}]}")},
		"exam/exam.yaml":  {Data: []byte(text)},
	})
}

// smallExam has twice as many tasks as a learner gets, and each task has two cases.
func smallExam(t *testing.T) *engine.Lesson {
	const task = `  - id: t%d
    title: Task %[1]d ((name))
    text: T
    lesson: own
    solution: x
    draw: [{id: a, with: {name: a}}, {id: b, with: {name: b}}]
    goals: [{say: A, check: "ready(get('pod/web'))"}, {id: q, say: Q, answer: "'toad'", lookup: x}]
`
	text := "title: Exam\nsteps:\n"
	for i := range 2 * play.ExamTasks {
		text += fmt.Sprintf(task, i)
	}
	return loadExam(t, text)
}

func start(t *testing.T, l *engine.Lesson, seed uint64) *Exam {
	t.Helper()
	e, err := Start(l, seed, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// enter runs a line in the current task, as its terminal does.
func enter(t *testing.T, e *Exam, line string) {
	t.Helper()
	w := e.tasks[e.current].workspace
	hooks := shellhook.Hooks{Wait: func(time.Time) error { return nil }}
	status, err := shell.New(w.Cluster(), nil).RunWith(t.Context(), hooks, line, io.Discard, io.Discard)
	if status != 0 {
		t.Fatalf("%s: %d, %v", line, status, err)
	}
	w.RecordWrites(line)
}

func servingPods(cluster *sim.Cluster) (names []string) {
	cluster.Inspect(func(c observe.Cluster) {
		for _, pod := range object.List[corev1.Pod](c.View(), "default") {
			if podstate.Serving(pod) {
				names = append(names, pod.Name)
			}
		}
	})
	return names
}
