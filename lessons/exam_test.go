package lessons

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"oplab/internal/lesson/play"
)

func smallExam(t *testing.T) *play.Exam {
	text := "title: Exam\nsteps:\n"
	for i := range 2 * play.ExamTasks {
		text += fmt.Sprintf("  - {id: t%d, title: Task %[1]d ((name)), text: T, lesson: own, solution: x, draw: [{id: a, with: {name: a}}, {id: b, with: {name: b}}],"+
			` goals: [{say: A, check: "ready(get('pod/web'))"}, {id: q, say: Q, answer: "'toad'", lookup: x}]}`+"\n", i)
	}
	c, err := Load(fstest.MapFS{
		"own/lesson.yaml": {Data: []byte(strings.ReplaceAll(smallLesson, "[[pod]]", "pod"))}, "exam/exam.yaml": {Data: []byte(text)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return c.outline.Exam
}

func TestSittingsDiffer(t *testing.T) {
	exam, titles := smallExam(t), map[string]bool{}
	for seed := range uint64(40) {
		s, _ := exam.Start(seed, 0)
		paper := map[string]bool{}
		for _, task := range s.Screen().Lesson.Steps {
			titles[task.Title], paper[task.Title[:7]] = true, true
		}
		if len(paper) != play.ExamTasks {
			t.Errorf("seed %d drew %v", seed, paper)
		}
	}
	if len(titles) != 4*play.ExamTasks {
		t.Errorf("only these were drawn: %v", titles)
	}
}

func TestTheExamIsMarkedAtItsDeadlineThoughNobodyIsThere(t *testing.T) {
	exam := smallExam(t)
	s, _ := exam.Start(1, 0)
	player{s.(*sitting).tasks[0].run, t}.enter("kubectl run web --image=nginx")
	synctest.Test(t, func(t *testing.T) {
		do := func(intent play.Intent) {
			if err := s.Do(intent); err != nil {
				t.Fatal(err)
			}
		}
		restart := func() {
			data, _ := json.Marshal(s.Save())
			var err error
			if s, err = exam.Resume(data); err != nil {
				t.Fatal(err)
			}
		}
		s.(*sitting).state, s.(*sitting).since = play.ExamState{Started: time.Now(), Limit: play.ExamTime}, time.Now()
		time.Sleep(8 * time.Minute)
		do(play.Intent{Do: play.Continue, Step: "1"})
		do(play.Intent{Do: play.Reply, Step: "2", Item: "q", To: "toad"})
		if screen := s.Screen(); screen.Goals[0].Met || screen.Goals[0].Reply != "toad" || screen.Step.Goals[0].Answer.Eval != nil || screen.Cluster.Reader != nil {
			t.Errorf("the screen gives something away: %+v", screen)
		}
		for _, forbidden := range []string{play.Solve, play.Hint, play.Redraw} {
			if s.Do(play.Intent{Do: forbidden, Step: "2"}) == nil {
				t.Errorf("%s is allowed", forbidden)
			}
		}
		restart()
		time.Sleep(24 * time.Hour)
		if err := s.Do(play.Intent{Do: play.Reply, Step: "2", Item: "q", To: "frog"}); !errors.Is(err, errExamOver) {
			t.Errorf("a late answer: %v", err)
		}
		restart()
		sat := s.Screen().Exam
		first, second := sat.Results[0], sat.Results[1]
		if sat.Score() != 17 || !first.Marks[0].Earned || !second.Marks[1].Earned || first.Spent != 8*time.Minute || second.Spent != 22*time.Minute {
			t.Errorf("the score is %d: %+v", sat.Score(), sat.Results)
		}
	})
}
