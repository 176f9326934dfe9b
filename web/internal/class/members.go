package class

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"oplab/web/internal/classroom"
	"oplab/web/internal/notify"
	"oplab/web/internal/secrets"
)

// maxMembers is how many learners one class takes, counting those who have left.
const maxMembers = 500

// ErrNoMember means that a learner is not in the class.
var ErrNoMember = errors.New("That learner is not in the class any more.")

var errLocked = errors.New("The teacher has locked this class, so nobody new can join.")

// member is guarded by its class's lock.
type member struct {
	classroom.Record
	position classroom.Position
	// arrived is when the member came to their step.
	arrived time.Time
	pages   map[notify.Notifier]bool
	// viewers counts the teacher's pages that show the member's board.
	viewers int
}

func (m *member) notify() {
	for page := range m.pages {
		page.Notify()
	}
}

func (m *member) person(learner string, pace classroom.Pace) classroom.Person {
	return classroom.Person{
		Record:   m.Record,
		Position: m.position,
		Learner:  learner,
		Present:  len(m.pages) > 0 && !m.Left,
		Arrived:  m.arrived,
		Vote:     m.VoteIn(pace),
		Attempt:  m.AttemptIn(pace),
	}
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

// Rename changes a member's nickname. It takes the nickname as it was typed.
func (c *Class) Rename(learner, nickname string) error {
	return c.whileOpen(func() error {
		name, err := c.availableName(learner, nickname)
		if err != nil {
			return err
		}
		return c.edit(learner, func(m *member) { m.Name = name })
	})
}

func (c *Class) leave(learner string, results map[string]classroom.Result) error {
	return c.whileOpen(func() error {
		return c.edit(learner, func(m *member) {
			m.Left = true
			m.Results = results
			m.Note = classroom.Note{}
		})
	})
}

// The remaining methods of this file are called with the lock held.

func (c *Class) admit(learner, nickname string) error {
	if c.members[learner] != nil {
		// A learner who returns keeps their name, which the teacher may have had a reason to change.
		return c.edit(learner, func(m *member) { m.Left, m.Results = false, nil })
	}
	if c.state.Locked {
		return errLocked
	}
	if len(c.members) >= maxMembers {
		return fmt.Errorf("This class has %d learners, which is the limit.", maxMembers)
	}
	name, err := c.availableName(learner, nickname)
	if err != nil {
		return err
	}
	c.insert(learner, classroom.Record{ID: strings.ToLower(rand.Text()[:12]), Name: name, Joined: time.Now()})
	return nil
}

func (c *Class) insert(learner string, record classroom.Record) {
	c.members[learner] = &member{Record: record}
	c.edited(learner, c.members[learner])
}

func (c *Class) edit(learner string, change func(*member)) error {
	m := c.members[learner]
	if m == nil {
		return ErrNoMember
	}
	change(m)
	c.edited(learner, m)
	return nil
}

// edited arranges to save a member's record, and notifies the pages that show it.
func (c *Class) edited(learner string, m *member) {
	c.markUnsaved(learner)
	m.notify()
	c.notifyTeacher()
}

func (c *Class) drop(learner string) error {
	return c.edit(learner, func(*member) { delete(c.members, learner) })
}

// availableName cleans a nickname, and checks that no other learner has it.
func (c *Class) availableName(learner, typed string) (string, error) {
	name, err := cleanName(typed)
	if err != nil {
		return "", err
	}
	for other, m := range c.members {
		if other != learner && strings.EqualFold(m.Name, name) {
			return "", fmt.Errorf("Someone in this class is called %s already. Choose another nickname.", name)
		}
	}
	if slices.Contains(c.state.Pace.Reserved, c.nameDigest(name)) {
		return "", fmt.Errorf("Someone called %s has started this exam already. Ask your teacher what to do.", name)
	}
	return name, nil
}

// reserveName keeps a learner who erases their progress in an exam from taking it again under the same nickname.
func (c *Class) reserveName(m *member) {
	if pace := &c.state.Pace; m.AttemptIn(*pace) != nil {
		pace.Reserved = append(slices.Clip(pace.Reserved), c.nameDigest(m.Name))
		c.markUnsaved(stateKey)
	}
}

func (c *Class) nameDigest(name string) string { return secrets.Digest(c.ID + strings.ToLower(name)) }
