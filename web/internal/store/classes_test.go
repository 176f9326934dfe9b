package store

import (
	"maps"
	"testing"
)

func TestClassesAreSavedAndLoaded(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		must(t, s.SaveClass("c", SavedClass{"state", map[string]string{"ada": "1", "ben": "2"}}))
		must(t, s.SaveClass("c", SavedClass{"", map[string]string{"ada": "é", "ben": ""}}))
		classes, err := s.Classes()
		states, _ := s.Memberships("ada")
		sameMembers := maps.Equal(classes["c"].Members, map[string]string{"ada": "é"})
		if err != nil || classes["c"].State != "state" || !sameMembers || len(states) != 1 {
			t.Errorf("got %v, %v and %v", classes, states, err)
		}
		must(t, s.SaveClass("c", SavedClass{"", map[string]string{"cy/2": "second record"}}))
		before, _ := s.HasClassRecords("cy")
		must(t, s.Erase("cy"))
		if after, err := s.HasClassRecords("cy"); !before || after || err != nil {
			t.Errorf("a second record was found before erasing: %t, and after: %t (error: %v)", before, after, err)
		}
		must(t, s.DeleteClass("c"))
		if classes, _ := s.Classes(); len(classes) > 0 {
			t.Errorf("%v is left", classes)
		}
	})
}
