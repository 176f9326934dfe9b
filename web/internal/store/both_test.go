package store

import (
	"crypto/rand"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"oplab/internal/testutil/pgtest"
)

func onBoth(t *testing.T, maxBytes int64, test func(*testing.T, *Store)) {
	for name, source := range map[string]func(testing.TB) string{"SQLite": testing.TB.TempDir, "PostgreSQL": pgtest.New} {
		t.Run(name, func(t *testing.T) {
			s, err := Open(source(t), maxBytes)
			must(t, err)
			defer func() { must(t, s.Close()) }()
			test(t, s)
		})
	}
}

func noise(bytes int) []byte {
	data := make([]byte, bytes)
	_, _ = rand.Read(data)
	return data
}

func TestJoiningMergesAndErasingRemoves(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		ada, _ := s.Learner("first")
		guest, _ := s.Learner("second")
		question := QuestionID{"both", "q"}
		must(t, s.Save(ada, "both", at("a", 2), []byte("later")))
		must(t, s.Save(guest, "both", at("b", 1), []byte("earlier")))
		must(t, s.Save(guest, "theirs", at("c", 1), []byte("only")))
		must(t, s.Note(guest, question, Attempt{false, time.UnixMilli(4)}))
		must(t, s.Note(guest, question, Attempt{true, time.UnixMilli(5)}))
		must(t, errors.Join(s.SetAside(guest, "theirs"), s.SetAside(guest, "theirs")))
		must(t, s.MakeLink(ada, "first", time.Time{}))
		link, _ := s.Link(ada, "first")
		linked, _ := s.Linked(link.Code)
		token, err := s.Join(linked, guest)
		must(t, err)
		_, err = s.Join(linked, "")
		must(t, err)

		who, _ := s.Learner(token)
		places, _ := s.Places(who)
		attempts, _ := s.Attempts(who)
		if state, _ := s.State(who, "both"); who != ada || string(state) != "later" || len(places["both"].Finished) != 2 || places["theirs"].Step != "c" || !attempts[question].Knew {
			t.Errorf("got %q, %v and %v", state, places, attempts)
		}
		must(t, s.Erase(who))
		if places, err := s.Places(who); err != nil || len(places) > 0 {
			t.Errorf("got %v and %v", places, err)
		}
		for _, browser := range []string{"first", "second", token} {
			if _, err := s.Learner(browser); !errors.Is(err, ErrErased) {
				t.Errorf("after erasing, a browser gets %v", err)
			}
		}
	})
}

func TestClassesComeBack(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		must(t, s.SaveClass("c", SavedClass{"state", map[string]string{"ada": "1", "ben": "2"}}))
		must(t, s.SaveClass("c", SavedClass{"", map[string]string{"ada": "é", "ben": ""}}))
		classes, err := s.Classes()
		if states, _ := s.Memberships("ada"); err != nil || classes["c"].State != "state" || !maps.Equal(classes["c"].Members, map[string]string{"ada": "é"}) || len(states) != 1 {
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

func TestOnlyThoseWhoHaveStayedAwayExpire(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		kept := map[string]bool{"away": false, "recent": true, "reviewing": true, "linked": true, "member": true, "reading": true}
		for learner := range kept {
			must(t, s.Save(learner, "old", at("a", 1), []byte("state")))
		}
		must(t, s.Save("recent", "new", at("a", time.Now().UnixMilli()), []byte("state")))
		must(t, s.Note("reviewing", QuestionID{"old", "q"}, Attempt{true, time.Now()}))
		must(t, s.MakeLink("linked", "token", time.Time{}))
		must(t, s.SaveClass("c", SavedClass{"state", map[string]string{"member": "1"}}))
		s.NoteAddress("reading", "192.0.2.1")
		if erased, err := s.Expire(time.Now().Add(-time.Hour)); erased != 1 || err != nil {
			t.Errorf("it erased %d: %v", erased, err)
		}
		for learner, want := range kept {
			if state, _ := s.State(learner, "old"); state != nil != want {
				t.Errorf("%s has %q", learner, state)
			}
		}
	})
}

func TestAPasswordIsInNoError(t *testing.T) {
	for _, source := range []string{"postgres://lab:hunter2@/none?host=" + t.TempDir(), "postgres://lab:hunter2%zz@localhost:port/none"} {
		if _, err := Open(source, 1<<30); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
