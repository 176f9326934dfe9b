package kit

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
)

// cacheSyncTimeout is how long controller-runtime waits for its first lists.
const cacheSyncTimeout = 2 * time.Minute

// Managed starts a program as controller-runtime's manager would. If a Lease is named, the program first waits to be
// elected. Then it lists each kind that it watches. If it cannot list them for two minutes, it exits.
func Managed(lease string, program *loop.Program) *loop.Program {
	if lease != "" {
		program.Election = func(*loop.Context) *loop.Election { return &loop.Election{Lease: loop.Key{Name: lease}} }
	}
	return manage(program, func(error) bool { return false })
}

// Patient is [Managed] for a program that takes no Lease, and that waits for its permissions however long that takes.
func Patient(program *loop.Program) *loop.Program { return manage(program, apierrors.IsForbidden) }

// manage makes a program list its kinds before its controllers start. No timeout applies to an error that it waitsFor.
func manage(program *loop.Program, waitsFor func(error) bool) *loop.Program {
	program.Cached = true
	if program.Start == nil {
		program.Start = func(c *loop.Context) error {
			c.Log("info", "starting manager", "version", c.Version())
			return nil
		}
	}
	program.Prepare = func(c *loop.Context) (time.Duration, error) {
		if unlisted := ListErrors(c, program.Controllers); len(unlisted) > 0 {
			for _, err := range unlisted {
				c.Log("error", "Failed to watch", "error", err.Error())
			}
			if c.TimeInCharge() < cacheSyncTimeout || slices.ContainsFunc(unlisted, waitsFor) {
				return min(10*time.Second, StartRetryDelay(c)), nil
			}
			c.Log("error", "problem running manager", "error", "timed out waiting for cache to be synced")
			return 0, fmt.Errorf("it could not watch its kinds: %w", unlisted[0])
		}
		for _, controller := range program.Controllers {
			c.Log("info", "Starting Controller", "controller", controller.For.Resource)
		}
		return 0, nil
	}
	return program
}

// Always is a value for [loop.Program.Local]. The program works only in its own namespace, whatever its arguments are.
func Always(corev1.Container) bool { return true }

// StartRetryDelay returns how long to wait before trying to start again. It grows as client-go's back-off does.
func StartRetryDelay(c *loop.Context) time.Duration {
	return min(max(c.Uptime(), time.Second), 30*time.Second)
}

// ListErrors returns an error for each kind that the controllers watch and cannot list.
// The controllers cannot start until there are no such errors.
func ListErrors(c *loop.Context, controllers []*loop.Controller) (problems []error) {
	var watched []schema.GroupResource
	for _, controller := range controllers {
		watched = append(watched, controller.For)
		watched = append(watched, controller.Owns...)
		for _, watch := range controller.Watches {
			watched = append(watched, watch.Resource)
		}
	}
	for i, resource := range watched {
		if resource.Empty() || slices.Index(watched, resource) < i {
			continue
		}
		if err := c.Can("list", resource, c.Scope(), ""); err != nil {
			problems = append(problems, fmt.Errorf("failed to list %s: %w", c.TypeName(resource), err))
		} else if !c.Serves(resource) {
			const format = "failed to list %s: the server could not find the requested resource (get %s)"
			problems = append(problems, fmt.Errorf(format, c.TypeName(resource), resource))
		}
	}
	return problems
}

// NewController returns a controller, with a dial on the board, for the objects of type T. It calls reconcile when one
// of them changes, and when an object changes that one of them owns. Owns has an empty object of each owned kind.
func NewController[T any](name string, reconcile loop.Reconciler, owns ...metav1.Object) *loop.Controller {
	controller := &loop.Controller{
		Name:      name,
		Component: name,
		For:       object.ResourceOf[T](),
		Operates:  object.TypeOf(new(T)).Kind,
		Reconcile: reconcile,
	}
	for _, child := range owns {
		controller.Owns = append(controller.Owns, object.TypeOf(child).Resource.GroupResource())
	}
	return controller
}

// ObjectReconciler is a reconciler that is given the object instead of its key. The object is shared with the cache.
type ObjectReconciler[T any] func(*loop.Context, *T) (loop.Result, error)

// Operating is [NewController] for an [ObjectReconciler].
// It does not call reconcile for an object that is gone, because the garbage collector removes what that object owned.
func Operating[T any](name string, reconcile ObjectReconciler[T], owns ...metav1.Object) *loop.Controller {
	return NewController[T](name, func(c *loop.Context, key loop.Key) (loop.Result, error) {
		if obj := object.Get[T](c, key.Namespace, key.Name); obj != nil {
			return reconcile(c, obj)
		}
		return loop.Result{}, nil
	}, owns...)
}

// Background is [Operating] for a controller with no dial.
func Background[T any](name string, reconcile ObjectReconciler[T], owns ...metav1.Object) *loop.Controller {
	controller := Operating(name, reconcile, owns...)
	controller.Operates = schema.GroupVersionKind{}
	return controller
}

// EnqueueAll returns a watch that queues every T in the cluster when any W changes.
func EnqueueAll[W, T any]() loop.Watch {
	return loop.Watching[W](func(cluster object.Reader, _ *object.Object) []loop.Key {
		return loop.KeysOf[T](cluster, "", nil)
	})
}

// EnqueueInNamespace returns a watch that queues every T in a namespace when a W in that namespace changes.
func EnqueueInNamespace[W, T any]() loop.Watch {
	return loop.Watching[W](func(cluster object.Reader, changed *object.Object) []loop.Key {
		return loop.KeysOf[T](cluster, changed.Namespace, nil)
	})
}
