package classroom

import (
	"errors"
	"testing"
	"time"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
)

func TestAVoteIsAsTheClassLeftIt(t *testing.T) {
	var s State
	vote := Pace{Mode: Voting, Lesson: "a", Step: "b"}
	s.Send(vote)
	if err := s.VoteAgain(map[string]int{"yes": 2}); err != nil {
		t.Fatal(err)
	}
	round := s.Pace.Round
	if err := s.Reveal(); err != nil {
		t.Fatal(err)
	}
	s.Send(Pace{})
	s.Send(vote)
	if s.Pace.Mode != Revealing || s.Pace.Round != round || s.Pace.Before["yes"] != 2 {
		t.Errorf("the class came back to %+v", s.Pace)
	}
	if err := s.VoteAgain(nil); !errors.Is(err, ErrNoVote) {
		t.Errorf("voting again after the answer gave %v", err)
	}
}

func TestAnExamIncludesOnlyAttemptsThatWereStartedForIt(t *testing.T) {
	var s State
	s.Send(Pace{Mode: Examining, Seed: 7})
	before := s
	s.Send(Pace{})
	if !before.Exams[0].Ended.IsZero() {
		t.Error("ending the exam changed an earlier copy of the state")
	}
	exam := s.Exams[0]
	for name, c := range map[string]struct {
		taken play.ExamState
		want  bool
	}{
		"the same seed":       {play.ExamState{Seed: 7, Started: exam.Since}, true},
		"a save with no seed": {play.ExamState{Started: exam.Since}, true},
		"another seed":        {play.ExamState{Seed: 8, Started: exam.Since}, false},
		"too early":           {play.ExamState{Seed: 7, Started: exam.Since.Add(-time.Second)}, false},
		"too late":            {play.ExamState{Seed: 7, Started: exam.Ended.Add(time.Second)}, false},
	} {
		if got := exam.Includes(&c.taken); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestStuckLearnersAreGroupedByTheirError(t *testing.T) {
	stuck := func(text string, since int64, present bool) Person {
		repeated := progress.RepeatedError{Error: text, Since: time.Unix(since, 0)}
		return Person{Present: present, Position: Position{Repeated: repeated}}
	}
	room := Room{People: []Person{
		stuck("rare", 1, true), stuck("common", 5, true), stuck("common", 3, true), stuck("absent", 1, false),
	}}
	groups := room.StuckGroups()
	if len(groups) != 2 || groups[0].Error != "common" || len(groups[0].People) != 2 || groups[0].Since.Unix() != 3 {
		t.Errorf("got %+v", groups)
	}
}
