package views

import (
	"cmp"
	"slices"
	"strings"

	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

var stateLooks = map[board.State]verdict{
	board.Watching: {icon: "eye", text: "Watching"},
	board.Acting:   {icon: "bolt", text: "Acting"},
	board.Stopped:  {icon: "stop", text: "Stopped"},
}

func laneClass(lane *board.Lane) string {
	return "lane" + when(lane.Spare, " spare") + when(lane.Current, " current") + when(lane.Tab != board.BuiltIn, " wide")
}

// maxShelved is how many lanes' tabs a lab's shelf has room for.
const maxShelved = 7

// shelf returns the lanes whose tabs are drawn. A lab has no columns to keep, so it has one tab for each learned kind.
func (p Page) shelf() []*board.Lane {
	if p.Step.Lab == nil {
		return p.Board.Lanes
	}
	shelf := []*board.Lane{{Tab: board.BuiltIn}}
	for _, lane := range realLanes(p.Board) {
		shown := slices.ContainsFunc(shelf, func(other *board.Lane) bool {
			return other.Kind == lane.Kind || lane.Siblings > 0 && other.Kind.Group == lane.Kind.Group
		})
		if lane.Tab != board.BuiltIn && !lane.Minor && !shown && len(shelf) < maxShelved {
			shelf = append(shelf, lane)
		}
	}
	// Tabs keep their places as lanes open and fold.
	slices.SortStableFunc(shelf, func(a, b *board.Lane) int { return strings.Compare(a.Kind.Kind, b.Kind.Kind) })
	return shelf
}

func isTucked(lane *board.Lane) bool { return lane.Minor && !lane.Current }

func countTucked(lanes []*board.Lane) int {
	return len(slices.DeleteFunc(slices.Clone(lanes), func(lane *board.Lane) bool { return !isTucked(lane) }))
}

// maxOpenPiles is how many kinds of loose objects are drawn without being asked for.
const maxOpenPiles = 3

func countPiles(piles []board.Pile) string {
	objects := 0
	for _, pile := range piles {
		objects += len(pile.Names) + pile.More
	}
	return words.Count(objects, "object") + " of " + words.Count(len(piles), "kind")
}

func realLanes(b board.Board) []*board.Lane {
	return slices.DeleteFunc(slices.Concat(b.Lanes, b.Folded), func(l *board.Lane) bool { return l.Spare })
}

// hasOperatorLane reports whether a small screen has a shelf and an operator's pod to fit in as well.
func hasOperatorLane(b board.Board) bool {
	return slices.ContainsFunc(b.Lanes, func(l *board.Lane) bool { return l.Tab != board.BuiltIn || l.Spare })
}

func hasNoPods(b board.Board) bool {
	return !slices.ContainsFunc(b.Nodes, func(n board.Node) bool { return !n.Empty() })
}

// namespaceOf names the namespaces of the objects in view. A lab opens only the current lane.
func (p Page) namespaceOf() string {
	var names []string
	for _, lane := range p.Board.Lanes {
		if (lane.Current || p.Step.Lab == nil) && lane.Sheet != nil && lane.Sheet.Namespace != "" && !slices.Contains(names, lane.Sheet.Namespace) {
			names = append(names, lane.Sheet.Namespace)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "default")
}

func isBeat(d *board.Dial, beat play.Beat) bool { return d.State == board.Acting && d.Beat == beat }

// litPart returns the part of the dial to light. A watching controller rests on See; BeatEvent lights none.
func litPart(d *board.Dial) play.Beat {
	switch d.State {
	case board.Watching:
		return play.BeatSee
	case board.Acting:
		return min(d.Beat, play.BeatDo)
	}
	return play.BeatEvent
}

func caption(lane *board.Lane) string {
	switch {
	case !lane.Dial.InPod && lane.Dial.State == board.Stopped:
		return "built in, and switched off"
	case !lane.Dial.InPod:
		return "built in, on the control plane"
	case lane.Dial.Pods == 0:
		return "it has no pod"
	}
	return "" // The cable to its pod has the label.
}

func gateOf(node board.Node) (do, label string) {
	if node.Closed {
		return play.Uncordon, "Reopen"
	}
	return play.Drain, "Close"
}
