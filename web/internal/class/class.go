package class

import (
	"encoding/json"
	"errors"
	"sync"
	"time"

	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

var errEnded = errors.New("This class has ended.")

// State is what a teacher has set. It is saved as JSON, so its keys must stay.
type State struct {
	Code string `json:"code"`
	// Teacher is the digest of the secret in the teacher's link.
	Teacher string    `json:"teacher"`
	Expires time.Time `json:"expires,omitzero"`
	// Lessons are the ids of those that the room may roam in. The slice is replaced, never changed.
	Lessons []string `json:"lessons"`
	Pace    Pace     `json:"pace"`

	Paused bool `json:"paused,omitempty"`
	Locked bool `json:"locked,omitempty"`
	// These two are about the projector.
	ShowNames bool `json:"showNames,omitempty"`
	HideVotes bool `json:"hideVotes,omitempty"`
}

// Mode is what the room is doing.
type Mode string

// The modes.
const (
	Roaming Mode = ""
	Holding Mode = "hold"
	// Voting holds the room on a prediction, which nobody may run yet. Revealing follows it.
	Voting    Mode = "vote"
	Revealing Mode = "reveal"
	Examining Mode = "exam"
)

// Pace is where a teacher has the room.
type Pace struct {
	// Serial rises each time that the room is sent somewhere.
	Serial int  `json:"serial"`
	Mode   Mode `json:"mode,omitempty"`
	// Lesson and Step are empty unless the room is held.
	Lesson string `json:"lesson,omitempty"`
	Step   string `json:"step,omitempty"`
	// Before counts each option's votes in the round before this one. The map is replaced, never changed.
	Before map[string]int `json:"before,omitempty"`
	// Seed draws the exam's tasks. A sitting counts if it was started after Since.
	Seed  uint64    `json:"seed,omitempty,string"`
	Since time.Time `json:"since,omitzero"`
}

// Held reports whether the room must stay on one step.
func (p Pace) Held() bool { return p.Step != "" }

// Polling reports whether there are votes to show.
func (p Pace) Polling() bool { return p.Mode == Voting || p.Mode == Revealing }

// Send gives the room a new pace.
func (s *State) Send(pace Pace) {
	pace.Serial, pace.Since = s.Pace.Serial+1, time.Now()
	s.Pace, s.Paused = pace, false
}

// Class is safe for concurrent use. It calls nothing outside this package with its lock held.
type Class struct {
	// ID is in the addresses of the teacher's pages. It grants nothing.
	ID    string
	store *store.Store
	// saving is taken before mu, and keeps the saves in order.
	saving sync.Mutex

	mu    sync.Mutex
	state State
	// members are by learner, and desks are the teacher's open pages.
	members map[string]*member
	desks   map[live.Bell]bool
	// unsaved holds the learners whose records have changed, and "" if the state has.
	unsaved map[string]bool
	ended   bool
}

func newClass(id string, saved *store.Store) *Class {
	return &Class{ID: id, store: saved, members: map[string]*member{}, desks: map[live.Bell]bool{}, unsaved: map[string]bool{}}
}

// State returns a copy.
func (c *Class) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// Change alters the state, unless change returns an error, and tells every page.
func (c *Class) Change(change func(*State) error) error {
	return c.locked(func() error {
		next := c.state
		if err := change(&next); err != nil {
			return err
		}
		c.state, c.unsaved[""] = next, true
		c.ringAll()
		return nil
	})
}

// locked makes a change with the lock held, and then saves it.
func (c *Class) locked(change func() error) error {
	c.mu.Lock()
	err := errEnded
	if !c.ended {
		err = change()
	}
	c.mu.Unlock()
	return c.saved(err)
}

// saved writes what has changed, unless it is given an error. What cannot be written goes with the next change.
func (c *Class) saved(err error) error {
	if err != nil {
		return err
	}
	c.saving.Lock()
	defer c.saving.Unlock()
	changes, keys := c.takeUnsaved()
	if len(keys) == 0 {
		return nil
	}
	if err := c.store.SaveClass(c.ID, changes); err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		for key := range keys {
			c.unsaved[key] = true
		}
		return live.StorageError{Err: err}
	}
	return nil
}

func (c *Class) takeUnsaved() (changes store.SavedClass, keys map[string]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return changes, nil
	}
	keys, c.unsaved, changes.Members = c.unsaved, map[string]bool{}, map[string]string{}
	for key := range keys {
		switch m := c.members[key]; {
		case key == "":
			changes.State = encode(c.state)
		case m != nil:
			changes.Members[key] = encode(m.Record)
		default:
			changes.Members[key] = ""
		}
	}
	return changes, keys
}

func encode(value any) string {
	data, _ := json.Marshal(value) // These types hold nothing that JSON cannot.
	return string(data)
}

func (c *Class) end() error {
	c.saving.Lock()
	defer c.saving.Unlock()
	if err := c.store.DeleteClass(c.ID); err != nil {
		return live.StorageError{Err: err}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	c.ringAll()
	return nil
}

// Oversee rings a teacher's page whenever anything in the class changes, until stop is called.
func (c *Class) Oversee(bell live.Bell) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.desks[bell] = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.desks, bell)
	}
}

func (c *Class) ringAll() {
	for _, m := range c.members {
		m.ring()
	}
	c.ringDesks()
}

func (c *Class) ringDesks() {
	for bell := range c.desks {
		bell.Ring()
	}
}
