package store

import (
	"time"

	"oplab/web/internal/progress"
)

// reviewStore stores learners' answers to the questions of the review.
type reviewStore struct{ *backend }

// Attempts returns a learner's latest attempt at each question that the learner has answered.
func (s *reviewStore) Attempts(learner string) (map[progress.QuestionID]progress.Attempt, error) {
	attempts := map[progress.QuestionID]progress.Attempt{}
	var id progress.QuestionID
	var knew bool
	var at int64
	query := stmt(`SELECT lesson, question, knew, answered FROM reviews WHERE learner = $1`, learner)
	add := func() { attempts[id] = progress.Attempt{Knew: knew, At: time.UnixMilli(at)} }
	err := s.read(query, add, &id.Lesson, &id.Question, &knew, &at)
	return attempts, err
}

// SaveAttempt replaces a learner's attempt at a question.
func (s *reviewStore) SaveAttempt(learner string, id progress.QuestionID, attempt progress.Attempt) error {
	return s.write(stmt(`INSERT INTO reviews VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (learner, lesson, question) DO UPDATE SET knew = $4, answered = $5`,
		learner, id.Lesson, id.Question, attempt.Knew, attempt.At.UnixMilli()))
}
