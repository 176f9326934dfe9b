// Package board lays a cluster out in three bands (API server, controllers, nodes) with one
// lane through them for each owning object. It decides what is shown, and knows no HTML.
package board

import (
	"cmp"
	"slices"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// maxOpenLanes is how many lanes are drawn in full. The others fold to strips.
const maxOpenLanes = 3

// Board is one frame.
type Board struct {
	// Lanes are open, in order: built-in kinds first.
	Lanes  []*Lane
	Folded []*Lane
	// BuiltIn names the tabs of built-in kinds that are on the shelf, and MoreBuiltIn counts the rest.
	BuiltIn     []string
	MoreBuiltIn int
	Nodes       []Node
	// Loose holds the objects that have no lane. Only a lab lists them.
	Loose []Pile
	// Latest is the entry to narrate, or nil. History ends with it.
	Latest  *observe.Entry
	History []observe.Entry
}

// Build lays out what a screen's step focuses on.
func Build(screen play.Screen) Board {
	view := screen.Cluster
	if screen.Playing != nil {
		view.Reader = unplayed{view.Reader, screen.Playing}
	}
	all := lanes(&view, screen.Step.Board.Only, screen.Refused)

	var b Board
	for _, entry := range view.Journal {
		early := screen.Playing != nil && entry.Seq == screen.Playing.Entry.Seq && screen.Playing.Beat < play.BeatDo
		if !early && (entry.Subject == "" || slices.ContainsFunc(all, func(l *Lane) bool { return l.concerns(entry) })) {
			b.History = append(b.History, entry)
		}
	}
	if n := len(b.History); n > 0 {
		b.Latest = &b.History[n-1]
	}

	if screen.Step.Lab != nil && len(screen.Step.Board.Only) == 0 {
		b.Loose = loose(&view, screen.Stock)
	}
	b.open(all, current(all, screen, b.History))
	for _, lane := range b.Lanes {
		lane.fill(&view, screen.Playing, len(b.Lanes) == maxOpenLanes && screen.Step.Lab == nil)
		lane.detail(&view, screen.Step.Board)
	}
	b.shelve(&view)
	b.Nodes = nodes(&view, b.Lanes)
	return b
}

// Features reports whether the board shows an entry on a dial, and whether it mentions it at all.
func Features(view *observe.View, focus play.BoardOptions, entry observe.Entry) (onDial, mentioned bool) {
	if focus.Hidden {
		return false, false
	}
	for _, lane := range lanes(view, focus.Only, nil) {
		onDial, mentioned = onDial || lane.plays(entry), mentioned || lane.concerns(entry)
	}
	return onDial, mentioned
}

// current returns the lane that a small screen shows: the one at work, the one chosen, or the latest to have acted.
func current(all []*Lane, screen play.Screen, history []observe.Entry) *Lane {
	tests := []func(*Lane) bool{
		func(l *Lane) bool { return screen.Playing != nil && l.plays(screen.Playing.Entry) },
		func(l *Lane) bool { return l.ID == screen.Lane },
	}
	if screen.Step.Lab != nil && len(all) > 0 {
		// What a learner types leaves no entry on a lane, so the latest write stands in for one.
		latest := slices.MaxFunc(all, func(a, b *Lane) int { return cmp.Compare(a.written(screen.Cluster), b.written(screen.Cluster)) })
		tests = append(tests, func(l *Lane) bool { return l == latest })
	}
	for _, entry := range slices.Backward(history) {
		tests = append(tests, func(l *Lane) bool { return l.concerns(entry) })
	}
	for _, test := range append(tests, func(*Lane) bool { return true }) {
		if i := slices.IndexFunc(all, test); i >= 0 {
			return all[i]
		}
	}
	return nil
}

// open keeps the lanes' order. With no lane of a built-in kind, an empty one holds their tabs.
func (b *Board) open(all []*Lane, current *Lane) {
	// Lanes with an object come before those without, and a minor one opens only when it is chosen.
	others := slices.DeleteFunc(slices.Clone(all), func(l *Lane) bool { return l == current || l.Minor })
	slices.SortStableFunc(others, func(a, b *Lane) int { return cmp.Compare(min(len(b.Name), 1), min(len(a.Name), 1)) })
	for _, lane := range all {
		if lane.Current = lane == current; lane.Current || slices.Contains(others[:min(len(others), maxOpenLanes-1)], lane) {
			b.Lanes = append(b.Lanes, lane)
		} else {
			b.Folded = append(b.Folded, lane)
		}
	}
	if len(b.Lanes) == 0 || len(b.Lanes) < maxOpenLanes && b.Lanes[0].Tab != BuiltIn {
		b.Lanes = slices.Insert(b.Lanes, 0, &Lane{ID: "built-in", Tab: BuiltIn, Spare: true, Current: current == nil})
	}
}

// shelve names the built-in kinds that are in use, or else two that everyone knows.
func (b *Board) shelve(view *observe.View) {
	add := func(kind string) {
		if !slices.Contains(b.BuiltIn, kind) {
			b.BuiltIn = append(b.BuiltIn, kind)
		}
	}
	for _, lane := range b.Lanes {
		if lane.Tab == BuiltIn && !lane.Spare {
			add(lane.Kind.Kind)
			for _, sheet := range lane.Owned {
				add(sheet.Kind)
			}
		}
	}
	add("Pod")
	if len(b.BuiltIn) == 1 {
		add("Service")
	}
	for _, kind := range view.Kinds {
		if !kind.Custom && !slices.Contains(b.BuiltIn, kind.Kind) {
			b.MoreBuiltIn++
		}
	}
}
