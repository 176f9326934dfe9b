package classroom

import (
	"cmp"
	"slices"
	"time"

	"oplab/web/internal/progress"
)

// Membership is all that one learner may know of their class.
type Membership struct {
	Code, Name string
	Lessons    []string
	Pace       Pace
	Paused     bool
	Note       Note
	// Vote is the learner's in the present round, or empty.
	Vote string
	// Watched is true while the teacher looks at the learner's board.
	Watched bool
	// Attempt is nil unless an exam is set, and the learner has started it.
	Attempt *Attempt
	// SaveFailure is why the class cannot be saved at the moment, or empty.
	SaveFailure string
}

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

// Position is where a learner's latest page was. It is not saved, because pages report it again when they reconnect.
type Position struct {
	Lesson, Step string
	Done         bool
	Repeated     progress.RepeatedError
}

// Person is a member, as the teacher sees them.
type Person struct {
	Record
	Position
	Learner string
	// Present is true while the member has a page open.
	Present bool
	// Arrived is when the member came to their step.
	Arrived time.Time
	// Vote is the member's in the present round, or empty.
	Vote string
	// Attempt is nil unless an exam is set, and the member has started it.
	Attempt *Attempt
}

// Stuck reports whether the person is present and keeps meeting the same error.
func (p Person) Stuck() bool { return p.Present && p.Repeated.Error != "" }

// Where returns the people who match.
func (r Room) Where(matches func(Person) bool) (people []Person) {
	for _, p := range r.People {
		if matches(p) {
			people = append(people, p)
		}
	}
	return people
}

// Present returns the people who have a page open.
func (r Room) Present() []Person { return r.Where(func(p Person) bool { return p.Present }) }

// Started returns the people who have started the exam that is set now.
func (r Room) Started() []Person { return r.Where(func(p Person) bool { return p.Attempt != nil }) }

// Working returns the people who are still working on the exam that is set now, with or without a page open.
func (r Room) Working() []Person {
	return r.Where(func(p Person) bool { return p.Attempt != nil && p.Attempt.Working() })
}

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

// StuckGroup is the people who keep meeting one error.
type StuckGroup struct {
	Error  string
	People []Person
	// Since is when the first of them met the error.
	Since time.Time
}

// StuckGroups returns the largest group first.
func (r Room) StuckGroups() (groups []StuckGroup) {
	index := map[string]int{}
	for _, p := range r.Where(Person.Stuck) {
		if _, known := index[p.Repeated.Error]; !known {
			index[p.Repeated.Error] = len(groups)
			groups = append(groups, StuckGroup{Error: p.Repeated.Error, Since: p.Repeated.Since})
		}
		group := &groups[index[p.Repeated.Error]]
		group.People = append(group.People, p)
		if p.Repeated.Since.Before(group.Since) {
			group.Since = p.Repeated.Since
		}
	}
	slices.SortStableFunc(groups, func(a, b StuckGroup) int {
		return cmp.Or(len(b.People)-len(a.People), a.Since.Compare(b.Since))
	})
	return groups
}
