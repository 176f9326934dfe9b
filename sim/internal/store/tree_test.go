package store

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

func TestWithoutFindsWhatWasChangedOrDeletedSince(t *testing.T) {
	named := func(name string) *object.Object {
		return &object.Object{Resource: schema.GroupResource{Resource: "things"}, Name: name}
	}
	kept, changed, deleted, last := named("b"), named("b1"), named("c"), named("z")
	s := FromObjects([]*object.Object{kept, changed, deleted, named("e"), last}, 1)
	before := s.Tree
	s.Put(named("a"))
	s.Put(named("b1"))
	s.Put(named("d"))
	s.Delete(deleted)
	s.Delete(last)
	if got := before.Without(s.Tree); !slices.Equal(got, []*object.Object{changed, deleted, last}) {
		t.Errorf("got %v", got)
	}
	if got := before.Without(New().Tree); len(got) != 5 {
		t.Errorf("an empty tree shares %d objects", 5-len(got))
	}
}
