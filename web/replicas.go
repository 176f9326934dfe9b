package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"oplab/web/internal/class"
	"oplab/web/internal/replica"
	"oplab/web/internal/store"
)

// With several replicas, each of these keys is at one of them. A teacher sees and disturbs learners' live clusters,
// and a learner may move between classes, so all classes are at one replica, and their learners are brought there.
const (
	classesKey = store.ClassesKey
	// Each of these is followed by an id.
	learnerKey, guestKey, connectionKey = store.LearnerKey, "guest/", "kubeconfig/"
)

// errForwarded means that the request has been answered already, as a rule by another replica.
var errForwarded = errors.New("forwarded")

// tenant is a server as its replica sees it.
type tenant struct{ *Server }

func (t tenant) Arrive(key string) error {
	if key == classesKey {
		return t.classes.Load()
	}
	return nil
}

func (t tenant) Leave(key string) error {
	if id, is := strings.CutPrefix(key, learnerKey); is {
		return t.learners.Forget(id)
	}
	if id, is := strings.CutPrefix(key, guestKey); is {
		return t.guests.Forget(id)
	}
	if key == classesKey {
		// The classes of a replica that has lost them are out of date, and must not be saved.
		if err := t.classes.Flush(); err != nil && !t.store.Lost(key) {
			return err
		}
		t.classes.Unload()
	}
	return nil
}

func (t tenant) IsMovable(key string) bool {
	switch {
	case strings.HasPrefix(key, learnerKey):
		return true
	case key == classesKey:
		return !slices.ContainsFunc(t.replica.Keys(), t.isMemberAtWork)
	}
	return !t.Has(key)
}

// isMemberAtWork reports whether a key is that of a learner who is in memory, and must stay with the classes.
func (t tenant) isMemberAtWork(key string) bool {
	id, isLearner := strings.CutPrefix(key, learnerKey)
	return isLearner && t.classes.Of(id) != nil && t.learners.Find(id) != nil
}

func (t tenant) Has(key string) bool {
	_, id, _ := strings.Cut(key, "/")
	return key == classesKey || t.learners.Find(id) != nil || t.guests.Find(id) != nil || t.learners.Connection(id) != nil
}

// atHome returns nil if this replica is the one to answer the visitor, and then keeps their work here until the visit ends.
func (s *Server) atHome(v *visit) error {
	if s.replica == nil || v.learner == "" {
		return nil
	}
	if v.learners == s.guests {
		return v.goToHolder(guestKey + v.learner)
	}
	if s.classes.Of(v.learner) != nil {
		return s.amongClasses(v)
	}
	// If the database does not answer, the request goes to the learner's holder. A member's holder has the classes too.
	if member, err := class.IsMember(s.store, v.learner); err == nil && member {
		return s.amongClasses(v)
	}
	return v.goToHolder(learnerKey + v.learner)
}

// amongClasses is atHome for a request that may read or change a class.
func (s *Server) amongClasses(v *visit) error {
	if err := v.goToHolder(classesKey); err != nil {
		return err
	}
	return v.bring(v.learner)
}

// goToHolder returns errForwarded if another replica has a key, and has answered.
func (v *visit) goToHolder(key string) error {
	if v.server.replica == nil {
		return nil
	}
	hold, err := v.server.replica.Route(v.w, v.r, key)
	if hold == nil && err == nil {
		return errForwarded
	}
	return v.keep(hold, err)
}

// bring moves a learner, if there is one, to this replica. Their open pages connect again.
func (v *visit) bring(learner string) error {
	if learner == "" {
		return nil
	}
	return v.take(learnerKey + learner)
}

func (v *visit) take(key string) error {
	if v.server.replica == nil {
		return nil
	}
	return v.keep(v.server.replica.Take(v.r.Context(), key))
}

func (v *visit) keep(hold *replica.Hold, err error) error {
	if unsaved, ok := errors.AsType[replica.UnsavedError](err); ok {
		return refusal{http.StatusServiceUnavailable,
			"This has to wait until your work is saved. It is not saved yet, because " + string(unsaved) + "."}
	}
	if err != nil && !errors.Is(err, replica.ErrUnreachable) {
		return stored(err)
	}
	if err == nil {
		v.holds = append(v.holds, hold)
	}
	return err
}

// whenMoved calls f if anything that the visit has kept here is to move.
func (v *visit) whenMoved(f func()) {
	for _, hold := range v.holds {
		stop, done := context.AfterFunc(hold.Here, f), hold.Done
		hold.Done = func() {
			stop()
			done()
		}
	}
}

func (v *visit) end() {
	for _, hold := range v.holds {
		hold.Done()
	}
}

func keyOfConnection(secret string) string { return connectionKey + store.Digest(secret) }
