// Package account serves the pages on which a learner manages what is stored for them: copies and shares, the private
// link that carries their progress to another browser, and erasing everything.
package account

import (
	"net/http"
	"slices"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
	"oplab/web/internal/request"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// Progress serves the list of what is stored.
func Progress(r *request.Request) error {
	journey, err := r.Journey()
	if err != nil {
		return err
	}
	var stored views.Stored
	stored.Usage, err = r.App.Store.Usage(r.Learner)
	if err == nil {
		stored.Copies, err = r.App.Store.Copies(r.Learner)
	}
	if err == nil {
		stored.Shares, err = r.App.Store.Shares(r.Learner)
	}
	if err == nil {
		stored.Link, err = r.App.Store.Link(r.Learner, r.Token)
	}
	if err != nil {
		return store.Explain(err)
	}
	return r.Show(views.Progress(journey, stored))
}

// RestoreCopy swaps a lesson with an earlier copy of it, so restoring can be undone.
func RestoreCopy(r *request.Request) error {
	id := r.Field("id")
	copies, err := r.App.Store.Copies(r.Learner)
	if err != nil {
		return store.Explain(err)
	}
	isExam := func(c progress.Copy) bool { return c.ID == id && c.Lesson == play.ExamID }
	if r.Membership() != nil && slices.ContainsFunc(copies, isExam) {
		const message = "You cannot switch to another copy of the exam while you are in a class."
		return request.Refuse(http.StatusConflict, message)
	}
	restore := func() error { return r.App.Store.Restore(r.Learner, id) }
	if err := r.App.Learners.WithoutSessions(restore, r.Learner); err != nil {
		return err
	}
	return r.Redirect("/progress#copies")
}

// DeleteCopy deletes the copy that the form names.
func DeleteCopy(r *request.Request) error { return deleteWith(r, r.App.Store.DeleteCopy) }

// DeleteShare deletes the shared cluster that the form names.
func DeleteShare(r *request.Request) error { return deleteWith(r, r.App.Store.DeleteShare) }

func deleteWith(r *request.Request, remove func(learner, id string) error) error {
	if err := remove(r.Learner, r.Field("id")); err != nil {
		return store.Explain(err)
	}
	return r.Redirect("/progress#storage")
}
