package inspect

import (
	"cmp"
	"slices"
	"strings"

	"oplab/internal/cluster/observe"
)

// maxListed is how many objects the index shows at once.
const maxListed = 150

// Index lists a cluster's objects, including the objects that the board does not show.
type Index struct {
	Filter string
	Rows   []Row
	// More counts the objects that match the filter but are not shown.
	More int
}

// Row is one object of the index.
type Row struct{ Kind, Namespace, Name, Target string }

// buildIndex lists custom kinds first. Without a filter, it leaves out Events and the objects that came with the
// cluster, unless someone has changed them.
func buildIndex(in inspector, filter string) *Index {
	index := &Index{Filter: filter}
	wanted := strings.Fields(strings.ToLower(filter))
	kinds := slices.Clone(in.Kinds)
	for i, kind := range slices.Backward(kinds) {
		if first, _ := in.kindOf(kind.Resource); first.Version != kind.Version {
			kinds = slices.Delete(kinds, i, i+1)
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(kinds, func(a, b observe.Kind) int {
		return cmp.Or(rank[a.Custom]-rank[b.Custom], cmp.Compare(a.Kind, b.Kind))
	})
	for _, kind := range kinds {
		for _, o := range in.List(kind.Resource, "") {
			names := append([]string{o.Kind, o.Resource.Resource, o.Namespace, o.Name}, kind.ShortNames...)
			text := strings.ToLower(strings.Join(names, " "))
			switch {
			case len(wanted) == 0 && (in.IsDefault(o) || o.Kind == "Event"):
			case slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) }):
			case len(index.Rows) == maxListed:
				index.More++
			default:
				index.Rows = append(index.Rows, Row{o.Kind, o.Namespace, o.Name, ObjectTarget(o.Ref())})
			}
		}
	}
	return index
}
