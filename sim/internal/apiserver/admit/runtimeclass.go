package admit

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"oplab/internal/cluster/object"
)

// maxMergedTolerations bounds the search for redundant tolerations, which takes quadratic time.
const maxMergedTolerations = 200

var errOtherOverhead = errors.New("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")

// runtimeClassOf returns a copy of a pod's RuntimeClass. The result is empty if the pod names none.
func runtimeClassOf(cluster object.Reader, spec *corev1.PodSpec) (*nodev1.RuntimeClass, error) {
	if spec.RuntimeClassName == nil {
		return &nodev1.RuntimeClass{}, nil
	}
	class := object.Get[nodev1.RuntimeClass](cluster, "", *spec.RuntimeClassName)
	if class == nil {
		return nil, fmt.Errorf("pod rejected: RuntimeClass %q not found", *spec.RuntimeClassName)
	}
	return class.DeepCopy(), nil
}

// applyRuntimeClass follows the mutating half of the RuntimeClass plugin.
// It gives a new pod the overhead, the node selector and the tolerations of its class.
func applyRuntimeClass(cluster object.Reader, spec *corev1.PodSpec) error {
	class, err := runtimeClassOf(cluster, spec)
	if err != nil {
		return err
	}
	if class.Overhead != nil {
		if len(spec.Overhead) > 0 && !equality.Semantic.DeepEqual(spec.Overhead, class.Overhead.PodFixed) {
			return errOtherOverhead
		}
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling == nil {
		return nil
	}
	if selector := class.Scheduling.NodeSelector; len(selector) > 0 {
		for _, key := range slices.Sorted(maps.Keys(selector)) {
			if own, set := spec.NodeSelector[key]; set && own != selector[key] {
				return fmt.Errorf("conflict: runtimeClass.scheduling.nodeSelector[%s] = %s; "+
					"pod.spec.nodeSelector[%s] = %s", key, selector[key], key, own)
			}
		}
		maps.Copy(selector, spec.NodeSelector)
		spec.NodeSelector = selector
	}
	spec.Tolerations = withoutRedundant(slices.Concat(spec.Tolerations, class.Scheduling.Tolerations))
	return nil
}

// checkOverhead follows the validating half of the RuntimeClass plugin. Only a class may give a pod its overhead.
func checkOverhead(cluster object.Reader, spec *corev1.PodSpec) error {
	class, err := runtimeClassOf(cluster, spec)
	switch {
	case err != nil:
		return err
	case class.Overhead == nil && spec.Overhead != nil:
		return errors.New("pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead")
	case class.Overhead != nil && !equality.Semantic.DeepEqual(spec.Overhead, class.Overhead.PodFixed):
		return errOtherOverhead
	}
	return nil
}

// withoutRedundant drops each toleration that another one covers. It follows MergeTolerations.
func withoutRedundant(all []corev1.Toleration) (kept []corev1.Toleration) {
	if len(all) > maxMergedTolerations {
		return all
	}
	for i, t := range all {
		same := func(other corev1.Toleration) bool { return equality.Semantic.DeepEqual(other, t) }
		wider := func(other corev1.Toleration) bool { return covers(other, t) && !same(other) }
		redundant := slices.ContainsFunc(kept, same) || slices.ContainsFunc(kept, wider) ||
			slices.ContainsFunc(all[i+1:], wider)
		if !redundant {
			kept = append(kept, t)
		}
	}
	return kept
}

// covers reports whether wide tolerates every taint that narrow does, and for at least as long.
func covers(wide, narrow corev1.Toleration) bool {
	anyValue := wide.Operator == corev1.TolerationOpExists
	compares := wide.Operator == "" || wide.Operator == corev1.TolerationOpEqual
	key := wide.Key == narrow.Key || wide.Key == "" && anyValue
	value := anyValue || compares && narrow.Operator == corev1.TolerationOpEqual && narrow.Value == wide.Value
	effect := wide.Effect == "" || wide.Effect == narrow.Effect
	duration := wide.Effect != corev1.TaintEffectNoExecute || wide.TolerationSeconds == nil ||
		narrow.TolerationSeconds != nil && *narrow.TolerationSeconds <= *wide.TolerationSeconds
	return key && value && effect && duration
}
