package builtin

import (
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/pki"
)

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

// emptyNamespace deletes everything in a deleted namespace, and then lets it go.
func emptyNamespace(c *loop.Context, key loop.Key) (loop.Result, error) {
	namespace := object.Get[corev1.Namespace](c, "", key.Name)
	if namespace == nil || namespace.DeletionTimestamp == nil || !slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) {
		return done, nil
	}
	empty := true
	for _, resource := range apiserver.Resources(c) {
		if !resource.Namespaced {
			continue
		}
		gone, err := deleteAll(c, resource.GroupResource(), key.Name)
		if err != nil {
			return done, err
		}
		empty = empty && gone
	}
	if !empty {
		return done, nil // Finalizers or grace periods hold some objects. Their going wakes us.
	}
	next := namespace.DeepCopy()
	next.Spec.Finalizers = without(next.Spec.Finalizers, corev1.FinalizerKubernetes)
	return done, c.Update(next, "finalize")
}

// deleteAll reports whether all of a resource's objects in a namespace are gone now.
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
		return &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"ca.crt": string(authority.Certificate)}}, err
	})
}

// rootAuthority is the same for every cluster. It signs nothing, since requests stay in memory.
var rootAuthority = sync.OnceValues(func() (pki.Pair, error) {
	const century = 100 * 365 * 24 * time.Hour
	return pki.Issue(new(chance.New(0)), pki.Request{Name: "kubernetes", NotBefore: time.Unix(0, 0), Lifetime: century})
})

// inEveryNamespace keeps an object of a fixed name in each namespace.
func inEveryNamespace[T any](name string, build func(metav1.ObjectMeta) (metav1.Object, error)) *loop.Controller {
	return &loop.Controller{
		Name: "namespace-" + name, For: namespaces,
		Watches: []loop.Watch{loop.Watching[T](func(_ object.Reader, changed *object.Object) []loop.Key {
			return []loop.Key{{Name: changed.Namespace}}
		})},
		Reconcile: func(c *loop.Context, key loop.Key) (loop.Result, error) {
			if namespace := c.Get(namespaces, "", key.Name); namespace == nil || namespace.Deleting || object.Get[T](c, key.Name, name) != nil {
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
