package class

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Room is a class at one moment, as its teacher sees it.
type Room struct {
	ID string
	State
	Ended bool
	// SaveFailure is why the class cannot be saved at the moment, or empty.
	SaveFailure string
	// People are in the order of their names.
	People []Person
}

// Person is a member.
type Person struct {
	Record
	Position
	Learner string
	// Present is true while they have a page open.
	Present bool
	Arrived time.Time
	// Vote is theirs in the present round, or empty.
	Vote string
	// Attempt is nil unless an exam is set, and they have started it.
	Attempt *Attempt
}

// Room returns a copy.
func (c *Class) Room() Room {
	c.mu.Lock()
	room := Room{ID: c.ID, State: c.state, Ended: c.ended, SaveFailure: c.saveFailure}
	room.People = make([]Person, 0, len(c.members))
	for learner, m := range c.members {
		room.People = append(room.People, Person{
			Record: m.Record, Position: m.at, Learner: learner, Present: len(m.pages) > 0 && !m.Left, Arrived: m.arrived,
			Vote: m.vote(c.state.Pace), Attempt: m.attempt(c.state.Pace),
		})
	}
	c.mu.Unlock()
	slices.SortFunc(room.People, func(a, b Person) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return room
}

// Where returns the people of whom something holds.
func (r Room) Where(holds func(Person) bool) (people []Person) {
	for _, p := range r.People {
		if holds(p) {
			people = append(people, p)
		}
	}
	return people
}

// Present returns those who have a page open.
func (r Room) Present() []Person { return r.Where(func(p Person) bool { return p.Present }) }

// Tally counts each option's votes.
func (r Room) Tally() map[string]int {
	tally := map[string]int{}
	for _, p := range r.People {
		if p.Vote != "" {
			tally[p.Vote]++
		}
	}
	return tally
}

// Jam is the people who keep meeting one error.
type Jam struct {
	Error  string
	People []Person
	// Since is when the first of them met it.
	Since time.Time
}

// Stuck reports whether a person is in a [Jam].
func (p Person) Stuck() bool { return p.Present && p.Trouble.Error != "" }

// Jams returns the largest first.
func (r Room) Jams() (jams []Jam) {
	index := map[string]int{}
	for _, p := range r.Where(Person.Stuck) {
		if _, known := index[p.Trouble.Error]; !known {
			index[p.Trouble.Error], jams = len(jams), append(jams, Jam{Error: p.Trouble.Error, Since: p.Trouble.Since})
		}
		jam := &jams[index[p.Trouble.Error]]
		if jam.People = append(jam.People, p); p.Trouble.Since.Before(jam.Since) {
			jam.Since = p.Trouble.Since
		}
	}
	slices.SortStableFunc(jams, func(a, b Jam) int { return cmp.Or(len(b.People)-len(a.People), a.Since.Compare(b.Since)) })
	return jams
}
