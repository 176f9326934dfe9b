package views

import (
	"slices"

	"oplab/internal/board"
	"oplab/internal/play"
)

var stateLooks = map[board.State]verdict{
	board.Watching: {icon: "eye", text: "Watching"},
	board.Acting:   {icon: "bolt", text: "Acting"},
	board.Stopped:  {icon: "stop", text: "Stopped"},
}

func laneClass(lane *board.Lane) string {
	return "lane" + when(lane.Spare, " spare") + when(lane.Current, " current") + when(lane.Tab != board.BuiltIn, " wide")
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

// namespaceOf names the namespace of the object in view.
func namespaceOf(b board.Board) string {
	for _, lane := range b.Lanes {
		if lane.Current && lane.Sheet != nil && lane.Sheet.Namespace != "" {
			return lane.Sheet.Namespace
		}
	}
	return "default"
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
	case !lane.Dial.InPod:
		return "built in, on the control plane"
	case lane.Dial.Pods == 0:
		return "its pod is gone"
	}
	return "" // The cable to its pod has the label.
}

func gateOf(node board.Node) (do, label string) {
	if node.Closed {
		return play.Uncordon, "Reopen"
	}
	return play.Drain, "Close"
}
