package board

import (
	"slices"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
)

// maxPileNames is how many objects of one kind are named in a pile. The rest are counted.
const maxPileNames = 3

// Pile is the objects of one built-in kind that no lane shows, such as ConfigMaps.
type Pile struct {
	Kind  string
	Names []string
	More  int
	// NotSimulated has a sentence for each part of the named objects that the lab does not act on.
	NotSimulated []string
}

// hiddenKinds are the kinds that the cluster writes for itself, or that the board draws in another way.
var hiddenKinds = []string{"APIService", "CustomResourceDefinition", "Endpoints", "Event", "Lease", "Node"}

// findLoose returns the objects that did not come with the cluster, have no controller, and get no lane.
func findLoose(view *observe.View) (piles []Pile) {
	for _, kind := range view.Kinds {
		if kind.Custom || slices.Contains(workloads, kind.Kind) || slices.Contains(hiddenKinds, kind.Kind) ||
			slices.ContainsFunc(piles, func(p Pile) bool { return p.Kind == kind.Kind }) {
			continue
		}
		pile := Pile{Kind: kind.Kind}
		for _, o := range view.List(kind.Resource, "") {
			switch {
			case view.IsDefault(o) || o.Controller() != nil || comesWithANamespace(o):
			case len(pile.Names) < maxPileNames:
				pile.Names = append(pile.Names, o.Name)
				pile.NotSimulated = append(pile.NotSimulated, view.NotSimulated(o)...)
			default:
				pile.More++
			}
		}
		if len(pile.Names) > 0 {
			pile.NotSimulated = slices.Compact(pile.NotSimulated)
			piles = append(piles, pile)
		}
	}
	return piles
}

func comesWithANamespace(o *object.Object) bool {
	return o.Kind == "ServiceAccount" && o.Name == "default" || o.Kind == "ConfigMap" && o.Name == "kube-root-ca.crt"
}
