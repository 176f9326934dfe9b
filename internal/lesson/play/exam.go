package play

import "time"

// SlowTask is the time after which the report marks a task as slow.
const SlowTask = 7 * time.Minute

// ExamState is the state of an exam. It uses the wall clock, so its time runs whether or not a page is open.
type ExamState struct {
	// Seed chose the tasks. It is zero in an exam that was saved in format 1.
	Seed    uint64
	Started time.Time
	// Limit is zero if there is no time limit.
	Limit time.Duration
	// Ended is zero, and Results empty, until the exam is handed in or its time is up.
	Ended   time.Time
	Results []TaskResult
}

// Over reports whether the exam has ended and has been marked.
func (s *ExamState) Over() bool { return !s.Ended.IsZero() }

// Deadline returns when the time is up. It is meaningful only if there is a limit.
func (s *ExamState) Deadline() time.Time { return s.Started.Add(s.Limit) }

// Score is from 0 to 100. Each task counts the same.
func (s *ExamState) Score() int {
	var total float64
	for _, task := range s.Results {
		total += float64(task.Earned()) / float64(max(1, len(task.Marks)))
	}
	return int(100*total/float64(max(1, len(s.Results))) + 0.5)
}

// TaskResult is one task in the report. It holds copies of the task's texts, so it stays valid if the exam is edited.
type TaskResult struct {
	Title  string        `json:"title"`
	Lesson string        `json:"lesson"`
	Spent  time.Duration `json:"spent"`
	Marks  []Mark        `json:"marks"`
}

// Mark is one goal of a task.
type Mark struct {
	Say    string `json:"say"`
	Earned bool   `json:"earned"`
	// Unchecked is true if the goal counts only after one of the goals above it, and none of those was met.
	Unchecked bool `json:"unchecked,omitempty"`
}

// Earned counts the marks that were earned.
func (t TaskResult) Earned() (n int) {
	for _, mark := range t.Marks {
		if mark.Earned {
			n++
		}
	}
	return n
}
