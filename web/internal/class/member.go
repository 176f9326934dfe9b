package class

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"oplab/web/internal/live"
)

// maxMembers is how many learners one class takes, counting those who have left.
const maxMembers = 500

// Errors that a page tells apart.
var (
	ErrNoMember = errors.New("That learner is not in the class any more.")
	errLocked   = errors.New("The teacher has locked this class, so nobody new can join.")
)

// Record is what is kept of a member. It is saved as JSON, so its keys must stay. Its maps are replaced, never changed.
type Record struct {
	// ID stands for the learner in the teacher's pages.
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Joined time.Time `json:"joined"`
	Note   Note      `json:"note,omitzero"`

	// Votes holds the option that they chose in each round.
	Votes map[int]string `json:"votes,omitempty"`
	// Answers says of each prediction that they have voted on, as LESSON/STEP, whether their last vote was right.
	Answers map[string]bool `json:"answers,omitempty"`
	// Attempts holds the exams that they have started, by serial.
	Attempts map[int]Attempt `json:"attempts,omitempty"`

	// Results are by lesson, and set when the learner leaves.
	Left    bool              `json:"left,omitempty"`
	Results map[string]Result `json:"results,omitempty"`
}

// Result counts a lesson's finished steps, and its predictions that were missed.
type Result struct {
	Finished int `json:"finished"`
	Missed   int `json:"missed"`
}

// Note is a message from the teacher, which shows until the learner dismisses it or leaves the step.
type Note struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Position is where a learner's latest page was. It is not saved, since pages say it again when they reconnect.
type Position struct {
	Lesson, Step string
	Done         bool
	Trouble      live.Trouble
}

type member struct {
	Record
	at Position
	// arrived is when they came to their step.
	arrived time.Time
	pages   map[live.Bell]bool
	// onlookers counts the teacher's pages that show their board.
	onlookers int
}

func (m *member) ring() {
	for bell := range m.pages {
		bell.Ring()
	}
}

// The methods from here to Seat are called with the lock.

func (c *Class) admit(learner, nickname string) error {
	name, err := c.freeName(learner, nickname)
	switch isNew := c.members[learner] == nil; {
	case isNew && c.state.Locked:
		return errLocked
	case isNew && len(c.members) >= maxMembers:
		return fmt.Errorf("This class has %d learners, which is the limit.", maxMembers)
	case !isNew:
		// They keep their name, which the teacher may have had reason to change.
		return c.edit(learner, func(m *member) { m.Left, m.Results = false, nil })
	case err != nil:
		return err
	}
	c.insert(learner, Record{ID: strings.ToLower(rand.Text()[:12]), Name: name, Joined: time.Now()})
	return nil
}

func (c *Class) insert(learner string, record Record) {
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

// edited saves a member's record, and tells the pages that show it.
func (c *Class) edited(learner string, m *member) {
	c.changed(learner)
	m.ring()
	c.ringDesks()
}

func (c *Class) drop(learner string) error {
	return c.edit(learner, func(*member) { delete(c.members, learner) })
}

// Seat is all that one learner may know of their class.
type Seat struct {
	Code, Name string
	Lessons    []string
	Pace       Pace
	Paused     bool
	Note       Note
	// Vote is theirs in the present round, or empty.
	Vote string
	// Watched is true while the teacher looks at their board.
	Watched bool
	// Attempt is nil unless an exam is set, and they have started it.
	Attempt *Attempt
	// SaveFailure is why the class cannot be saved at the moment, or empty.
	SaveFailure string
}

// Seat returns nil if the learner is not in the class.
func (c *Class) Seat(learner string) *Seat {
	c.mu.Lock()
	defer c.mu.Unlock()
	m, s := c.members[learner], c.state
	if m == nil || m.Left || c.ended {
		return nil
	}
	return &Seat{
		Code: s.Code, Name: m.Name, Lessons: s.Lessons, Pace: s.Pace, Paused: s.Paused, Note: m.Note,
		Vote: m.vote(s.Pace), Watched: m.onlookers > 0, Attempt: m.attempt(s.Pace), SaveFailure: c.saveFailure,
	}
}

// Attend counts a learner as present, and rings their page when their seat changes, until leave is called.
func (c *Class) Attend(learner string, bell live.Bell) (leave func()) {
	return c.during(learner, func(m *member) {
		if m.pages == nil {
			m.pages = map[live.Bell]bool{}
		}
		m.pages[bell] = true
	}, func(m *member) { delete(m.pages, bell) })
}

// Look tells a learner that the teacher sees their board, until stop is called.
func (c *Class) Look(learner string) (stop func()) {
	return c.during(learner, func(m *member) { m.onlookers++ }, func(m *member) { m.onlookers-- })
}

func (c *Class) during(learner string, begin, end func(*member)) func() {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[learner]
	if m == nil {
		return func() {}
	}
	begin(m)
	m.ring()
	c.ringDesks()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		end(m)
		m.ring()
		c.ringDesks()
	}
}

// Report notes where a learner is.
func (c *Class) Report(learner string, at Position) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.members[learner]; m != nil && m.at != at {
		if m.at.Lesson != at.Lesson || m.at.Step != at.Step {
			if m.arrived = time.Now(); m.at.Lesson != "" && m.Note != (Note{}) {
				_ = c.edit(learner, func(m *member) { m.Note = Note{} }) // It was about the step that they have left.
			}
		}
		m.at = at
		c.ringDesks()
	}
}

// Rename takes a nickname as it was typed.
func (c *Class) Rename(learner, nickname string) error {
	return c.locked(func() error {
		name, err := c.freeName(learner, nickname)
		if err != nil {
			return err
		}
		return c.edit(learner, func(m *member) { m.Name = name })
	})
}

// Tell shows a learner a note in place of their last. An empty one shows nothing.
func (c *Class) Tell(learner string, note Note) error {
	return c.locked(func() error { return c.edit(learner, func(m *member) { m.Note = note }) })
}
