package account

import (
	"errors"
	"log/slog"

	"oplab/web/internal/request"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// RouteToErase moves a learner to the classes' replica only if a class has a record of them.
// A move needs a save first, and a learner whose work cannot be saved must still be able to erase that work.
func RouteToErase(r *request.Request) error {
	known, err := r.App.Store.HasClassRecords(r.Learner)
	switch {
	case err != nil:
		return store.Explain(err)
	case known:
		return r.RouteToClasses()
	}
	return r.RouteToVisitor()
}

// Erase deletes everything that is stored for the learner.
func Erase(r *request.Request) error {
	if r.Learner == "" {
		return r.Redirect(views.ErasedURL)
	}
	// An erasure leaves a small record, so it is limited in the same way as a first visit.
	if err := r.Enroll(); err != nil {
		return err
	}
	if err := r.App.Learners.Erase(r.Learner, func() error { return r.App.Store.Erase(r.Learner) }); err != nil {
		return err
	}
	if err := r.App.Classes.Forget(r.Learner, ""); err != nil {
		slog.Error("a class could not save that a learner was erased", "error", err)
	}
	r.SetCookie(request.LearnerCookie, "/", request.ErasedToken, 0)
	return r.Redirect(views.ErasedURL)
}

// Erased confirms an erasure. A learner who has begun again, and comes here with the Back button, is sent on.
func Erased(r *request.Request) error {
	if token := r.Secret(request.LearnerCookie); token != "" {
		_, err := r.App.Store.Learner(token)
		if err == nil {
			return r.Redirect("/progress")
		}
		if !errors.Is(err, store.ErrErased) {
			return store.Explain(err)
		}
		r.SetCookie(request.LearnerCookie, "/", request.ErasedToken, 0)
	}
	return r.Show(views.Erased())
}
