package play

import "time"

// SlowTask is the time after which the report marks a task as slow.
const SlowTask = 7 * time.Minute

// ExamState is the state of an exam. Its clock is the wall's, and runs whether or not a page is open.
type ExamState struct {
	// Seed decided the tasks. It is zero in a sitting that was saved in format 1.
	Seed    uint64
	Started time.Time
	// Limit is zero if the clock is off.
	Limit time.Duration
	// Ended is zero, and Results empty, until the exam is handed in or its time is up.
	Ended   time.Time
	Results []TaskResult
}

// Over reports whether the sitting has been marked.
func (s *ExamState) Over() bool { return !s.Ended.IsZero() }

// Deadline means something only if there is a limit.
func (s *ExamState) Deadline() time.Time { return s.Started.Add(s.Limit) }

// Score is from 0 to 100. Each task counts the same.
func (s *ExamState) Score() int {
	var total float64
	for _, task := range s.Results {
		total += float64(task.Earned()) / float64(max(1, len(task.Marks)))
	}
	return int(100*total/float64(max(1, len(s.Results))) + 0.5)
}

// TaskResult is a line of the report. It holds its own words, so that it outlasts changes to the exam.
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
	// Unchecked is true of a goal that counts only after another of its task, when none of those was met.
	Unchecked bool `json:"unchecked,omitempty"`
}

// Earned counts the marks that were.
func (t TaskResult) Earned() (n int) {
	for _, mark := range t.Marks {
		if mark.Earned {
			n++
		}
	}
	return n
}
