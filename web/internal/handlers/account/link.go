package account

import (
	"log/slog"
	"strconv"
	"time"

	"oplab/web/internal/handlers/marks"
	"oplab/web/internal/request"
	"oplab/web/internal/store"
	"oplab/web/internal/views"
)

// ShowLink shows the learner's private link. It is the same each time, for the browser that made it.
func ShowLink(r *request.Request) error {
	link, err := r.App.Store.Link(r.Learner, r.Token)
	if err != nil {
		return store.Explain(err)
	}
	return r.Show(views.PrivateLink(link, r.Origin()+"/progress/link/"))
}

// MakeLink replaces a working link only if the form names that link, so a double click makes one link.
func MakeLink(r *request.Request) error {
	if err := r.Enroll(); err != nil {
		return err
	}
	replaces, _ := strconv.ParseInt(r.Field("replaces"), 10, 64) // Any other value names no link.
	if err := r.App.Store.MakeLink(r.Learner, r.Token, time.UnixMilli(replaces)); err != nil {
		return store.Explain(err)
	}
	return r.Redirect("/progress/link")
}

// linkOwner returns the learner whose link is in the address.
func linkOwner(r *request.Request) (string, error) {
	learner, err := r.App.Store.Linked(r.Param("code"))
	if err == nil && learner == "" {
		const message = "This link does not work. It is cut short, or has expired, or a newer one has replaced it."
		return "", request.NotFound(message)
	}
	return learner, store.Explain(err)
}

// OfferLink asks whether to take a link. It changes nothing, because a chat program may fetch a link to preview it.
func OfferLink(r *request.Request) error {
	owner, err := linkOwner(r)
	if err != nil {
		return err
	}
	if owner == r.Learner {
		return r.Show(views.AlreadyLinked())
	}
	there, err := r.App.Learners.Places(owner)
	if err != nil {
		return err
	}
	here, err := r.Journey()
	if err != nil {
		return err
	}
	own, err := r.App.Store.Link(r.Learner, r.Token)
	if err != nil {
		return store.Explain(err)
	}
	return r.Show(views.Carry(views.NewJourney(r.Course, there), here, !own.Expires.IsZero()))
}

// TakeLink merges the visitor with the link's owner.
func TakeLink(r *request.Request) error {
	owner, err := linkOwner(r)
	if err == nil && owner != r.Learner {
		err = merge(r, owner)
	}
	if err != nil {
		return err
	}
	// The merge is done, so a failure here only means that the learner starts at the map.
	if copies, _ := r.App.Store.Copies(owner); len(copies) > 0 {
		return r.Redirect("/progress#copies")
	}
	return r.Redirect("/")
}

// merge makes the visitor another learner, who gets all the visitor's work. After an error, nothing has changed.
func merge(r *request.Request, learner string) error {
	if err := r.Bring(learner); err != nil {
		return err
	}
	if err := marks.CheckBeforeMerge(r, r.Learner, learner); err != nil {
		return err
	}
	var token string
	join := func() (err error) {
		token, err = r.App.Store.Join(learner, r.Learner)
		return err
	}
	if err := r.App.Learners.WithoutSessions(join, learner, r.Learner); err != nil {
		return err
	}
	r.SetCookie(request.LearnerCookie, "/", token, request.CookieLifetime)
	if err := r.App.Classes.Forget(r.Learner, learner); err != nil {
		slog.Error("a class could not save a merge", "error", err)
	}
	return nil
}
