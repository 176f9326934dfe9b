package builtin

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
)

// namespaceGrace is how long upstream waits before it empties a namespace, so that every API server has seen that the
// namespace is being deleted.
const namespaceGrace = 5 * time.Second

func namespaceController() *loop.Controller {
	return &loop.Controller{
		Name:      "namespace",
		Reconcile: emptyNamespace,
		For:       namespaces,
		Watches:   []loop.Watch{{Keys: waitingNamespaces}},
		Retry:     loop.Retry{Last: time.Minute},
	}
}

// waitingNamespaces returns the keys of the namespaces whose deletion may have been waiting for a change.
func waitingNamespaces(cluster object.Reader, changed *object.Object) (keys []loop.Key) {
	candidates := []*object.Object{cluster.Get(namespaces, "", changed.Namespace)}
	if changed.Resource == apiServices {
		candidates = cluster.List(namespaces, "")
	}
	for _, namespace := range candidates {
		if namespace != nil && namespace.Deleting {
			keys = append(keys, loop.KeyOf(namespace))
		}
	}
	return keys
}

// emptyNamespace deletes every object in a namespace that is being deleted, and then removes the namespace's finalizer.
// It follows namespacedResourcesDeleter.Delete.
func emptyNamespace(c *loop.Context, key loop.Key) (loop.Result, error) {
	namespace := object.Get[corev1.Namespace](c, "", key.Name)
	if namespace == nil || namespace.DeletionTimestamp == nil ||
		!slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) {
		return done, nil
	}
	if wait := namespace.DeletionTimestamp.Add(namespaceGrace).Sub(c.Now()); wait > 0 {
		return loop.Result{RequeueAfter: wait}, nil
	}
	outcome := deleteContent(c, key.Name)
	next := namespace.DeepCopy()
	next.Status.Conditions = outcome.conditions(namespace.Status.Conditions, c.Timestamp())
	if err := errors.Join(append(outcome.failures, c.UpdateStatus(namespace, next))...); err != nil {
		return done, err
	}
	if outcome.podsRemain || len(outcome.left) > 0 || len(outcome.unavailable) > 0 {
		return done, nil // The removal of an object, or a change to an APIService, triggers another pass.
	}
	next.Spec.Finalizers = without(next.Spec.Finalizers, corev1.FinalizerKubernetes)
	return done, c.Update(next, "finalize")
}

// contentDeletion is the outcome of one attempt to empty a namespace.
type contentDeletion struct {
	// unavailable lists the APIs that cannot be asked whether they have objects in the namespace.
	unavailable []apiserver.Unavailable
	// failures has one error for each resource whose objects could not be deleted.
	failures []error
	// podsRemain means that nothing but pods has been deleted yet.
	podsRemain bool
	// left lists the objects that wait for their finalizers.
	left []*object.Object
}

// deleteContent follows deleteAllContent. The pods go first, so that none outlives the policies that restrict it.
func deleteContent(c *loop.Context, namespace string) contentDeletion {
	outcome := contentDeletion{unavailable: apiserver.UnavailableAPIs(c.Cluster().Backend)}
	pods := object.ResourceOf[corev1.Pod]()
	if gone, err := deleteAll(c, pods, namespace); err != nil {
		outcome.failures = append(outcome.failures, err)
	} else if !gone {
		outcome.podsRemain = true
		return outcome
	}
	tried := map[schema.GroupResource]bool{pods: true}
	for _, served := range apiserver.Resources(c) {
		resource := served.GroupResource()
		if !served.Namespaced || tried[resource] {
			continue
		}
		tried[resource] = true // Discovery lists a resource once for each version.
		err := readPreferred(c, resource, namespace, "")
		if err == nil {
			_, err = deleteAll(c, resource, namespace)
		}
		if err != nil {
			outcome.failures = append(outcome.failures, err)
			continue
		}
		outcome.left = append(outcome.left, c.List(resource, namespace)...)
	}
	return outcome
}

