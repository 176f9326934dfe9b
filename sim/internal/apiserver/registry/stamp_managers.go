package registry

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// restampManagers gives the cluster's time to the managedFields entries that this request wrote,
// and sorts the entries as upstream does. For a new object, old is nil.
func (s *scope) restampManagers(obj, old runtime.Object) {
	entries := slices.Clone(Meta(obj).GetManagedFields())
	if len(entries) == 0 {
		return
	}
	from, to := s.began.Unix(), time.Now().Unix()
	for i, entry := range entries {
		if at := seconds(entry); from <= at && at <= to && s.stamped(entry, obj, old) {
			entries[i].Time = new(Timestamp(s.backend.Now()))
		}
	}
	slices.SortFunc(entries, compareManagers)
	Meta(obj).SetManagedFields(entries)
}

// stamped reports whether this request set the time of an entry that has the current wall-clock time.
// An older entry can have that time too, because the cluster's clock can show any time.
func (s *scope) stamped(entry metav1.ManagedFieldsEntry, obj, old runtime.Object) bool {
	sameTime := func(was metav1.ManagedFieldsEntry) bool { return seconds(was) == seconds(entry) }
	if old == nil || !slices.ContainsFunc(Meta(old).GetManagedFields(), sameTime) {
		return true
	}
	served := &s.endpoint.Scope
	operation := metav1.ManagedFieldsOperationUpdate
	if s.applies {
		operation = metav1.ManagedFieldsOperationApply
	}
	if entry.Manager != s.manager || entry.Operation != operation {
		return false
	}
	if entry.Subresource != served.Subresource || entry.APIVersion != served.Resource.GroupVersion().String() {
		return false
	}
	obj = obj.DeepCopyObject()
	old = old.DeepCopyObject()
	if s.applies || served.Subresource == "scale" {
		Meta(obj).SetManagedFields(nil)
		Meta(old).SetManagedFields(nil)
		return !equality.Semantic.DeepEqual(obj, old)
	}
	// Upstream sets the time only if the update takes ownership of a field, which removing a field does not.
	// To find out, repeat the update as a new manager, which would take the same fields.
	newcomer := s.manager + " again"
	tried := served.FieldManager.UpdateNoErrors(old, obj, newcomer)
	return slices.ContainsFunc(Meta(tried).GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == newcomer
	})
}

func compareManagers(a, b metav1.ManagedFieldsEntry) int {
	return cmp.Or(
		cmp.Compare(a.Operation, b.Operation), cmp.Compare(seconds(a), seconds(b)), cmp.Compare(a.Manager, b.Manager),
		cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Subresource, b.Subresource),
	)
}

func seconds(entry metav1.ManagedFieldsEntry) int64 {
	if entry.Time == nil {
		return 0
	}
	return entry.Time.Unix()
}
