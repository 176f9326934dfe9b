package class

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"oplab/web/internal/store"
)

// IsMember reports whether a learner is in a class, going by what has been saved.
func IsMember(saved *store.Store, learner string) (bool, error) {
	states, err := saved.Memberships(learner)
	return slices.ContainsFunc(states, func(state string) bool {
		var record Record
		return json.Unmarshal([]byte(state), &record) == nil && !record.Left
	}), err
}

// Join puts a learner in a class. Someone who has been in it before is the same member.
// If they are in another class, they leave that one with these results, but only once the new class has taken them.
func (all *Classes) Join(c *Class, learner, nickname string, results map[string]Result) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := c.locked(func() error { return c.admit(learner, nickname) }); err != nil {
		return err
	}
	if old := all.byLearner[learner]; old != nil && old != c {
		_ = old.leave(learner, results) // It fails only if that class has just ended.
	}
	all.byLearner[learner] = c
	return nil
}

// Leave keeps a learner's results so far, and shows the teacher no more.
func (all *Classes) Leave(c *Class, learner string, results map[string]Result) error {
	return all.takeOut(c, learner, func() error { return c.leave(learner, results) })
}

func (c *Class) leave(learner string, results map[string]Result) error {
	return c.locked(func() error {
		return c.edit(learner, func(m *member) { m.Left, m.Results, m.Note = true, results, Note{} })
	})
}

// Remove takes a learner out of a class, with their results.
func (all *Classes) Remove(c *Class, learner string) error {
	return all.takeOut(c, learner, func() error {
		return c.locked(func() error { return c.drop(learner) })
	})
}

func (all *Classes) takeOut(c *Class, learner string, change func() error) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	err := change()
	if err == nil && all.byLearner[learner] == c {
		delete(all.byLearner, learner)
	}
	return err
}

// Forget removes a learner from every class that they have been in. If heir is not empty, the learner's records
// become the heir's. An error means only that the change is not saved yet. The classes keep trying.
func (all *Classes) Forget(learner, heir string) error {
	var failures []error
	for _, c := range all.each() {
		if c.Knows(learner) {
			all.forgetIn(c, learner, heir)
			failures = append(failures, c.Save())
		}
	}
	return errors.Join(failures...)
}

func (all *Classes) forgetIn(c *Class, learner, heir string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if all.byLearner[learner] == c {
		delete(all.byLearner, learner)
	}
	for key, m := range maps.Clone(c.members) {
		if !belongsTo(key, learner) {
			continue
		}
		delete(c.members, key)
		c.edited(key, m)
		switch record := m.Record; {
		case heir == "":
			c.reserveNickname(m)
		case key == learner && c.members[heir] == nil:
			record.Left = record.Left || all.byLearner[heir] != nil
			c.insert(heir, record)
			if !record.Left && !c.ended {
				all.byLearner[heir] = c
			}
		case len(record.Attempts) > 0 || len(record.Answers) > 0:
			record.Left = true
			c.insert(secondKey(heir, record), record)
		}
	}
}

// A learner can come to have two records in one class, through a private link. The teacher must lose neither, so the
// second is kept as a member who has left, under the key LEARNER/MEMBER.
func secondKey(learner string, record Record) string { return learner + "/" + record.ID }

func belongsTo(key, learner string) bool {
	owner, _, _ := strings.Cut(key, "/")
	return owner == learner
}

// Knows reports whether a learner is in the class, or has been in it and left.
func (c *Class) Knows(learner string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.members {
		if belongsTo(key, learner) {
			return true
		}
	}
	return false
}
