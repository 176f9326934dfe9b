package exam

import (
	"encoding/json"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"oplab/internal/lesson/play"
	"oplab/lessons/internal/save"
)

func TestEachSeedDrawsDifferentTasks(t *testing.T) {
	t.Parallel()
	l, titles := smallExam(t), map[string]bool{}
	for seed := range uint64(40) {
		s := start(t, l, seed)
		drawn := map[string]bool{}
		for _, task := range s.Screen().Lesson.Steps {
			titles[task.Title], drawn[task.Title[:7]] = true, true
		}
		if len(drawn) != play.ExamTasks {
			t.Errorf("seed %d drew %v", seed, drawn)
		}
	}
	if len(titles) != 4*play.ExamTasks {
		t.Errorf("only these were drawn: %v", titles)
	}
}

func TestTheExamIsMarkedAtItsDeadlineThoughNobodyIsThere(t *testing.T) {
	t.Parallel()
	l := smallExam(t)
	s := start(t, l, 1)
	enter(t, s, "kubectl run web --image=nginx")
	synctest.Test(t, func(t *testing.T) {
		do := func(intent play.Intent) {
			if err := s.Do(intent); err != nil {
				t.Fatal(err)
			}
		}
		restart := func() {
			data, _ := json.Marshal(s.Save())
			saved, err := save.Read(data)
			if err != nil {
				t.Fatal(err)
			}
			if s, err = Resume(l, saved); err != nil {
				t.Fatal(err)
			}
		}
		// The exam was started outside the bubble, so its times must be moved to the bubble's clock.
		s.state = play.ExamState{Started: time.Now(), Limit: play.ExamTime}
		s.since = time.Now()
		time.Sleep(8 * time.Minute)
		do(play.Intent{Do: play.Continue, Step: "1"})
		do(play.Intent{Do: play.Reply, Step: "2", Item: "q", To: "toad"})
		screen := s.Screen()
		reveals := screen.Goals[0].Met || screen.Step.Goals[0].Answer.Eval != nil || screen.Cluster.Reader != nil
		if reveals || screen.Goals[0].Reply != "toad" {
			t.Errorf("the screen gives something away: %+v", screen)
		}
		for _, forbidden := range []string{play.Solve, play.Hint, play.Redraw} {
			if s.Do(play.Intent{Do: forbidden, Step: "2"}) == nil {
				t.Errorf("%s is allowed", forbidden)
			}
		}
		restart()
		time.Sleep(24 * time.Hour)
		if err := s.Do(play.Intent{Do: play.Reply, Step: "2", Item: "q", To: "frog"}); !errors.Is(err, errOver) {
			t.Errorf("a late answer: %v", err)
		}
		restart()
		report := s.Screen().Exam
		first, second := report.Results[0], report.Results[1]
		timed := first.Spent == 8*time.Minute && second.Spent == 22*time.Minute
		if report.Score() != 17 || !first.Marks[0].Earned || !second.Marks[1].Earned || !timed {
			t.Errorf("the score is %d: %+v", report.Score(), report.Results)
		}
	})
}
func TestEveryTasksClusterGoesOn(t *testing.T) {
	t.Parallel()
	exam := start(t, smallExam(t), 1)
	first := exam.tasks[0].workspace.Cluster()
	enter(t, exam, "kubectl run web --image=nginx")
	if err := exam.Do(play.Intent{Do: play.Open, Item: "2"}); err != nil {
		t.Fatal(err)
	}
	for _, busy := exam.Next(); busy; _, busy = exam.Next() {
		exam.Tick()
	}
	before := first.Now()
	exam.Idle(time.Minute)
	if len(servingPods(first)) != 1 || first.Now().Sub(before) != time.Minute {
		t.Errorf("the task that is not on show has the pods %v", servingPods(first))
	}
}

func TestInTheExamOneMissedPartDoesNotCloseAGoalThatFollows(t *testing.T) {
	t.Parallel()
	const task = `title: Exam
steps:
  - id: t
    title: T
    text: T
    lesson: own
    solution: x
    goals:
      - {say: A, check: "found('configmap/a')"}
      - {say: B, check: "found('configmap/b')"}
      - {say: Nothing is deleted, check: "found('namespace/default')", then: true}
`
	l := loadExam(t, task)
	for line, want := range map[string]int{"true": 0, "kubectl create configmap b": 2} {
		exam := start(t, l, 1)
		enter(t, exam, line)
		if _ = exam.Do(play.Intent{Do: play.HandIn}); exam.Screen().Exam.Results[0].Earned() != want {
			t.Errorf("%s earns %+v", line, exam.Screen().Exam.Results[0])
		}
		if last := exam.Screen().Exam.Results[0].Marks[2]; last.Unchecked != (want == 0) {
			t.Errorf("after %s, the report has %+v", line, last)
		}
	}
}

func TestAShortageOfMemoryChangesNoMark(t *testing.T) {
	t.Parallel()
	exam := start(t, smallExam(t), 1)
	first := exam.tasks[0].workspace.Cluster()
	enter(t, exam, "kubectl run web --image=nginx")
	first.SetGuard(func(int) error { return errors.New("the server is short of memory") })
	if _ = exam.Do(play.Intent{Do: play.HandIn}); !exam.Screen().Exam.Results[0].Marks[0].Earned {
		t.Error("the pod did not become ready")
	}
}
