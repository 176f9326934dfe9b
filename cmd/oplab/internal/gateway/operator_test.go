package gateway

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"
)

const (
	signFinalizer = "example.com/take-down"
	signCRD       = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: signs.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Sign, plural: signs}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {text: {type: string}}}
            status: {type: object, properties: {observedGeneration: {type: integer}}}
`
)

func newSign() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Sign"}}
}

// signPainter keeps each Sign's text in a ConfigMap of the same name.
type signPainter struct {
	client.Client
	events events.EventRecorder
}

func (p signPainter) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var done reconcile.Result
	sign := newSign()
	if err := p.Get(ctx, request.NamespacedName, sign); err != nil {
		return done, client.IgnoreNotFound(err)
	}
	if sign.GetDeletionTimestamp() != nil {
		p.events.Eventf(sign, nil, corev1.EventTypeNormal, "TakenDown", "Finalize", "The sign was taken down")
		controllerutil.RemoveFinalizer(sign, signFinalizer)
		return done, p.Update(ctx, sign)
	}
	if controllerutil.AddFinalizer(sign, signFinalizer) {
		return done, p.Update(ctx, sign)
	}
	child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}}
	if _, err := controllerutil.CreateOrUpdate(ctx, p.Client, child, func() error {
		child.Data, _, _ = unstructured.NestedStringMap(sign.Object, "spec")
		return controllerutil.SetControllerReference(sign, child, p.Scheme())
	}); err != nil {
		return done, err
	}
	sign.Object["status"] = map[string]any{"observedGeneration": sign.GetGeneration()}
	return done, p.Status().Update(ctx, sign)
}

func TestAControllerRuntimeOperatorHealsADeletedChild(t *testing.T) {
	log.SetLogger(logr.Discard())
	cluster := serve(t, filepath.Join(t.TempDir(), "config"))
	ctx := t.Context()
	cluster.QPS = -1
	user, err := client.New(cluster, client.Options{})
	must(t, err)
	var crd unstructured.Unstructured
	must(t, yaml.Unmarshal([]byte(signCRD), &crd))
	must(t, user.Create(ctx, &crd))

	operator, err := manager.New(cluster, manager.Options{
		LeaderElection: true, LeaderElectionNamespace: "default", LeaderElectionID: "sign-painter",
		Metrics: metrics.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
		Client: client.Options{Cache: &client.CacheOptions{Unstructured: true}},
	})
	must(t, err)
	painter := signPainter{operator.GetClient(), operator.GetEventRecorder("sign-painter")}
	must(t, builder.ControllerManagedBy(operator).For(newSign()).Owns(&corev1.ConfigMap{}).Complete(painter))
	stopped := make(chan error, 1)
	go func() { stopped <- operator.Start(ctx) }()
	t.Cleanup(func() { must(t, <-stopped) })

	eventually := func(what string, holds func() bool) {
		t.Helper()
		condition := func(context.Context) (bool, error) { return holds(), nil }
		if err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 2*time.Minute, true, condition); err != nil {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
	key := client.ObjectKey{Namespace: "default", Name: "door"}
	sign := newSign()
	sign.SetNamespace(key.Namespace)
	sign.SetName(key.Name)
	sign.Object["spec"] = map[string]any{"text": "open"}
	must(t, user.Create(ctx, sign))
	eventually("the status caught up", func() bool {
		must(t, user.Get(ctx, key, sign))
		observed, _, _ := unstructured.NestedInt64(sign.Object, "status", "observedGeneration")
		return observed == 1 && controllerutil.ContainsFinalizer(sign, signFinalizer)
	})
	var lease coordinationv1.Lease
	must(t, user.Get(ctx, client.ObjectKey{Namespace: "default", Name: "sign-painter"}, &lease))
	if lease.Spec.HolderIdentity == nil {
		t.Error("nobody holds the lease")
	}

	var lost, healed corev1.ConfigMap
	must(t, user.Get(ctx, key, &lost))
	must(t, user.Delete(ctx, &lost))
	eventually("the child came back", func() bool { return user.Get(ctx, key, &healed) == nil })
	if healed.UID == lost.UID || healed.Data["text"] != "open" {
		t.Errorf("the child came back as %v", healed)
	}

	must(t, user.Delete(ctx, sign))
	eventually("the sign and its child went, and the finalizer left its Event", func() bool {
		var left corev1.EventList
		must(t, user.List(ctx, &left, client.MatchingFields{"reason": "TakenDown", "involvedObject.name": key.Name}))
		return len(left.Items) > 0 && apierrors.IsNotFound(user.Get(ctx, key, sign)) &&
			apierrors.IsNotFound(user.Get(ctx, key, &healed))
	})
}
