package review

import (
	"sync"

	"k8s.io/utils/lru"

	"oplab/internal/lesson/play"
)

const (
	// maxCachedSolutions is larger than the number of questions in the built-in course.
	maxCachedSolutions = 256
	// maxTicks stops a solution that never finishes its step.
	maxTicks = 20_000
)

// Solved is a step after its solution has been played from the known start.
type Solved struct {
	Step *play.Step
	*play.Progress
}

// Solutions plays each step's solution once, on a cluster that belongs to no learner, and caches the result. It is safe
// for concurrent use.
type Solutions struct{ byStep *lru.Cache }

// NewSolutions returns an empty cache.
func NewSolutions() Solutions { return Solutions{lru.New(maxCachedSolutions)} }

// For returns the solved step that a card is about, or nil if the card names no step.
func (s Solutions) For(card Card) (*Solved, error) {
	index := card.Lesson.StepIndex(card.Step.Value)
	if index < 0 {
		return nil, nil
	}
	step := card.Lesson.Steps[index]
	solved, found := s.byStep.Get(step)
	if !found {
		solved = sync.OnceValues(func() (*Solved, error) { return solve(card.Lesson, index) })
		s.byStep.Add(step, solved)
	}
	return solved.(func() (*Solved, error))()
}

func solve(lesson *play.Lesson, index int) (*Solved, error) {
	run, err := lesson.Begin(index)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	if err := run.Do(play.Intent{Do: play.Solve, Step: lesson.Steps[index].ID.Value}); err != nil {
		return nil, err
	}
	for range maxTicks {
		screen := run.Screen()
		if _, ahead := run.Next(); !ahead || screen.Done && !screen.Busy {
			break
		}
		run.Tick()
	}
	screen := run.Screen()
	return &Solved{screen.Step, screen.Progress}, nil
}
