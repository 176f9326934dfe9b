package admit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	resourcehelper "k8s.io/component-helpers/resource"

	"oplab/internal/cluster/object"
)

// maxViolations limits the messages in one refusal. A pod can break each bound with each of its containers.
const maxViolations = 200

// defaultResources follows the mutating half of the LimitRanger plugin. It gives each container the requests and
// limits that it lacks, and lists them in an annotation.
func defaultResources(cluster object.Reader, pod *corev1.Pod) {
	for _, limitRange := range object.List[corev1.LimitRange](cluster, pod.Namespace) {
		for _, item := range limitRange.Spec.Limits {
			if item.Type != corev1.LimitTypeContainer {
				continue
			}
			added := slices.Concat(
				defaultContainers(pod.Spec.Containers, "container", item),
				defaultContainers(pod.Spec.InitContainers, "init container", item))
			if len(added) > 0 {
				text := "LimitRanger plugin set: " + strings.Join(added, "; ")
				metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "kubernetes.io/limit-ranger", text)
			}
		}
	}
}

func defaultContainers(containers []corev1.Container, noun string, item corev1.LimitRangeItem) (added []string) {
	for i := range containers {
		c := &containers[i]
		if names := addMissing(&c.Resources.Requests, item.DefaultRequest); names != "" {
			added = append(added, fmt.Sprintf("%s request for %s %s", names, noun, c.Name))
		}
		if names := addMissing(&c.Resources.Limits, item.Default); names != "" {
			added = append(added, fmt.Sprintf("%s limit for %s %s", names, noun, c.Name))
		}
	}
	return added
}

// addMissing copies the defaults that a list lacks into it, and returns their names with commas between them.
func addMissing(list *corev1.ResourceList, defaults corev1.ResourceList) string {
	var added []string
	for name, amount := range defaults {
		if _, set := (*list)[name]; set {
			continue
		}
		if *list == nil {
			*list = corev1.ResourceList{}
		}
		(*list)[name] = amount.DeepCopy()
		added = append(added, string(name))
	}
	slices.Sort(added)
	return strings.Join(added, ", ")
}

// checkLimitRanges follows the validating half of the LimitRanger plugin, for a pod or a claim.
// It reports the violations of the first LimitRange that has any.
func checkLimitRanges(cluster object.Reader, obj metav1.Object) error {
	if obj.GetDeletionTimestamp() != nil {
		return nil // A new LimitRange must not keep a finalizer from being removed.
	}
	for _, limitRange := range object.List[corev1.LimitRange](cluster, obj.GetNamespace()) {
		var violations []error
		for _, item := range limitRange.Spec.Limits {
			for _, asked := range boundedBy(item.Type, obj) {
				if len(violations) < maxViolations {
					violations = append(violations, demand{item.Type, asked}.violations(item)...)
				}
			}
		}
		if len(violations) > 0 {
			return utilerrors.NewAggregate(violations)
		}
	}
	return nil
}

// boundedBy returns the parts of an object that a type of limit applies to.
func boundedBy(limitType corev1.LimitType, obj metav1.Object) (parts []corev1.ResourceRequirements) {
	pod, isPod := obj.(*corev1.Pod)
	claim, isClaim := obj.(*corev1.PersistentVolumeClaim)
	switch {
	case isPod && limitType == corev1.LimitTypeContainer:
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			parts = append(parts, c.Resources)
		}
	case isPod && limitType == corev1.LimitTypePod:
		options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		parts = append(parts, corev1.ResourceRequirements{
			Requests: resourcehelper.PodRequests(pod, options),
			Limits:   resourcehelper.PodLimits(pod, options),
		})
	case isClaim && limitType == corev1.LimitTypePersistentVolumeClaim:
		parts = append(parts, corev1.ResourceRequirements{Requests: claim.Spec.Resources.Requests})
	}
	return parts
}

// demand is what one container, pod or claim asks for.
type demand struct {
	per corev1.LimitType
	corev1.ResourceRequirements
}

func (d demand) violations(item corev1.LimitRangeItem) (found []error) {
	check := func(bounds corev1.ResourceList, rule func(corev1.ResourceName, resource.Quantity) error) {
		for _, name := range slices.Sorted(maps.Keys(bounds)) {
			if err := rule(name, bounds[name]); err != nil {
				found = append(found, err)
			}
		}
	}
	check(item.Min, d.checkMin)
	check(item.Max, d.checkMax)
	if d.per != corev1.LimitTypePersistentVolumeClaim {
		check(item.MaxLimitRequestRatio, d.checkRatio)
	}
	return found
}

func (d demand) checkMin(name corev1.ResourceName, least resource.Quantity) error {
	rule := fmt.Sprintf("minimum %s usage per %s is %s", name, d.per, &least)
	request, hasRequest := d.Requests[name]
	limit, hasLimit := d.Limits[name]
	switch {
	case !hasRequest:
		return fmt.Errorf("%s.  No request is specified", rule)
	case request.Cmp(least) < 0:
		return fmt.Errorf("%s, but request is %s", rule, &request)
	case hasLimit && limit.Cmp(least) < 0:
		return fmt.Errorf("%s, but limit is %s", rule, &limit)
	}
	return nil
}

// checkMax needs a limit from a container or a pod. A claim has only a request.
func (d demand) checkMax(name corev1.ResourceName, most resource.Quantity) error {
	rule := fmt.Sprintf("maximum %s usage per %s is %s", name, d.per, &most)
	request, hasRequest := d.Requests[name]
	limit, hasLimit := d.Limits[name]
	isClaim := d.per == corev1.LimitTypePersistentVolumeClaim
	switch {
	case isClaim && !hasRequest:
		return fmt.Errorf("%s.  No request is specified", rule)
	case !isClaim && !hasLimit:
		return fmt.Errorf("%s.  No limit is specified", rule)
	case hasLimit && limit.Cmp(most) > 0:
		return fmt.Errorf("%s, but limit is %s", rule, &limit)
	case hasRequest && request.Cmp(most) > 0:
		return fmt.Errorf("%s, but request is %s", rule, &request)
	}
	return nil
}

func (d demand) checkRatio(name corev1.ResourceName, most resource.Quantity) error {
	rule := fmt.Sprintf("%s max limit to request ratio per %s is %s", name, d.per, &most)
	request, limit := d.Requests[name], d.Limits[name]
	if request.IsZero() {
		return fmt.Errorf("%s, but no request is specified or request is 0", rule)
	}
	if limit.IsZero() {
		return fmt.Errorf("%s, but no limit is specified or limit is 0", rule)
	}
	// Thousandths are whole numbers, so a ratio that is exactly at the bound is not pushed over it by rounding.
	ratio := float64(limit.MilliValue()) / float64(request.MilliValue())
	if ratio*1000 > float64(most.MilliValue()) {
		return fmt.Errorf("%s, but provided ratio is %f", rule, ratio)
	}
	return nil
}
