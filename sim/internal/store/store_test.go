package store

import (
	"errors"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
)

func TestThePastCanBeReadUntilItLeavesTheHistory(t *testing.T) {
	things := schema.GroupResource{Resource: "things"}
	first := &object.Object{Resource: things, Name: "a"}
	s := New()
	s.Put(first)
	revision := s.Revision
	s.Delete(first)
	for i := range HistoryLength - 1 {
		s.Put(&object.Object{Resource: things, Name: fmt.Sprint(i)})
	}

	past, err := s.AsOf(revision)
	if found := past.List(things, ""); err != nil || len(found) != 1 || found[0] != first {
		t.Errorf("got %d objects and the error %v, want only the first object", len(found), err)
	}
	s.Put(&object.Object{Resource: things, Name: "last"})
	if _, err := s.AsOf(revision); !errors.Is(err, ErrCompacted) {
		t.Errorf("got %v, want ErrCompacted", err)
	}
}
