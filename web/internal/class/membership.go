package class

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"oplab/web/internal/classroom"
	"oplab/web/internal/store"
)

// IsMember reports whether a learner is in a class, going by what has been saved.
func IsMember(saved *store.Store, learner string) (bool, error) {
	states, err := saved.Memberships(learner)
	return slices.ContainsFunc(states, func(state string) bool {
		var record classroom.Record
		return json.Unmarshal([]byte(state), &record) == nil && !record.Left
	}), err
}

// Join puts a learner in a class. Someone who has been in it before is the same member.
// If they are in another class, they leave that one with these results, but only once the new class has taken them.
func (all *Classes) Join(c *Class, learner, nickname string, results map[string]classroom.Result) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := c.whileOpen(func() error { return c.admit(learner, nickname) }); err != nil {
		return err
	}
	if old := all.byLearner[learner]; old != nil && old != c {
		_ = old.leave(learner, results) // It fails only if that class has just ended.
	}
	all.byLearner[learner] = c
	return nil
}

// Leave takes a learner out of a class. The teacher keeps their results so far, and sees no later progress.
func (all *Classes) Leave(c *Class, learner string, results map[string]classroom.Result) error {
	return all.removeMember(c, learner, func() error { return c.leave(learner, results) })
}

// Remove takes a learner out of a class, with their results.
func (all *Classes) Remove(c *Class, learner string) error {
	return all.removeMember(c, learner, func() error {
		return c.whileOpen(func() error { return c.drop(learner) })
	})
}

func (all *Classes) removeMember(c *Class, learner string, change func() error) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	err := change()
	if err == nil && all.byLearner[learner] == c {
		delete(all.byLearner, learner)
	}
	return err
}

// Forget removes a learner from every class that they have been in. If successor is not empty, that learner
// takes over the records. An error means only that the change is not saved yet. The classes keep trying.
func (all *Classes) Forget(learner, successor string) error {
	var failures []error
	for _, c := range all.each() {
		if c.Knows(learner) {
			all.forgetIn(c, learner, successor)
			failures = append(failures, c.Save())
		}
	}
	return errors.Join(failures...)
}

func (all *Classes) forgetIn(c *Class, learner, successor string) {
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
		case successor == "":
			c.reserveName(m)
		case key == learner && c.members[successor] == nil:
			record.Left = record.Left || all.byLearner[successor] != nil
			c.insert(successor, record)
			if !record.Left && !c.ended {
				all.byLearner[successor] = c
			}
		case len(record.Attempts) > 0 || len(record.Answers) > 0:
			record.Left = true
			c.insert(secondKey(successor, record), record)
		}
	}
}

// A learner can come to have two records in one class, through a private link. The teacher must lose neither, so the
// second is kept as a member who has left, under the key LEARNER/MEMBER.
func secondKey(learner string, record classroom.Record) string { return learner + "/" + record.ID }

func belongsTo(key, learner string) bool {
	owner, _, _ := strings.Cut(key, "/")
	return owner == learner
}
