package classroom

import "time"

// Record is what is saved of a member.
type Record struct {
	// ID stands for the learner in the teacher's pages.
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Joined time.Time `json:"joined"`
	Note   Note      `json:"note,omitzero"`

	// Votes holds the option that the member chose in each round.
	Votes map[int]string `json:"votes,omitempty"`
	// Answers says for each prediction that the member has voted on, as LESSON/STEP, whether the last vote was right.
	Answers map[string]bool `json:"answers,omitempty"`
	// Attempts holds the exams that the member has started, by serial.
	Attempts map[int]Attempt `json:"attempts,omitempty"`

	Left bool `json:"left,omitempty"`
	// Results are by lesson. They are set when the member leaves.
	Results map[string]Result `json:"results,omitempty"`
}

// Result counts a lesson's finished steps, and its predictions that were missed.
type Result struct {
	Finished int `json:"finished"`
	Missed   int `json:"missed"`
}

// Note is a message from the teacher. It shows until the learner dismisses it or leaves the step.
type Note struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// VoteIn returns the member's vote in the round that a pace shows, or "".
func (r Record) VoteIn(pace Pace) string {
	if !pace.Polling() {
		return ""
	}
	return r.Votes[pace.Round]
}

// SetVote replaces the member's vote in a round.
func (r *Record) SetVote(round int, option string) { r.Votes = with(r.Votes, round, option) }

// SetAnswer records whether the member's last vote on a prediction, given as LESSON/STEP, was right.
func (r *Record) SetAnswer(place string, right bool) { r.Answers = with(r.Answers, place, right) }

// AttemptIn returns nil unless a pace sets an exam, and the member has started it.
func (r Record) AttemptIn(pace Pace) *Attempt {
	if attempt, started := r.Attempts[pace.Serial]; started {
		return &attempt
	}
	return nil
}

// SetAttempt replaces the member's attempt at the exam that has a serial.
func (r *Record) SetAttempt(exam int, attempt Attempt) { r.Attempts = with(r.Attempts, exam, attempt) }

// Unmarked reports whether the member has started an exam and has no score for it.
func (r Record) Unmarked(exam int) bool {
	attempt, started := r.Attempts[exam]
	return started && attempt.Score == nil
}
