package app

import (
	"net/http"
	"slices"
	"strings"

	"oplab/web/internal/store"
)

// With several replicas, each of these keys is held by one of them. A teacher sees and changes learners' live clusters,
// and a learner may move between classes. So one replica holds all classes, and their learners are brought there.
const (
	ClassesKey = store.ClassesKey

	// Each of these keys is followed by an id.

	LearnerKey    = store.LearnerKey
	GuestKey      = "guest/"
	ConnectionKey = "kubeconfig/"
)

// tenant implements [replica.Tenant]. It loads and unloads what a key stands for.
type tenant struct{ app *App }

func (t tenant) ServeHTTP(w http.ResponseWriter, r *http.Request) { t.app.Handler.ServeHTTP(w, r) }

func (t tenant) Arrive(key string) error {
	if key == ClassesKey {
		return t.app.Classes.Load()
	}
	return nil
}

func (t tenant) Leave(key string) error {
	if id, is := strings.CutPrefix(key, LearnerKey); is {
		return t.app.Learners.Drop(id)
	}
	if id, is := strings.CutPrefix(key, GuestKey); is {
		return t.app.Guests.Drop(id)
	}
	if key == ClassesKey {
		// If the replica has lost the key, its classes are out of date, and it must let them go unsaved.
		if err := t.app.Classes.Flush(); err != nil && !t.app.Store.Lost(key) {
			return err
		}
		t.app.Classes.Unload()
	}
	return nil
}

func (t tenant) IsMovable(key string) bool {
	switch {
	case strings.HasPrefix(key, LearnerKey):
		return true
	case key == ClassesKey:
		return !slices.ContainsFunc(t.app.Replica.Keys(), t.isMemberAtWork)
	}
	return !t.Has(key)
}

// isMemberAtWork reports whether a key is that of a learner who is in memory, and must stay with the classes.
func (t tenant) isMemberAtWork(key string) bool {
	id, isLearner := strings.CutPrefix(key, LearnerKey)
	return isLearner && t.app.Classes.Of(id) != nil && t.app.Learners.Find(id) != nil
}

func (t tenant) Has(key string) bool {
	_, id, _ := strings.Cut(key, "/")
	return key == ClassesKey ||
		t.app.Learners.Find(id) != nil || t.app.Guests.Find(id) != nil || t.app.Connections.Find(id) != nil
}
