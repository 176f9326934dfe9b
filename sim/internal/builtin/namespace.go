package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/pki"
)

// namespaceGrace is how long upstream waits before it empties a namespace, so that every API server has seen that the
// namespace is being deleted.
const namespaceGrace = 5 * time.Second

var namespaces = corev1.Resource("namespaces")

func namespaceController() *loop.Controller {
	return &loop.Controller{
		Name: "namespace", Reconcile: emptyNamespace, For: namespaces,
		Watches: []loop.Watch{{Keys: func(cluster object.Reader, changed *object.Object) []loop.Key {
			if namespace := cluster.Get(namespaces, "", changed.Namespace); namespace != nil && namespace.Deleting {
				return []loop.Key{loop.KeyOf(namespace)}
			}
			return nil
		}}},
	}
}

// emptyNamespace deletes every object in a namespace that is being deleted, and then removes the namespace's finalizer.
func emptyNamespace(c *loop.Context, key loop.Key) (loop.Result, error) {
	namespace := object.Get[corev1.Namespace](c, "", key.Name)
	if namespace == nil || namespace.DeletionTimestamp == nil ||
		!slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) {
		return done, nil
	}
	if wait := namespace.DeletionTimestamp.Add(namespaceGrace).Sub(c.Now()); wait > 0 {
		return loop.Result{RequeueAfter: wait}, nil
	}
	var left []*object.Object
	for _, resource := range apiserver.Resources(c) {
		// Discovery lists a resource once for each version.
		alreadyListed := func(o *object.Object) bool { return o.Resource == resource.GroupResource() }
		if !resource.Namespaced || slices.ContainsFunc(left, alreadyListed) {
			continue
		}
		if _, err := deleteAll(c, resource.GroupResource(), key.Name); err != nil {
			return done, err
		}
		left = append(left, c.List(resource.GroupResource(), key.Name)...)
	}
	if len(left) > 0 {
		// These objects wait for finalizers or grace periods. Their removal triggers another pass.
		return done, c.UpdateStatus(namespace, withLeftovers(namespace, left, c.Timestamp()))
	}
	next := namespace.DeepCopy()
	next.Spec.Finalizers = without(next.Spec.Finalizers, corev1.FinalizerKubernetes)
	return done, c.Update(next, "finalize")
}

// withLeftovers returns the namespace with conditions that say which objects keep it from being removed.
func withLeftovers(namespace *corev1.Namespace, left []*object.Object, now metav1.Time) *corev1.Namespace {
	resources, finalizers := map[string]int{}, map[string]int{}
	for _, o := range left {
		resources[o.Resource.Resource+"."+o.Resource.Group+" has"]++
		for _, finalizer := range o.Finalizers {
			finalizers[finalizer+" in"]++
		}
	}
	next := namespace.DeepCopy()
	next.Status.Conditions = nil
	set := func(kind corev1.NamespaceConditionType, holds bool, reason, message string) {
		condition := corev1.NamespaceCondition{
			Type:               kind,
			Status:             conditionStatus(holds),
			Reason:             reason,
			Message:            message,
			LastTransitionTime: now,
		}
		for _, was := range namespace.Status.Conditions {
			if was.Type == kind && was.Status == condition.Status {
				condition.LastTransitionTime = was.LastTransitionTime
			}
		}
		next.Status.Conditions = append(next.Status.Conditions, condition)
	}
	tally := func(counts map[string]int) string {
		var entries []string
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			entries = append(entries, fmt.Sprintf("%s %d resource instances", name, counts[name]))
		}
		return strings.Join(entries, ", ")
	}
	set(corev1.NamespaceDeletionDiscoveryFailure, false, "ResourcesDiscovered",
		"All resources successfully discovered")
	set(corev1.NamespaceDeletionGVParsingFailure, false, "ParsedGroupVersions",
		"All legacy kube types successfully parsed")
	set(corev1.NamespaceDeletionContentFailure, false, "ContentDeleted",
		"All content successfully deleted, may be waiting on finalization")
	set(corev1.NamespaceContentRemaining, true, "SomeResourcesRemain",
		"Some resources are remaining: "+tally(resources))
	if len(finalizers) > 0 {
		set(corev1.NamespaceFinalizersRemaining, true, "SomeFinalizersRemain",
			"Some content in the namespace has finalizers remaining: "+tally(finalizers))
	} else {
		set(corev1.NamespaceFinalizersRemaining, false, "ContentHasNoFinalizers",
			"All content-preserving finalizers finished")
	}
	return next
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

func serviceAccountController() *loop.Controller {
	return inEveryNamespace[corev1.ServiceAccount]("default", func(meta metav1.ObjectMeta) (metav1.Object, error) {
		return &corev1.ServiceAccount{ObjectMeta: meta}, nil
	})
}

func rootCertificatePublisher() *loop.Controller {
	return inEveryNamespace[corev1.ConfigMap]("kube-root-ca.crt", func(meta metav1.ObjectMeta) (metav1.Object, error) {
		authority, err := rootAuthority()
		data := map[string]string{"ca.crt": string(authority.Certificate)}
		return &corev1.ConfigMap{ObjectMeta: meta, Data: data}, err
	})
}

// rootAuthority is the same for every cluster. It signs nothing, because requests stay in memory.
var rootAuthority = sync.OnceValues(func() (pki.Pair, error) {
	const century = 100 * 365 * 24 * time.Hour
	request := pki.Request{Name: "kubernetes", NotBefore: time.Unix(0, 0), Lifetime: century}
	return pki.Issue(new(chance.New(0)), request)
})

// inEveryNamespace returns a controller that creates an object with a fixed name in each namespace.
func inEveryNamespace[T any](name string, build func(metav1.ObjectMeta) (metav1.Object, error)) *loop.Controller {
	return &loop.Controller{
		Name: "namespace-" + name, For: namespaces,
		Watches: []loop.Watch{loop.Watching[T](func(_ object.Reader, changed *object.Object) []loop.Key {
			return []loop.Key{{Name: changed.Namespace}}
		})},
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			namespace := c.Get(namespaces, "", key.Name)
			if namespace == nil || namespace.Deleting || object.Get[T](c, key.Name, name) != nil {
				return done, nil
			}
			obj, err := build(metav1.ObjectMeta{Namespace: key.Name, Name: name})
			if err != nil {
				return done, err
			}
			return done, c.Create(obj)
		},
	}
}
