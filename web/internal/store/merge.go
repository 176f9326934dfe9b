package store

import (
	"crypto/rand"
	"fmt"

	"oplab/web/internal/progress"
	"oplab/web/internal/secrets"
)

// Join returns a new token that identifies another browser as the learner. guest is the learner that this browser was
// until now, and must differ from learner. The guest's work moves to the learner. If both have worked in a lesson, the
// earlier work becomes a [progress.Copy]. If the work of both does not fit in one learner's budget, the error is a
// [progress.BudgetError] and nothing changes.
func (s *learnerStore) Join(learner, guest string) (token string, err error) {
	token = rand.Text()
	return token, s.update(func(t *transaction) error {
		s.claims.forgetPlaces(learner)
		s.claims.forgetPlaces(guest)
		if _, err := s.quota.ensureLearner(t, learner); err != nil {
			return err
		}
		if err := s.mergeStates(t, learner, guest); err != nil {
			return err
		}
		return t.write(append([]statement{
			stmt(`INSERT INTO browsers VALUES ($1, $2)`, secrets.Digest(token), learner),
			stmt(`UPDATE browsers SET learner = $1 WHERE learner = $2`, learner, guest),
			// The guest's first browser may not be this one.
			stmt(`INSERT INTO browsers SELECT $2, $1 WHERE $2 <> '' ON CONFLICT DO NOTHING`, learner, guest),
			stmt(`UPDATE unreadable SET learner = $1 WHERE learner = $2`, learner, guest),
			stmt(`UPDATE members SET learner = $1
				WHERE learner = $2 AND class NOT IN (SELECT class FROM members WHERE learner = $1)`, learner, guest),
			stmt(`INSERT INTO steps
				SELECT $1, lesson, step, finished, missed FROM steps WHERE learner = $2`+keepMarksOnConflict,
				learner, guest),
			stmt(`INSERT INTO reviews SELECT $1, lesson, question, knew, answered FROM reviews WHERE learner = $2
				ON CONFLICT (learner, lesson, question) DO UPDATE SET knew = excluded.knew, answered = excluded.answered
				WHERE excluded.answered > reviews.answered`, learner, guest),
		}, deleteLearner(guest)...)...)
	})
}

// mergeStates moves the guest's lessons, copies and shares to the learner, and checks the learner's budget.
func (s *learnerStore) mergeStates(t *transaction, learner, guest string) error {
	var lesson string
	var lessons []string
	var before, after, visits int64
	query := stmt(`SELECT lesson FROM lessons WHERE learner = $1`, guest)
	if err := t.read(query, func() { lessons = append(lessons, lesson) }, &lesson); err != nil {
		return err
	}
	if err := t.read(stmt(learnerSize, learner), nil, &before); err != nil {
		return err
	}
	for _, lesson := range lessons {
		visit, err := mergeLesson(t, learner, guest, lesson)
		if err != nil {
			return err
		}
		visits += visit
	}
	err := t.write(
		stmt(`UPDATE copies SET learner = $1 WHERE learner = $2`, learner, guest),
		stmt(`UPDATE shares SET learner = $1 WHERE learner = $2`, learner, guest),
	)
	if err == nil {
		err = t.read(stmt(learnerSize, learner), nil, &after)
	}
	// A learner who is over their budget can still add a browser that brings no work.
	if limit := s.quota.budget.forLearner(); err == nil && after > limit && after-visits > before {
		return progress.BudgetError(fmt.Sprintf(
			"the work of both browsers does not fit in one learner's %s of storage. "+
				"Free some storage on the page \"Your progress\"", progress.FormatSize(limit)))
	}
	return err
}

// mergeLesson makes the better of two versions the learner's saved lesson. The caller must delete the guest's row, if
// it is still there. If the guest's version is moved and holds no work, visit is its size.
func mergeLesson(t *transaction, learner, guest, lesson string) (visit int64, err error) {
	ours, err := t.version(learner, lesson)
	if err != nil {
		return 0, err
	}
	theirs, err := t.version(guest, lesson)
	if err != nil {
		return 0, err
	}
	if !theirs.isBetterThan(ours) {
		if theirs.hasWork() {
			err = t.write(copyLesson(learner, guest, lesson))
		}
		return 0, err
	}
	var statements []statement
	if ours.hasWork() {
		statements = append(statements, copyLesson(learner, learner, lesson))
	}
	for _, table := range []string{"lessons", "changes"} {
		statements = append(statements,
			stmt(`DELETE FROM `+table+` WHERE learner = $1 AND lesson = $2`, learner, lesson),
			stmt(`UPDATE `+table+` SET learner = $1 WHERE learner = $2 AND lesson = $3`, learner, guest, lesson))
	}
	if !theirs.hasWork() {
		visit = theirs.size
	}
	return visit, t.write(statements...)
}
