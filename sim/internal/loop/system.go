package loop

import (
	"bytes"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
	"oplab/internal/cluster/observe"
	"oplab/sim/internal/fidelity"
)

// System is the code that all clusters share: the built-in controllers, and the programs that images run.
type System struct {
	Controllers []*Controller
	Programs    []*Program
	// Upgrade adds the default objects of this release to a cluster that an earlier release saved.
	Upgrade func(*Loop) error
	// Simulated lists what the controllers and the programs act on.
	Simulated func() *fidelity.List
	// Catalog becomes [observe.View.Catalog] in each view.
	Catalog func() (*observe.Catalog, error)
}

// findProgram returns the first program that matches, configured with a container's arguments. It may return nil.
func (s *System) findProgram(args []string, matches func(*Program) bool) *Program {
	i := slices.IndexFunc(s.Programs, matches)
	if i < 0 {
		return nil
	}
	base := s.Programs[i]
	if base.Configure == nil {
		return base
	}
	configured := base.Configure(args)
	configured.base = base.Name
	return configured
}

// programIn returns the program that a container runs or last ran, or nil.
func (s *System) programIn(container Container) *Program {
	return s.findProgram(container.Args, func(p *Program) bool { return p.Name == container.Program })
}

// liveProgram returns the program that is running in a container now, or nil.
func (s *System) liveProgram(container Container, now time.Time) *Program {
	ended := !container.Until.IsZero() && !container.Until.After(now)
	if container.Phase != Running || container.Current.Failure != "" || ended {
		return nil
	}
	return s.programIn(container)
}

// allPrograms returns the programs that a cluster's workloads configure, and then the programs of the catalog.
func (s *System) allPrograms(cluster object.Reader) []*Program {
	return append(s.configuredPrograms(cluster), s.Programs...)
}

// configuredPrograms returns a program for each set of arguments that a workload gives to a configurable image.
// Old ReplicaSets count too, so the result includes programs that no longer run.
func (s *System) configuredPrograms(cluster object.Reader) []*Program {
	var found []*Program
	for _, base := range s.Programs {
		if base.Configure == nil {
			continue
		}
		for _, spec := range podSpecsContaining(cluster, base.Image.Repository) {
			for _, container := range spec.Containers {
				if !base.Image.RunsIn(container) {
					continue
				}
				program := base.Configure(container.Args)
				if len(program.Controllers) > 0 && !hasProgram(found, program.Name) {
					found = append(found, program)
				}
			}
		}
	}
	return found
}

func hasProgram(programs []*Program, name string) bool {
	return slices.ContainsFunc(programs, func(p *Program) bool { return p.Name == name })
}

// podSpecsContaining returns the pod specs of the pods and workloads whose JSON contains text. It decodes no others.
func podSpecsContaining(cluster object.Reader, text string) []corev1.PodSpec {
	containsText := func(o *object.Object) bool { return bytes.Contains(o.JSON, []byte(text)) }
	var specs []corev1.PodSpec
	for _, pod := range object.Where[corev1.Pod](cluster, "", containsText) {
		specs = append(specs, pod.Spec)
	}
	for _, deployment := range object.Where[appsv1.Deployment](cluster, "", containsText) {
		specs = append(specs, deployment.Spec.Template.Spec)
	}
	for _, set := range object.Where[appsv1.ReplicaSet](cluster, "", containsText) {
		specs = append(specs, set.Spec.Template.Spec)
	}
	return specs
}
