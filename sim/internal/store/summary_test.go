package store

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

func TestASummaryIsSharedUntilItsTopicIsWritten(t *testing.T) {
	roles := schema.GroupResource{Group: "rbac.authorization.k8s.io", Resource: "roles"}
	count := func(s *Store) *[]*object.Object {
		return Summarize(s.Tree, Roles, func(tree Tree) []*object.Object { return tree.List(roles, "") })
	}
	s := New()
	s.Put(&object.Object{Resource: roles, Name: "a"})
	first, fork := count(s), s.Fork()
	fork.Put(&object.Object{Resource: schema.GroupResource{Resource: "pods"}, Name: "a"})
	if count(fork) != first {
		t.Error("a write to another kind has invalidated the summary")
	}
	fork.Delete((*first)[0])
	if len(*count(fork)) != 0 || count(s) != first {
		t.Errorf("the fork has %v, and the original %v", *count(fork), *count(s))
	}
}
