package loop_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/apiserver"
	"oplab/sim/internal/apiserver/registry"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/store"
)

// newLoop returns a loop with one controller, and one node for that controller to reconcile.
func newLoop(t *testing.T, reconcile loop.Reconciler) *loop.Loop {
	controller := &loop.Controller{
		Name:      "test",
		For:       object.ResourceOf[corev1.Node](),
		User:      apiserver.Admin,
		Agent:     "test",
		Reconcile: reconcile,
	}
	l := loop.New(&loop.System{Controllers: []*loop.Controller{controller}}, &registry.Backend{Store: store.New()})
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
	if err := l.As(apiserver.Admin, "test").Create(node); err != nil {
		t.Fatal(err)
	}
	return l
}

func relabel(c *loop.Context) error {
	node := object.Get[corev1.Node](c, "", "a").DeepCopy()
	node.Labels = map[string]string{"after": node.ResourceVersion}
	return c.Update(node)
}

func drain(l *loop.Loop) (passes int) {
	for l.Step() {
		passes++
	}
	return passes
}

func TestManyChangesMakeOnePass(t *testing.T) {
	l := newLoop(t, func(*loop.Context, loop.Key) (loop.Result, error) { return loop.Result{}, nil })
	for range 3 {
		if err := relabel(l.As(apiserver.Admin, "test")); err != nil {
			t.Fatal(err)
		}
	}
	if passes := drain(l); passes != 1 {
		t.Errorf("got %d passes", passes)
	}
}

func TestFailuresBackOff(t *testing.T) {
	l := newLoop(t, func(*loop.Context, loop.Key) (loop.Result, error) { return loop.Result{}, errors.New("no") })
	var delays []time.Duration
	for range 20 {
		drain(l)
		next, _ := l.Next()
		delays = append(delays, next.Sub(l.Now()))
		l.MoveClock(next)
	}
	want := []time.Duration{5 * time.Millisecond, 10 * time.Millisecond, 20 * time.Millisecond}
	if !slices.Equal(delays[:3], want) || delays[19] != 1000*time.Second {
		t.Errorf("the delays were %v", delays)
	}
}

func TestAControllerThatNeverSettlesIsSlowedDown(t *testing.T) {
	l := newLoop(t, func(c *loop.Context, _ loop.Key) (loop.Result, error) { return loop.Result{}, relabel(c) })
	passes := drain(l)
	if next, busy := l.Next(); passes > 100 || !busy || next.Sub(l.Now()) != time.Second {
		t.Errorf("after %d passes, the next is in %v", passes, next.Sub(l.Now()))
	}
}

func TestAPanicIsAFailedPass(t *testing.T) {
	l := newLoop(t, func(*loop.Context, loop.Key) (loop.Result, error) { panic("on purpose") })
	drain(l)
	if _, retried := l.Next(); !retried {
		t.Error("the pass is not tried again")
	}
}
