package views

import (
	"cmp"
	"slices"
	"strings"

	"oplab/internal/lesson/board"
	"oplab/internal/lesson/play"
	"oplab/internal/text/words"
)

var controllerStatuses = map[board.State]status{
	board.Watching: {icon: "eye", text: "Watching"},
	board.Acting:   {icon: "bolt", text: "Acting"},
	board.Stopped:  {icon: "stop", text: "Stopped"},
}

// boardActivity returns the class that tells the board's styles the step's activity. The class "lab" makes the board a
// narrow column beside the terminals, so a widget and the teacher's pages leave it out.
func boardActivity(p Page) string {
	if p.Step.Lab != nil && (p.Widget != nil || p.forTeacher) {
		return ""
	}
	return p.activity()
}

// isDense reports whether a small screen must also fit a custom kind's tab and an operator's pod on the board.
func isDense(p Page) bool {
	if p.Step.Lab != nil || p.Widget != nil || p.forTeacher {
		return false
	}
	return slices.ContainsFunc(p.Board.Lanes, func(l *board.Lane) bool { return l.Tab != board.BuiltIn || l.Spare })
}

func laneClass(lane *board.Lane) string {
	return "lane" +
		when(lane.Spare, " spare") +
		when(lane.Current, " current") +
		when(lane.Tab != board.BuiltIn, " wide")
}

// maxKindTabs is how many tabs fit in a lab's row of known kinds.
const maxKindTabs = 7

// kindTabs returns the lanes that get a tab in the row of known kinds. Outside a lab, each open lane has its tab above
// it. A lab's board has no columns, so it has one tab for each custom kind.
func kindTabs(p Page) []*board.Lane {
	if p.Step.Lab == nil {
		return p.Board.Lanes
	}
	tabs := []*board.Lane{{Tab: board.BuiltIn}}
	for _, lane := range usedLanes(p.Board) {
		hasTab := slices.ContainsFunc(tabs, func(other *board.Lane) bool {
			return other.Kind == lane.Kind || lane.Siblings > 0 && other.Kind.Group == lane.Kind.Group
		})
		if lane.Tab != board.BuiltIn && !lane.Minor && !hasTab && len(tabs) < maxKindTabs {
			tabs = append(tabs, lane)
		}
	}
	// Sorting keeps each tab in its place when lanes open and close.
	slices.SortStableFunc(tabs, func(a, b *board.Lane) int { return strings.Compare(a.Kind.Kind, b.Kind.Kind) })
	return tabs
}

// usedLanes returns the open and the folded lanes, without the empty lane that only holds the built-in kinds' tabs.
func usedLanes(b board.Board) []*board.Lane {
	return slices.DeleteFunc(slices.Concat(b.Lanes, b.Folded), func(l *board.Lane) bool { return l.Spare })
}

// isCollapsed reports whether a lane's button is hidden until the learner asks for more lanes.
func isCollapsed(lane *board.Lane) bool { return lane.Minor && !lane.Current }

func countCollapsed(lanes []*board.Lane) (count int) {
	for _, lane := range lanes {
		if isCollapsed(lane) {
			count++
		}
	}
	return count
}

// maxOpenPiles is how many kinds of objects without a lane the board lists. It collapses a longer list.
const maxOpenPiles = 3

// countPiles returns text such as "9 objects of 4 kinds".
func countPiles(piles []board.Pile) string {
	objects := 0
	for _, pile := range piles {
		objects += len(pile.Names) + pile.More
	}
	return words.Count(objects, "object") + " of " + words.Count(len(piles), "kind")
}

// notSimulatedIn returns the sentences of all piles, so that collapsing the piles does not hide their marks.
func notSimulatedIn(piles []board.Pile) (sentences []string) {
	for _, pile := range piles {
		sentences = append(sentences, pile.NotSimulated...)
	}
	return sentences
}

func hasNoPods(b board.Board) bool {
	return !slices.ContainsFunc(b.Nodes, func(n board.Node) bool { return !n.Empty() })
}

// shownNamespaces lists the namespaces of the objects that the board shows. A lab shows only the current lane.
func shownNamespaces(p Page) string {
	var names []string
	for _, lane := range p.Board.Lanes {
		isShown := lane.Current || p.Step.Lab == nil
		if !isShown || lane.Sheet == nil {
			continue
		}
		if name := lane.Sheet.Namespace; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "default")
}

func isBeat(d *board.Dial, beat play.Beat) bool { return d.State == board.Acting && d.Beat == beat }

// highlightedBeat returns the part of the dial to highlight. That is See for a controller that is watching.
// The dial has no part for [play.BeatEvent], so that result highlights nothing.
func highlightedBeat(d *board.Dial) play.Beat {
	switch d.State {
	case board.Watching:
		return play.BeatSee
	case board.Acting:
		return min(d.Beat, play.BeatDo)
	}
	return play.BeatEvent
}

// controllerCaption says where a lane's controller runs.
func controllerCaption(lane *board.Lane) string {
	switch {
	case !lane.Dial.InPod && lane.Dial.State == board.Stopped:
		return "built in, and switched off"
	case !lane.Dial.InPod:
		return "built in, on the control plane"
	case lane.Dial.Pods == 0:
		return "it has no pod"
	}
	return "" // The line that leads to the controller's pod has a label already.
}

// drainAction returns the intent and the label of a node's button, which drains the node or uncordons it.
func drainAction(node board.Node) (do, label string) {
	if node.Closed {
		return play.Uncordon, "Reopen"
	}
	return play.Drain, "Close"
}
