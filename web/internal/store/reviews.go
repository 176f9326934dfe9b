package store

import "time"

// reviewStore stores learners' answers to the questions of the review.
type reviewStore struct{ *backend }

// QuestionID names a question of the review.
type QuestionID struct{ Lesson, Question string }

// Attempt is a learner's latest answer to a question.
type Attempt struct {
	Knew bool
	At   time.Time
}

// Attempts returns a learner's latest attempt at each question that the learner has answered.
func (s *reviewStore) Attempts(learner string) (map[QuestionID]Attempt, error) {
	attempts := map[QuestionID]Attempt{}
	var id QuestionID
	var knew bool
	var at int64
	query := stmt(`SELECT lesson, question, knew, answered FROM reviews WHERE learner = $1`, learner)
	err := s.read(query, func() { attempts[id] = Attempt{knew, time.UnixMilli(at)} }, &id.Lesson, &id.Question, &knew,
		&at)
	return attempts, err
}

// Note replaces a learner's attempt at a question.
func (s *reviewStore) Note(learner string, id QuestionID, attempt Attempt) error {
	return s.write(stmt(`INSERT INTO reviews VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (learner, lesson, question) DO UPDATE SET knew = $4, answered = $5`,
		learner, id.Lesson, id.Question, attempt.Knew, attempt.At.UnixMilli()))
}