// deleteAll deletes a resource's objects in a namespace, and reports whether all of them are gone now.
func deleteAll(c *loop.Context, resource schema.GroupResource, namespace string) (bool, error) {
	for _, o := range c.List(resource, namespace) {
		if !o.Deleting {
			if err := c.DeleteStored(o, metav1.DeletePropagationBackground); err != nil {
				return false, err
			}
		}
	}
	return len(c.List(resource, namespace)) == 0, nil
}

// conditions returns the conditions that say what keeps the namespace from being removed.
func (d contentDeletion) conditions(before []corev1.NamespaceCondition, now metav1.Time) []corev1.NamespaceCondition {
	var all []corev1.NamespaceCondition
	// add appends a condition that reports no problem, and report changes that condition so that it reports one.
	add := func(kind corev1.NamespaceConditionType, reason, message string) {
		all = append(all, corev1.NamespaceCondition{
			Type:    kind,
			Status:  corev1.ConditionFalse,
			Reason:  reason,
			Message: message,
		})
	}
	report := func(reason, message string) {
		last := &all[len(all)-1]
		last.Status, last.Reason, last.Message = corev1.ConditionTrue, reason, message
	}
	resources, finalizers := map[string]int{}, map[string]int{}
	for _, o := range d.left {
		resources[o.Resource.Resource+"."+o.Resource.Group+" has"]++
		for _, finalizer := range o.Finalizers {
			finalizers[finalizer+" in"]++
		}
	}

	add(corev1.NamespaceDeletionDiscoveryFailure, "ResourcesDiscovered", "All resources successfully discovered")
	if len(d.unavailable) > 0 {
		report("DiscoveryFailed", d.discoveryFailure())
	}
	add(corev1.NamespaceDeletionGVParsingFailure, "ParsedGroupVersions", "All legacy kube types successfully parsed")
	add(corev1.NamespaceDeletionContentFailure, "ContentDeleted",
		"All content successfully deleted, may be waiting on finalization")
	if len(d.failures) > 0 {
		report("ContentDeletionFailed", d.contentFailure())
	}
	add(corev1.NamespaceContentRemaining, "ContentRemoved", "All content successfully removed")
	if len(resources) > 0 {
		report("SomeResourcesRemain", "Some resources are remaining: "+instanceCounts(resources))
	}
	add(corev1.NamespaceFinalizersRemaining, "ContentHasNoFinalizers", "All content-preserving finalizers finished")
	if len(finalizers) > 0 {
		report("SomeFinalizersRemain",
			"Some content in the namespace has finalizers remaining: "+instanceCounts(finalizers))
	}

	for i := range all {
		all[i].LastTransitionTime = now
		for _, was := range before {
			if was.Type == all[i].Type && was.Status == all[i].Status {
				all[i].LastTransitionTime = was.LastTransitionTime
			}
		}
	}
	return all
}

func (d contentDeletion) discoveryFailure() string {
	failed := &discovery.ErrGroupDiscoveryFailed{Groups: map[schema.GroupVersion]error{}}
	var causes []error
	for _, api := range d.unavailable {
		failed.Groups[api.Version] = fmt.Errorf("stale GroupVersion discovery: %v", api.Version)
		causes = append(causes, api.Cause)
	}
	explained := registry.Explain(failed, errors.Join(causes...))
	return fmt.Sprintf("Discovery failed for some groups, %d failing: %v", len(failed.Groups), explained)
}

func (d contentDeletion) contentFailure() string {
	var messages []string
	for _, err := range d.failures {
		messages = append(messages, err.Error())
	}
	slices.Sort(messages)
	return fmt.Sprintf("Failed to delete all resource types, %d remaining: %s",
		len(messages), strings.Join(messages, ", "))
}

func instanceCounts(counts map[string]int) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		entries = append(entries, fmt.Sprintf("%s %d resource instances", name, counts[name]))
	}
	return strings.Join(entries, ", ")
}
