package registry

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	generic "k8s.io/apiserver/pkg/registry/generic/registry"
)

// Upstream sets an object's timestamps from the wall clock, and its UID from global randomness.
// These hooks set them again, from the cluster's clock and seed.

func beginCreate(ctx context.Context, obj runtime.Object, _ *metav1.CreateOptions) (generic.FinishFunc, error) {
	request, info := scopeFrom(ctx), Meta(obj)
	info.SetUID(request.backend.Chance.UID())
	info.SetCreationTimestamp(Timestamp(request.backend.Now()))
	request.restampManagers(obj, nil)
	return func(context.Context, bool) {}, nil
}

func beginUpdate(ctx context.Context, obj, old runtime.Object, _ *metav1.UpdateOptions) (generic.FinishFunc, error) {
	scopeFrom(ctx).restampManagers(obj, old)
	return func(context.Context, bool) {}, nil
}

// Timestamp returns a time as the API stores it: in whole seconds.
func Timestamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

// deletion is an object's deletionTimestamp, zero if it has none, and its grace period.
type deletion struct {
	at    time.Time
	grace time.Duration
}

func deletionOf(info metav1.Object) deletion {
	var d deletion
	if at := info.GetDeletionTimestamp(); at != nil {
		d.at = at.Time
	}
	if grace := info.GetDeletionGracePeriodSeconds(); grace != nil {
		d.grace = time.Duration(*grace) * time.Second
	}
	return d
}

// restampDeletion sets the deletionTimestamp by the cluster's clock. It follows rest.BeforeDelete. The time is
// one grace period after the first request to delete, and a shorter period never moves it into the past.
func restampDeletion(info metav1.Object, before deletion, now time.Time) {
	after := deletionOf(info)
	if after.at.IsZero() {
		return
	}
	at := before.at
	if before.at.IsZero() {
		at = now.Add(after.grace)
	} else if after.grace != before.grace {
		at = before.at.Add(after.grace - before.grace)
		if at.Before(now) {
			at = now
		}
	}
	info.SetDeletionTimestamp(new(Timestamp(at)))
}
