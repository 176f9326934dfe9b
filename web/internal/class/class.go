package class

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"oplab/web/internal/classroom"
	"oplab/web/internal/notify"
	"oplab/web/internal/store"
)

var (
	errEnded  = errors.New("This class has ended.")
	errClosed = errors.New("The server is stopping, so nothing was done. Try again in a moment.")
)

// Class is one class. It is safe for concurrent use, and docs/architecture.md gives the order of its locks.
type Class struct {
	// ID is in the addresses of the teacher's pages. It grants no access.
	ID    string
	store *store.Store
	// saving keeps the writes to the database in order.
	saving sync.Mutex

	// mu is never held during I/O, because every page of the class needs it.
	mu    sync.Mutex
	state classroom.State
	// members are keyed by learner.
	members      map[string]*member
	teacherPages map[notify.Notifier]bool
	// ended is true if the class was deleted, and closed is true if it has left this server's memory.
	ended, closed bool

	// unsaved holds the keys of the members whose records have changed, and stateKey if the state has changed.
	unsaved   map[string]bool
	saveTimer *time.Timer
	// saveFailure is why the last save failed, or empty.
	saveFailure string
}

func newClass(id string, saved *store.Store) *Class {
	return &Class{
		ID:           id,
		store:        saved,
		members:      map[string]*member{},
		teacherPages: map[notify.Notifier]bool{},
		unsaved:      map[string]bool{},
	}
}

// State returns a copy of what the teacher has set.
func (c *Class) State() classroom.State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// Room returns a copy of the whole class.
func (c *Class) Room() classroom.Room {
	c.mu.Lock()
	room := classroom.Room{ID: c.ID, State: c.state, Ended: c.ended, SaveFailure: c.saveFailure}
	room.People = make([]classroom.Person, 0, len(c.members))
	for learner, m := range c.members {
		room.People = append(room.People, m.person(learner, c.state.Pace))
	}
	c.mu.Unlock()
	slices.SortFunc(room.People, func(a, b classroom.Person) int {
		return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return room
}

// Change alters the state, unless change returns an error, and notifies every page. It calls change with the lock held.
func (c *Class) Change(change func(*classroom.State) error) error {
	return c.whileOpen(func() error {
		next := c.state
		if err := change(&next); err != nil {
			return err
		}
		c.state = next
		c.markUnsaved(stateKey)
		c.notifyAll()
		return nil
	})
}

// whileOpen calls change with the lock held, unless the change could never be saved.
func (c *Class) whileOpen(change func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.ended:
		return errEnded
	case c.closed:
		return errClosed
	}
	return change()
}

// Watch notifies a teacher's page whenever anything in the class changes, until stop is called.
func (c *Class) Watch(page notify.Notifier) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.teacherPages[page] = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.teacherPages, page)
	}
}

func (c *Class) notifyAll() {
	for _, m := range c.members {
		m.notify()
	}
	c.notifyTeacher()
}

func (c *Class) notifyTeacher() {
	for page := range c.teacherPages {
		page.Notify()
	}
}
