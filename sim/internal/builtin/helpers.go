package builtin

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oplab/sim/internal/loop"
)

// filter returns the items that pass a test. It does not change the slice, which may be shared with the cache.
func filter[E any](items []E, test func(E) bool) []E {
	return slices.DeleteFunc(slices.Clone(items), func(item E) bool { return !test(item) })
}

func without[E comparable](items []E, unwanted E) []E {
	return filter(items, func(item E) bool { return item != unwanted })
}

// countFunc counts the items that pass a test. The result has the type that a status uses for numbers of pods.
func countFunc[E any](items []E, test func(E) bool) (n int32) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// seconds converts a number of seconds to a duration. It returns at most 68 years, so that no sum of times overflows.
func seconds[N int32 | int64](n N) time.Duration {
	return time.Duration(min(n, math.MaxInt32)) * time.Second
}

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}

// removeFinalizer removes a finalizer on the server. It changes obj, so obj must be a copy.
func removeFinalizer(c *loop.Context, obj metav1.Object, finalizer string) error {
	if !slices.Contains(obj.GetFinalizers(), finalizer) {
		return nil
	}
	obj.SetFinalizers(without(obj.GetFinalizers(), finalizer))
	return c.Update(obj)
}

// sooner returns the shorter of two delays. Zero means never, as it does in [loop.Result].
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// latest returns the latest of some times.
func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
