package store

import "time"

// QuestionID names a question of the review.
type QuestionID struct{ Lesson, Question string }

// Attempt is a learner's latest at a question.
type Attempt struct {
	Knew bool
	At   time.Time
}

// Attempts returns a learner's latest attempt at each question that they have had.
func (s *Store) Attempts(learner string) (map[QuestionID]Attempt, error) {
	attempts := map[QuestionID]Attempt{}
	var id QuestionID
	var knew bool
	var at int64
	return attempts, s.read(do(`SELECT lesson, question, knew, answered FROM reviews WHERE learner = $1`, learner),
		func() { attempts[id] = Attempt{knew, time.UnixMilli(at)} }, &id.Lesson, &id.Question, &knew, &at)
}

// Note replaces a learner's attempt at a question.
func (s *Store) Note(learner string, id QuestionID, attempt Attempt) error {
	return s.write(do(`INSERT INTO reviews VALUES ($1, $2, $3, $4, $5) ON CONFLICT (learner, lesson, question) DO UPDATE SET knew = $4, answered = $5`,
		learner, id.Lesson, id.Question, attempt.Knew, attempt.At.UnixMilli()))
}
