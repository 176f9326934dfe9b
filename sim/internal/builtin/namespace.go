package builtin

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/chance"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/pki"
)

var namespaces = corev1.Resource("namespaces")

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

// rootAuthority is the same for every cluster. It signs the approved CertificateSigningRequests.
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
