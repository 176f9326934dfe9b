package class

import (
	"errors"
	"maps"
	"sync"
	"time"

	"oplab/web/internal/live"
	"oplab/web/internal/store"
)

var (
	errEnded  = errors.New("This class has ended.")
	errClosed = errors.New("The server is stopping, so nothing was done. Try again in a moment.")
)

// State is what a teacher has set. It is saved as JSON, so its keys must stay.
// Its slices and maps are replaced and never changed, so a copy of a State is safe to read.
type State struct {
	Code string `json:"code"`
	// Teacher is the digest of the secret in the teacher's link.
	Teacher string    `json:"teacher"`
	Expires time.Time `json:"expires,omitzero"`
	// Lessons are the ids of those that the room may roam in.
	Lessons []string `json:"lessons"`
	Pace    Pace     `json:"pace"`
	// Polls holds the vote of each prediction that the room has left, by LESSON/STEP.
	Polls map[string]Poll `json:"polls,omitempty"`
	// Exams holds every exam that the teacher has set, the oldest first.
	Exams []Exam `json:"exams,omitempty"`
	// Sent counts the hints and drills so far. A form carries the count, so that a repeat can be recognised.
	Sent int `json:"sent,omitempty"`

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
	// Round identifies a round of voting. It is the serial of the pace that opened the round.
	Round int `json:"round,omitempty"`
	// Before counts each option's votes in the round before this one.
	Before map[string]int `json:"before,omitempty"`
	// Seed draws the exam's tasks.
	Seed uint64 `json:"seed,omitempty,string"`
	// Since is when the room was sent here.
	Since time.Time `json:"since,omitzero"`
	// Reserved holds the digests of nicknames that nobody may take until the exam ends. They belonged to
	// learners who started the exam and then erased their progress.
	Reserved []string `json:"reserved,omitempty"`
}

// Held reports whether the room must stay on one step.
func (p Pace) Held() bool { return p.Step != "" }

// Polling reports whether there are votes to show.
func (p Pace) Polling() bool { return p.Mode == Voting || p.Mode == Revealing }

// Place returns the step that the room is held on, as LESSON/STEP.
func (p Pace) Place() string { return p.Lesson + "/" + p.Step }

// Send gives the room a new pace. That ends an exam. A vote is kept as it stands, for when the room comes back to it.
func (s *State) Send(pace Pace) {
	pace.Serial = s.Pace.Serial + 1
	pace.Since = time.Now()
	s.keepPoll()
	s.endExam(pace.Since)
	s.Pace, s.Paused = pace, false
	s.openPoll()
	s.openExam()
}

// Class is safe for concurrent use.
type Class struct {
	// ID is in the addresses of the teacher's pages. It grants nothing.
	ID    string
	store *store.Store
	// saving keeps the writes to the database in order. It is taken before any other lock.
	saving sync.Mutex

	// mu is never held during I/O, because every page of the class needs it.
	mu    sync.Mutex
	state State
	// members are by learner, and desks are the teacher's open pages.
	members map[string]*member
	desks   map[live.Bell]bool
	// ended is true of a class that was deleted, and closed of one that has left this server's memory.
	ended, closed bool

	// unsaved holds the keys of the members whose records have changed, and stateKey if the state has.
	unsaved   map[string]bool
	saveTimer *time.Timer
	// saveFailure is why the last save failed, or empty.
	saveFailure string
}

func newClass(id string, saved *store.Store) *Class {
	return &Class{
		ID: id, store: saved,
		members: map[string]*member{}, desks: map[live.Bell]bool{}, unsaved: map[string]bool{},
	}
}

// State returns a copy.
func (c *Class) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// Change alters the state, unless change returns an error, and tells every page. It calls change with the class's lock.
func (c *Class) Change(change func(*State) error) error {
	return c.locked(func() error {
		next := c.state
		if err := change(&next); err != nil {
			return err
		}
		c.state = next
		c.changed(stateKey)
		c.ringAll()
		return nil
	})
}

// locked makes a change with the lock held, unless the change could never be saved.
func (c *Class) locked(change func() error) error {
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

// with returns a copy of a map, in which a key has a value.
func with[K comparable, V any](old map[K]V, key K, value V) map[K]V {
	next := make(map[K]V, len(old)+1)
	maps.Copy(next, old)
	next[key] = value
	return next
}
