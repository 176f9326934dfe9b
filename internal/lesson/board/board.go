// Package board lays out a cluster in three horizontal bands: the API server, the controllers and the nodes. Each
// top-level object gets a lane, which is a column through all three bands. The package decides what is shown, and
// contains no HTML.
package board

import (
	"cmp"
	"slices"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// maxOpenLanes is how many lanes are drawn in full. The other lanes are folded to narrow strips.
const maxOpenLanes = 3

// Board is the layout of the cluster at one moment.
type Board struct {
	// Lanes are the open lanes, with built-in kinds first.
	Lanes  []*Lane
	Folded []*Lane
	// BuiltIn names the built-in kinds that get a tab in the API server's band, and MoreBuiltIn counts the rest.
	BuiltIn     []string
	MoreBuiltIn int
	Nodes       []Node
	// Loose holds the objects that have no lane. Only a lab lists them.
	Loose []Pile
	// Latest is the journal entry to narrate, or nil. It is the last entry of History.
	Latest  *observe.Entry
	History []observe.Entry
}

// Build lays out the objects that a screen's step focuses on.
func Build(screen play.Screen) Board {
	view := screen.Cluster
	if screen.Playing != nil {
		view.Reader = unplayed{view.Reader, screen.Playing}
	}
	all := findLanes(&view, screen.Step.Board.Only, screen.Refused)

	var b Board
	for _, entry := range view.Journal {
		// A decision that is being played is not narrated before its Do beat.
		playing := screen.Playing
		if playing != nil && entry.Seq == playing.Entry.Seq && playing.Beat < play.BeatDo {
			continue
		}
		if entry.Subject == "" || slices.ContainsFunc(all, func(l *Lane) bool { return l.concerns(entry) }) {
			b.History = append(b.History, entry)
		}
	}
	if n := len(b.History); n > 0 {
		b.Latest = &b.History[n-1]
	}

	if screen.Step.Lab != nil && len(screen.Step.Board.Only) == 0 {
		b.Loose = findLoose(&view)
	}
	b.openLanes(all, currentLane(all, screen, b.History))
	narrow := len(b.Lanes) == maxOpenLanes && screen.Step.Lab == nil
	for _, lane := range b.Lanes {
		lane.fill(&view, screen.Playing, narrow)
		lane.addDetails(&view, screen.Step.Board)
	}
	b.listBuiltInKinds(&view)
	b.Nodes = buildNodes(&view, b.Lanes)
	return b
}

// Features reports whether the board shows a journal entry on a dial, and whether it mentions the entry at all.
func Features(view *observe.View, focus play.BoardOptions, entry observe.Entry) (onDial, mentioned bool) {
	if focus.Hidden {
		return false, false
	}
	for _, lane := range findLanes(view, focus.Only, nil) {
		onDial = onDial || lane.isDecision(entry)
		mentioned = mentioned || lane.concerns(entry)
	}
	return onDial, mentioned
}

// currentLane returns the lane that a small screen shows. It prefers the lane whose decision is being played, then the
// lane that the learner chose, and then the lane that changed last.
func currentLane(all []*Lane, screen play.Screen, history []observe.Entry) *Lane {
	tests := []func(*Lane) bool{
		func(l *Lane) bool { return screen.Playing != nil && l.isDecision(screen.Playing.Entry) },
		func(l *Lane) bool { return l.ID == screen.Lane },
	}
	if screen.Step.Lab != nil && len(all) > 0 {
		// A learner's commands add no journal entry to a lane, so use the lane that was written last.
		latest := slices.MaxFunc(all, func(a, b *Lane) int {
			return cmp.Compare(a.revision(screen.Cluster), b.revision(screen.Cluster))
		})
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

// openLanes divides the lanes into open and folded lanes, and keeps their order. If no open lane has a built-in kind
// and there is room, it adds an empty lane for the tabs of the built-in kinds.
func (b *Board) openLanes(all []*Lane, current *Lane) {
	// Lanes with an object are opened before lanes without. A minor lane opens only when it is the current lane.
	others := slices.DeleteFunc(slices.Clone(all), func(l *Lane) bool { return l == current || l.Minor })
	rank := func(l *Lane) int {
		if l.Name == "" {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(others, func(a, b *Lane) int { return rank(a) - rank(b) })
	others = others[:min(len(others), maxOpenLanes-1)]
	for _, lane := range all {
		lane.Current = lane == current
		if lane.Current || slices.Contains(others, lane) {
			b.Lanes = append(b.Lanes, lane)
		} else {
			b.Folded = append(b.Folded, lane)
		}
	}
	if len(b.Lanes) == 0 || len(b.Lanes) < maxOpenLanes && b.Lanes[0].Tab != BuiltIn {
		b.Lanes = slices.Insert(b.Lanes, 0, &Lane{ID: "built-in", Tab: BuiltIn, Spare: true, Current: current == nil})
	}
}

// listBuiltInKinds names the built-in kinds that are in use. If there are none, it names Pod and Service.
func (b *Board) listBuiltInKinds(view *observe.View) {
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
