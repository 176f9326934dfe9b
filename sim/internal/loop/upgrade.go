package loop

import (
	"slices"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/store"
)

// upgradedKinds are the kinds that [System.Upgrade] reads and writes.
var upgradedKinds = []string{
	"APIService", "ClusterRole", "ClusterRoleBinding", "Namespace", "Node", "PriorityClass", "Role", "ServiceAccount",
}

// upgrade adds this release's default objects to a cluster that an earlier release saved. The writes go to a cluster
// that holds only the [upgradedKinds], so that none of the user's webhooks, policies or quotas can refuse them.
func (s *saved) upgrade(system *System) error {
	var upgraded, others []*object.Object
	for _, o := range s.Objects {
		if slices.Contains(upgradedKinds, o.Kind) {
			upgraded = append(upgraded, o)
		} else {
			others = append(others, o)
		}
	}
	backend := &registry.Backend{Store: store.FromObjects(upgraded, s.Revision), Chance: *s.Chance}
	backend.SetNow(s.Now)
	if err := system.Upgrade(New(&System{Simulated: system.Simulated}, backend)); err != nil {
		return err
	}
	s.Objects = append(others, backend.Under("")...)
	s.Revision = backend.Revision
	s.Chance = &backend.Chance
	return nil
}
