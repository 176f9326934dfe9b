// Package class holds the classes of a server, and saves them: who is in each class, what its teacher has set, and
// how its members have voted. When any of that changes, a class notifies every open page. The package knows nothing
// of clusters. Its errors are sentences for a teacher or a learner.
package class

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"oplab/web/internal/classroom"
	"oplab/web/internal/secrets"
	"oplab/web/internal/store"
)

// maxClasses is how many a server holds at once.
const maxClasses = 200

// Classes is all the classes of a server. It is safe for concurrent use. Every request needs its lock, so the lock is
// never held during I/O.
type Classes struct {
	store *store.Store

	mu           sync.Mutex
	byID, byCode map[string]*Class
	// byLearner has the one class that each learner is in now.
	byLearner map[string]*Class
}

// New returns an empty set of classes. Load reads the saved ones.
func New(saved *store.Store) *Classes {
	return &Classes{
		store: saved,
		byID:  map[string]*Class{}, byCode: map[string]*Class{}, byLearner: map[string]*Class{},
	}
}

// Load reads the classes that were saved. One that cannot be read is left in the database, and logged.
func (all *Classes) Load() error {
	found, err := all.store.Classes()
	if err != nil {
		return store.Explain(err)
	}
	defer all.Expire()
	all.mu.Lock()
	defer all.mu.Unlock()
	for id, each := range found {
		c, err := decodeClass(id, each, all.store)
		if err != nil {
			slog.Error("a class could not be read", "id", id, "error", err)
			continue
		}
		all.add(c)
	}
	return nil
}

// Close saves every class for the last time. Its error means that votes, scores or other changes are lost.
func (all *Classes) Close() error {
	var failures []error
	for _, c := range all.each() {
		if err := c.close(); err != nil {
			failures = append(failures, fmt.Errorf("the latest changes to class %s were not saved: %w", c.ID, err))
		}
	}
	return errors.Join(failures...)
}

// Unload closes the classes and drops them from memory, for another replica to have.
func (all *Classes) Unload() {
	if err := all.Close(); err != nil {
		slog.Error("the classes left this replica without their latest changes", "error", err)
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	clear(all.byID)
	clear(all.byCode)
	clear(all.byLearner)
}

// Flush returns when every change so far is in the database, or could not be written.
func (all *Classes) Flush() error {
	var failures []error
	for _, c := range all.each() {
		failures = append(failures, c.Save())
	}
	return errors.Join(failures...)
}

func (all *Classes) add(c *Class) {
	all.byID[c.ID], all.byCode[c.state.Code] = c, c
	for learner, m := range c.members {
		if !m.Left {
			all.byLearner[learner] = c
		}
	}
}

// Expire deletes the classes whose time has passed. It reads the wall clock, because a timer stops while a laptop
// sleeps.
func (all *Classes) Expire() {
	for _, c := range all.each() {
		if expires := c.State().Expires; expires.IsZero() || time.Now().Before(expires.Round(0)) {
			continue
		}
		if err := all.Delete(c); err != nil {
			slog.Error("a class that has expired could not be deleted", "error", err)
		}
	}
}

func (all *Classes) each() []*Class {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Collect(maps.Values(all.byID))
}

// Create returns a class, and the secret that makes its holder the teacher. With no lifetime, it never expires.
func (all *Classes) Create(lessons []string, lifetime time.Duration) (_ *Class, secret string, _ error) {
	c, secret := newClass(strings.ToLower(rand.Text()[:12]), all.store), rand.Text()
	c.state = classroom.State{Teacher: secrets.Digest(secret), Lessons: lessons}
	if lifetime > 0 {
		c.state.Expires = time.Now().Add(lifetime)
	}
	if err := all.addNew(c); err != nil {
		return nil, "", err
	}
	if err := all.store.SaveClass(c.ID, store.SavedClass{State: encode(c.State())}); err != nil {
		all.remove(c)
		return nil, "", store.Explain(err)
	}
	return c, secret, nil
}

// addNew gives a class a code that no other has.
func (all *Classes) addNew(c *Class) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byID) >= maxClasses {
		return fmt.Errorf("This server has %d classes, which is the limit. Delete one first.", maxClasses)
	}
	for c.state.Code == "" || all.byCode[c.state.Code] != nil {
		c.state.Code = newCode()
	}
	all.add(c)
	return nil
}

func (all *Classes) find(index map[string]*Class, key string) *Class {
	all.mu.Lock()
	defer all.mu.Unlock()
	return index[key]
}

// Of returns the class that a learner is in, or nil.
func (all *Classes) Of(learner string) *Class { return all.find(all.byLearner, learner) }

// ByCode takes a code as a person types it. It returns nil if no class has it.
func (all *Classes) ByCode(code string) *Class { return all.find(all.byCode, cleanCode(code)) }

// Taught returns the class with an id, or nil unless the secret is its teacher's.
func (all *Classes) Taught(id, secret string) *Class {
	if c := all.find(all.byID, id); c != nil && c.State().Teacher == secrets.Digest(secret) {
		return c
	}
	return nil
}

// Delete ends a class for everyone.
func (all *Classes) Delete(c *Class) error {
	if err := c.end(); err != nil {
		return err
	}
	all.remove(c)
	return nil
}

func (all *Classes) remove(c *Class) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byID, c.ID)
	maps.DeleteFunc(all.byCode, func(_ string, other *Class) bool { return other == c })
	maps.DeleteFunc(all.byLearner, func(_ string, other *Class) bool { return other == c })
}
