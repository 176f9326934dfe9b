package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"oplab/internal/pgtest"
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
		old, _ := s.NewLink(ada)
		code, _ := s.NewLink(ada)
		if stale, _ := s.Linked(old); stale != "" {
			t.Error("a replaced link works")
		}
		linked, _ := s.Linked(code)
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
	})
}

func TestClassesAndSharesComeBack(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		must(t, s.SaveClass("c", SavedClass{"state", map[string]string{"ada": "1", "ben": "2"}}))
		must(t, s.SaveClass("c", SavedClass{"", map[string]string{"ada": "é", "ben": ""}}))
		classes, err := s.Classes()
		if states, _ := s.Memberships("ada"); err != nil || classes["c"].State != "state" || !maps.Equal(classes["c"].Members, map[string]string{"ada": "é"}) || len(states) != 1 {
			t.Errorf("got %v, %v and %v", classes, states, err)
		}
		must(t, s.DeleteClass("c"))
		if classes, _ := s.Classes(); len(classes) > 0 {
			t.Errorf("%v is left", classes)
		}

		first, err := s.Share("ada", []byte("first"))
		must(t, err)
		time.Sleep(2 * time.Millisecond)
		var last string
		for range maxShares {
			last, err = s.Share("ada", []byte("last"))
			must(t, err)
		}
		oldest, _ := s.Shared(first)
		if newest, _ := s.Shared(last); oldest != nil || string(newest) != "last" {
			t.Errorf("got %q and %q", oldest, newest)
		}
	})
}

func TestOnlyThoseWhoHaveStayedAwayExpire(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		kept := map[string]bool{"away": false, "recent": true, "reviewing": true, "linked": true, "member": true}
		for learner := range kept {
			must(t, s.Save(learner, "old", at("a", 1), []byte("state")))
		}
		must(t, s.Save("recent", "new", at("a", time.Now().UnixMilli()), []byte("state")))
		must(t, s.Note("reviewing", QuestionID{"old", "q"}, Attempt{true, time.Now()}))
		_, err := s.NewLink("linked")
		must(t, errors.Join(err, s.SaveClass("c", SavedClass{"state", map[string]string{"member": "1"}})))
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

func TestVisitorsCannotFillTheDisk(t *testing.T) {
	const limit = 4 << 20
	onBoth(t, limit, func(t *testing.T, s *Store) {
		now := time.Now().UnixMilli()
		must(t, s.Save("honest", "l", at("a", now-60_000), noise(1000)))
		for range 30 {
			must(t, s.Save("busy", "l", at("a", time.Now().UnixMilli()), noise(200<<10))) // Each takes the place of the last.
		}
		var err error
		saved := 0
		for ; err == nil && saved < 100; saved++ {
			err = s.Save(fmt.Sprint("hoarder ", saved), "l", at("a", now-60_000+int64(saved)), noise(200<<10))
		}
		if size, _ := s.measure(); err == nil || Cause(err) != "the disk is full" || size > limit || size < limit*3/4 {
			t.Fatalf("after %d saves it has %d bytes: %v", saved, size, err)
		}

		removed, err := s.Trim()
		if must(t, err); removed == 0 || s.Size() > limit*trimAbove/100 {
			t.Errorf("it removed %d, which leaves %d bytes", removed, s.Size())
		}
		must(t, s.Save("newcomer", "l", at("a", now), noise(200<<10)))
		places, _ := s.Places("hoarder 0")
		if _, err := s.State("hoarder 0", "l"); !errors.Is(err, ErrTrimmed) || !places["l"].Finished["a"] {
			t.Errorf("the first hoarder has %v and %v", places, err)
		}
		for _, learner := range []string{"honest", "busy"} {
			if _, err := s.State(learner, "l"); err != nil {
				t.Errorf("%s: %v", learner, err)
			}
		}
	})
}

func TestOneReplicaHoldsAKeyAndADeposedOneCannotWrite(t *testing.T) {
	database := pgtest.New(t)
	replicas, holders := make([]*Store, 4), make([]Replica, 4)
	var starting sync.WaitGroup
	for i := range replicas {
		starting.Go(func() {
			var err error
			if replicas[i], err = Open(database, 1<<30); err == nil {
				err = replicas[i].Register(Replica{ID: fmt.Sprint(i)})
			}
			if err == nil {
				holders[i], err = replicas[i].Claim("ada")
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	if starting.Wait(); t.Failed() {
		return
	}
	for i, s := range replicas {
		defer func() { must(t, s.Close()) }()
		if holders[i] != holders[0] {
			t.Fatalf("they disagree: %v", holders)
		}
	}
	at0 := int(holders[0].ID[0] - '0')
	first, second := replicas[at0], replicas[(at0+1)%len(replicas)]
	must(t, first.Save("ada", "l", at("a", 1), []byte("first")))

	pgtest.Exec(t, database, `UPDATE replicas SET seen = now() - interval '1 minute'`)
	if holder, err := second.Claim("ada"); err != nil || holder == holders[0] {
		t.Fatalf("got %v and %v", holder, err)
	}
	_, beat := first.Beat()
	if err := first.Save("ada", "l", at("b", 2), []byte("late")); !errors.Is(err, ErrDeposed) || !errors.Is(beat, ErrDeposed) {
		t.Errorf("its save gave %v, and its beat %v", err, beat)
	}
	if state, _ := second.State("ada", "l"); string(state) != "first" {
		t.Errorf("got %q", state)
	}
}

func TestAPasswordIsInNoError(t *testing.T) {
	for _, source := range []string{"postgres://lab:hunter2@/none?host=" + t.TempDir(), "postgres://lab:hunter2%zz@localhost:port/none"} {
		if _, err := Open(source, 1<<30); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
