package store

import (
	"errors"
	"testing"
	"time"

	"oplab/web/internal/progress"
)

func TestJoiningMergesAndErasingRemoves(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		ada, _ := s.Learner("first")
		guest, _ := s.Learner("second")
		question := progress.QuestionID{Lesson: "both", Question: "q"}
		must(t, s.Save(ada, "both", finishedAt("a", 2), []byte("later")))
		must(t, s.Save(guest, "both", finishedAt("b", 1), []byte("earlier")))
		must(t, s.Save(guest, "theirs", finishedAt("c", 1), []byte("only")))
		must(t, s.SaveAttempt(guest, question, progress.Attempt{Knew: false, At: time.UnixMilli(4)}))
		must(t, s.SaveAttempt(guest, question, progress.Attempt{Knew: true, At: time.UnixMilli(5)}))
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
		state, _ := s.State(who, "both")
		merged := len(places["both"].Finished) == 2 && places["theirs"].Step == "c" && attempts[question].Knew
		if who != ada || string(state) != "later" || !merged {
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

func TestOnlyInactiveLearnersExpire(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		kept := map[string]bool{
			"away":      false,
			"recent":    true,
			"reviewing": true,
			"linked":    true,
			"member":    true,
			"reading":   true,
		}
		for learner := range kept {
			must(t, s.Save(learner, "old", finishedAt("a", 1), []byte("state")))
		}
		must(t, s.Save("recent", "new", finishedAt("a", time.Now().UnixMilli()), []byte("state")))
		question := progress.QuestionID{Lesson: "old", Question: "q"}
		must(t, s.SaveAttempt("reviewing", question, progress.Attempt{Knew: true, At: time.Now()}))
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
