// Package class holds the classes of a server: who is in each, what pace its teacher has set, and how the room has voted.
// It knows nothing of clusters or pages. Its errors are sentences for a teacher or a learner.
package class

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

// maxClasses is how many a server holds at once.
const maxClasses = 200

// Classes is safe for concurrent use. Its lock is taken before any class's.
type Classes struct {
	store *store.Store

	mu           sync.Mutex
	byID, byCode map[string]*Class
	// byLearner has the one class that each learner is in now.
	byLearner map[string]*Class
}

// New returns a place for classes that has none until Load is called.
func New(saved *store.Store) *Classes {
	all := &Classes{store: saved}
	all.Unload()
	return all
}

// Load reads the classes that were saved. One that cannot be read is left in the database, and logged.
func (all *Classes) Load() error {
	found, err := all.store.Classes()
	if err != nil {
		return live.StorageError{Err: err}
	}
	defer all.Expire()
	all.mu.Lock()
	defer all.mu.Unlock()
	for id, each := range found {
		c := newClass(id, all.store)
		err := json.Unmarshal([]byte(each.State), &c.state)
		for learner, state := range each.Members {
			if c.members[learner] = (&member{}); err == nil {
				err = json.Unmarshal([]byte(state), &c.members[learner].Record)
			}
		}
		if err != nil {
			slog.Error("a class could not be read", "id", id, "error", err)
			continue
		}
		all.add(c)
	}
	return nil
}

// Unload drops the classes from memory, for another replica to have.
func (all *Classes) Unload() {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byID, all.byCode, all.byLearner = map[string]*Class{}, map[string]*Class{}, map[string]*Class{}
}

// IsMember reports whether a learner is in a class, going by what has been saved.
func IsMember(saved *store.Store, learner string) (bool, error) {
	states, err := saved.Memberships(learner)
	return slices.ContainsFunc(states, func(state string) bool {
		var record Record
		return json.Unmarshal([]byte(state), &record) == nil && !record.Left
	}), err
}

func (all *Classes) add(c *Class) {
	all.byID[c.ID], all.byCode[c.state.Code] = c, c
	for learner, m := range c.members {
		if !m.Left {
			all.byLearner[learner] = c
		}
	}
}

// Expire deletes the classes whose time has passed. It goes by the wall clock, which a timer does not on a laptop that sleeps.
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
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byID) >= maxClasses {
		return nil, "", fmt.Errorf("This server has %d classes, which is the limit. Delete one first.", maxClasses)
	}
	c, secret := newClass(strings.ToLower(rand.Text()[:12]), all.store), rand.Text()
	c.state = State{Teacher: store.Digest(secret), Lessons: lessons}
	for c.state.Code == "" || all.byCode[c.state.Code] != nil {
		c.state.Code = newCode()
	}
	if lifetime > 0 {
		c.state.Expires = time.Now().Add(lifetime)
	}
	if err := c.Change(func(*State) error { return nil }); err != nil {
		return nil, "", err
	}
	all.add(c)
	return c, secret, nil
}

func (all *Classes) find(index map[string]*Class, key string) *Class {
	all.mu.Lock()
	defer all.mu.Unlock()
	return index[key]
}

// Of returns the class that a learner is in, or nil.
func (all *Classes) Of(learner string) *Class { return all.find(all.byLearner, learner) }

// ByCode takes a code as a person types it. It returns nil if no class has it.
func (all *Classes) ByCode(code string) *Class { return all.find(all.byCode, plainCode(code)) }

// Taught returns the class with an id, or nil unless the secret is its teacher's.
func (all *Classes) Taught(id, secret string) *Class {
	if c := all.find(all.byID, id); c != nil && c.State().Teacher == store.Digest(secret) {
		return c
	}
	return nil
}

// Delete ends a class for everyone.
func (all *Classes) Delete(c *Class) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := c.end(); err != nil {
		return err
	}
	delete(all.byID, c.ID)
	maps.DeleteFunc(all.byCode, func(_ string, other *Class) bool { return other == c })
	maps.DeleteFunc(all.byLearner, func(_ string, other *Class) bool { return other == c })
	return nil
}

// Join puts a learner, who must be in no other class, in one. Someone who has been in it before is the same member.
func (all *Classes) Join(c *Class, learner, nickname string) error {
	return all.move(c, learner, func() error { return c.admit(learner, nickname) })
}

// Leave keeps a learner's results so far, and shows the teacher no more.
func (all *Classes) Leave(c *Class, learner string, results map[string]Result) error {
	return all.move(c, learner, func() error {
		return c.edit(learner, func(m *member) { m.Left, m.Results, m.Note = true, results, Note{} })
	})
}

// Remove takes a learner out of a class, with their results.
func (all *Classes) Remove(c *Class, learner string) error {
	return all.move(c, learner, func() error { c.drop(learner); return nil })
}

// Forget removes a learner from every class that they have been in. If heir is not empty, they take the
// learner's place wherever they have none of their own.
func (all *Classes) Forget(learner, heir string) error {
	for _, c := range all.each() {
		if err := all.move(c, heir, func() error {
			if m := c.drop(learner); m != nil && heir != "" && c.members[heir] == nil {
				c.members[heir] = &member{Record: m.Record}
				return c.edit(heir, func(m *member) { m.Left = m.Left || all.byLearner[heir] != nil })
			}
			return nil
		}); err != nil {
			return err
		}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byLearner, learner)
	return nil
}

// move changes who is in a class, with both locks held, and saves that.
func (all *Classes) move(c *Class, learner string, change func() error) error {
	return c.saved(func() error {
		all.mu.Lock()
		defer all.mu.Unlock()
		c.mu.Lock()
		defer c.mu.Unlock()
		err := change()
		if m := c.members[learner]; m != nil && !m.Left && !c.ended {
			all.byLearner[learner] = c
		} else if all.byLearner[learner] == c {
			delete(all.byLearner, learner)
		}
		return err
	}())
}
