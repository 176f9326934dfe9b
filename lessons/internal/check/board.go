package check

import (
	"slices"
	"strings"

	"oplab/internal/cluster/observe"
	"oplab/internal/lesson/play"
)

// checkBoard checks the kinds, objects and fields that a step's board names.
func (n *nameChecker) checkBoard(board play.BoardOptions, source boardSource) {
	var drawn []observe.Kind
	for i, entry := range board.Only {
		n.at = source.Only[i]
		kinds := n.checkObject(entry)
		drawn = append(drawn, kinds...)
		name, _, _ := strings.Cut(entry, "/")
		isKindName := func(kind observe.Kind) bool { return strings.EqualFold(kind.Kind, name) }
		if len(kinds) > 0 && !slices.ContainsFunc(kinds, isKindName) {
			n.report(name, "the board takes a kind's own name; write %q in place of %q", kinds[0].Kind, name)
		}
	}
	if len(board.Only) == 0 {
		drawn = n.seen.kindsWithObjects()
	}
	for i, path := range board.Fields {
		n.at = source.Fields[i]
		s := n.shapeOf(drawn...)
		if len(drawn) > 1 {
			s.path = "KIND"
		}
		for name := range strings.SplitSeq(path, ".") {
			s = n.checkField(s, name)
		}
	}
	n.at = board.Open
	if controller, is := strings.CutPrefix(board.Open.Value, "controller/"); is {
		n.checkController(controller)
	} else if strings.Contains(board.Open.Value, "/") {
		n.checkObject(board.Open.Value)
	}
}

// checkObject checks KIND or KIND/NAME, and returns every kind that has had that name.
func (n *nameChecker) checkObject(entry string) []observe.Kind {
	kindName, name, named := strings.Cut(entry, "/")
	kinds := n.checkKind(kindName)
	if named {
		n.checkSpelling(kindName, name, n.seen.objectNames(kinds))
	}
	return kinds
}
