package loop

import (
	"bytes"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"oplab/internal/cluster/object"
)

// programs returns the catalog's programs, after those that the cluster's own objects make of a configurable one.
func (l *Loop) programs() []*Program { return append(l.configured(), l.system.Programs...) }

// configured returns a program for each set of arguments that a workload gives a configurable image, or once gave it.
func (l *Loop) configured() (found []*Program) {
	for _, base := range l.system.Programs {
		if base.Configure == nil {
			continue
		}
		for _, spec := range l.specsNaming(base.Image.Repository) {
			for _, container := range spec.Containers {
				if !base.Image.RunsIn(container) {
					continue
				}
				program := base.Configure(container.Args)
				if len(program.Controllers) > 0 && !slices.ContainsFunc(found, func(p *Program) bool { return p.Name == program.Name }) {
					found = append(found, program)
				}
			}
		}
	}
	return found
}

// specsNaming decodes only the pods and workloads whose JSON has some text in it.
func (l *Loop) specsNaming(text string) (specs []corev1.PodSpec) {
	names := func(o *object.Object) bool { return bytes.Contains(o.JSON, []byte(text)) }
	for _, pod := range object.Where[corev1.Pod](l.Tree, "", names) {
		specs = append(specs, pod.Spec)
	}
	for _, deployment := range object.Where[appsv1.Deployment](l.Tree, "", names) {
		specs = append(specs, deployment.Spec.Template.Spec)
	}
	for _, set := range object.Where[appsv1.ReplicaSet](l.Tree, "", names) {
		specs = append(specs, set.Spec.Template.Spec)
	}
	return specs
}
