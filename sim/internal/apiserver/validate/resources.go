package validate

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

var containerResources = []corev1.ResourceName{
	corev1.ResourceCPU,
	corev1.ResourceMemory,
	corev1.ResourceEphemeralStorage,
}

// resources follows validateResourceRequirements.
func resources(f Field, asked corev1.ResourceRequirements) {
	for _, name := range sortedKeys(asked.Limits) {
		quantity(f.child("limits").key(string(name)), name, asked.Limits[name])
	}
	for _, name := range sortedKeys(asked.Requests) {
		request := asked.Requests[name]
		quantity(f.child("requests").key(string(name)), name, request)
		exact := isExtended(name) || isHugePages(name) // These resources cannot be overcommitted.
		switch limit, limited := asked.Limits[name]; {
		case !limited:
			f.child("limits").need(!exact, "Limit must be set for non overcommitable resources")
		case exact && request.Cmp(limit) != 0:
			f.child("requests").invalid(request.String(), fmt.Sprintf("must be equal to %s limit of %s", name, &limit))
		case request.Cmp(limit) > 0:
			f.child("requests").invalid(request.String(),
				fmt.Sprintf("must be less than or equal to %s limit of %s", name, &limit))
		}
	}
	names := slices.Concat(sortedKeys(asked.Limits), sortedKeys(asked.Requests))
	ordinary := slices.Contains(names, corev1.ResourceCPU) || slices.Contains(names, corev1.ResourceMemory)
	f.forbiddenIf(slices.ContainsFunc(names, isHugePages) && !ordinary, "HugePages require cpu or memory")
}

// podResources checks the resources that a pod sets for all its containers. It follows validatePodResourceConsistency.
func podResources(f Field, spec *corev1.PodSpec) {
	if spec.Resources == nil {
		return
	}
	resources(f, *spec.Resources)
	total := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	for _, name := range sortedKeys(total) {
		sum := total[name]
		if request, found := spec.Resources.Requests[name]; found && sum.Cmp(request) > 0 {
			f.child("requests").key(string(name)).invalid(request.String(),
				"must be greater than or equal to aggregate container requests of "+sum.String())
		}
	}
	for i, c := range spec.Containers {
		for _, name := range sortedKeys(c.Resources.Limits) {
			own := c.Resources.Limits[name]
			if limit, found := spec.Resources.Limits[name]; found && own.Cmp(limit) > 0 {
				f.child("containers").index(i).key(string(name)).child("limits").invalid(own.String(),
					"must be less than or equal to pod limits of "+limit.String())
			}
		}
	}
}

func quantity(f Field, name corev1.ResourceName, value resource.Quantity) {
	wellFormed := f.passes(func() { f.is(qualifiedName, string(name)) })
	if !strings.Contains(string(name), "/") && !slices.Contains(containerResources, name) && !isHugePages(name) {
		f.invalidIf(wellFormed && name != corev1.ResourceStorage && name != corev1.ResourcePods, name,
			"must be a standard resource type or fully qualified")
		f.invalid(name, "must be a standard resource for containers")
	}
	f.invalidIf(value.Sign() < 0, value.String(), notNegative)
	f.invalidIf(isExtended(name) && isFractional(value), value, "must be an integer")
	if name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
		wholeBytes(f, value)
	}
}

// wholeBytes warns about a fraction of a byte, which usually means that someone wrote 100m for 100M.
func wholeBytes(f Field, value resource.Quantity) {
	if isFractional(value) {
		f.warn("fractional byte value %q is invalid, must be an integer", &value)
	}
}

func isFractional(value resource.Quantity) bool { return value.MilliValue()%1000 != 0 }

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}
