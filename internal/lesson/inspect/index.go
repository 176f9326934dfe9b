package inspect

import (
	"cmp"
	"slices"
	"strings"

	"oplab/internal/cluster/observe"
)

// maxListed is how many objects the index shows at once.
const maxListed = 150

// Index lists a cluster's objects: everything that the board folds away too.
type Index struct {
	Filter string
	Rows   []Row
	// More counts those that match and are not shown.
	More int
}

// Row is one object of the index.
type Row struct{ Kind, Namespace, Name, Target string }

// index puts learned kinds first. With no filter, it leaves out Events, and what a new cluster has as it came.
func (in inspector) index(filter string, stock int64) *Index {
	index, wanted := &Index{Filter: filter}, strings.Fields(strings.ToLower(filter))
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
			text := strings.ToLower(strings.Join(append([]string{o.Kind, o.Resource.Resource, o.Namespace, o.Name}, kind.ShortNames...), " "))
			switch {
			case len(wanted) == 0 && (o.Revision <= stock || o.Kind == "Event"):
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
