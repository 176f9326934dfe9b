package request

import (
	"context"
	"errors"
	"net/http"

	"oplab/web/internal/app"
	"oplab/web/internal/class"
	"oplab/web/internal/replica"
	"oplab/web/internal/store"
)

// This file decides which replica answers a request. On a single server, all of it does nothing. Each method that
// returns nil has made this replica the holder of what it names, until the request ends. If another replica has
// answered instead, the error is ErrAnswered.

// RouteToVisitor sends the request to the replica that holds the visitor's work.
func (r *Request) RouteToVisitor() error {
	switch {
	case r.App.Replica == nil || r.Learner == "":
		return nil
	case r.IsGuest():
		return r.RouteTo(app.GuestKey + r.Learner)
	case r.App.Classes.Of(r.Learner) != nil:
		return r.RouteToClasses()
	}
	// If the database does not answer, the request goes to the learner's holder. A member's holder has the classes too.
	if member, err := class.IsMember(r.App.Store, r.Learner); err == nil && member {
		return r.RouteToClasses()
	}
	return r.RouteTo(app.LearnerKey + r.Learner)
}

// RouteToClasses sends the request to the replica that holds the classes, and brings the visitor's work there.
func (r *Request) RouteToClasses() error {
	if err := r.RouteTo(app.ClassesKey); err != nil {
		return err
	}
	return r.Bring(r.Learner)
}

// RouteTo sends the request to the replica that holds a key.
func (r *Request) RouteTo(key string) error {
	if r.App.Replica == nil {
		return nil
	}
	hold, err := r.App.Replica.Route(r.W, r.R, key)
	if hold == nil && err == nil {
		return ErrAnswered
	}
	return r.addHold(hold, err)
}

// Bring moves a learner's work to this replica. Their open pages connect again. An empty id does nothing.
func (r *Request) Bring(learner string) error {
	if learner == "" {
		return nil
	}
	return r.Take(app.LearnerKey + learner)
}

// Take moves a key to this replica.
func (r *Request) Take(key string) error {
	if r.App.Replica == nil {
		return nil
	}
	return r.addHold(r.App.Replica.Take(r.R.Context(), key))
}

func (r *Request) addHold(hold *replica.Hold, err error) error {
	if err == nil {
		r.holds = append(r.holds, hold)
		return nil
	}
	if unsaved, ok := errors.AsType[replica.UnsavedError](err); ok {
		return Refuse(http.StatusServiceUnavailable,
			"This has to wait until your work is saved. It is not saved yet, because "+string(unsaved)+".")
	}
	if errors.Is(err, replica.ErrUnreachable) {
		return err
	}
	return store.Explain(err)
}

// whenMoved calls f if any key that the request holds is about to move to another replica.
func (r *Request) whenMoved(f func()) {
	for _, hold := range r.holds {
		stop, done := context.AfterFunc(hold.Here, f), hold.Done
		hold.Done = func() {
			stop()
			done()
		}
	}
}

func (r *Request) releaseHolds() {
	for _, hold := range r.holds {
		hold.Done()
	}
}
