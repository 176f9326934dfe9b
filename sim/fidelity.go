package sim

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/fidelity"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators"
	"oplab/sim/internal/sandbox"
)

// listSimulated returns what the lab acts on, in the built-in kinds and in the kinds of the operators.
// It panics if a list is invalid, because the lists are part of the program.
func listSimulated(programs []*loop.Program) *fidelity.List {
	kinds, err := fidelity.Builtin(apiserver.BuiltinTypes())
	if err != nil {
		panic(fmt.Sprintf("sim: the list of simulated fields is invalid: %v", err))
	}
	crds, err := operators.RealCRDs()
	if err != nil {
		panic(fmt.Sprintf("sim: an operator's outline is invalid: %v", err))
	}
	list := &fidelity.List{Kinds: kinds, Cannot: func(container *corev1.Container) string {
		if slices.ContainsFunc(programs, func(p *loop.Program) bool { return p.Image.RunsIn(*container) }) {
			return ""
		}
		if container.Image == "" {
			return sandbox.UnsupportedCommand(container.Command)
		}
		return sandbox.Unsupported(container)
	}}
	for _, crd := range crds {
		list.Kinds[crd.Kind] = crd.Simulated
		if !slices.Contains(list.OperatorGroups, crd.Kind.Group) {
			list.OperatorGroups = append(list.OperatorGroups, crd.Kind.Group)
		}
	}
	return list
}
