package store

import (
	"testing"
	"time"

	"oplab/web/internal/progress"
)

func TestAMergeLosesNoWork(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		for _, pair := range [][2]string{{"ada", "guest"}, {"guest", "ada"}} {
			one := pair[0]
			other := pair[1]
			must(t, s.Save(one, "visited after "+one, finishedAt("a", 1), []byte("work")))
			must(t, s.Save(other, "visited after "+one, visitedAt("b", 9), []byte("visit")))

			must(t, s.Save(one, "later by "+one, finishedAt("a", 5), []byte("later")))
			must(t, s.Save(other, "later by "+one, finishedAt("b", 4), []byte("earlier")))
			must(t, s.Save(other, "later by "+one, visitedAt("b", 9), []byte("earlier")))

			question := progress.QuestionID{Lesson: "l", Question: one}
			must(t, s.SaveAttempt(one, question, progress.Attempt{Knew: true, At: time.UnixMilli(2)}))
			question = progress.QuestionID{Lesson: "l", Question: one}
			must(t, s.SaveAttempt(other, question, progress.Attempt{Knew: false, At: time.UnixMilli(1)}))
		}
		must(t, s.SaveClass("c", SavedClass{"state", map[string]string{"guest": "score"}}))
		_, err := s.Join("ada", "guest")
		must(t, err)

		attempts, _ := s.Attempts("ada")
		for _, who := range []string{"ada", "guest"} {
			checkState(t, s, "ada", "visited after "+who, "work")
			checkState(t, s, "ada", "later by "+who, "later")
			if !attempts[progress.QuestionID{Lesson: "l", Question: who}].Knew {
				t.Errorf("the later answer of %s is gone", who)
			}
		}
		if scores, _ := s.Memberships("ada"); len(scores) != 1 {
			t.Errorf("her places in classes are %v", scores)
		}
		copies, _ := s.Copies("ada")
		if len(copies) != 2 {
			t.Fatalf("the copies are %v", copies)
		}
		lesson := copies[0].Lesson
		must(t, s.Restore("stranger", copies[0].ID))
		checkState(t, s, "ada", lesson, "later")
		for range 2 {
			must(t, s.Restore("ada", copies[0].ID))
			checkState(t, s, "ada", lesson, "earlier")
		}
		copies, _ = s.Copies("ada")
		must(t, s.Restore("ada", copies[0].ID))
		checkState(t, s, "ada", lesson, "later")
	})
}

func TestAMergeOverBudgetChangesNothing(t *testing.T) {
	onBoth(t, testBudget, func(t *testing.T, s *Store) {
		ours := string(randomBytes(2 << 20))
		theirs := string(randomBytes(2 << 20))
		must(t, s.Save("ada", "l", finishedAt("a", 1), []byte(ours)))
		must(t, s.Save("guest", "l", finishedAt("a", 2), []byte(theirs)))
		if _, err := s.Join("ada", "guest"); !isRefusal(err) {
			t.Errorf("got %v", err)
		}
		checkState(t, s, "ada", "l", ours)
		checkState(t, s, "guest", "l", theirs)
	})
}

func TestALinkIsReplacedOnlyOnPurpose(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		made := func(replaces time.Time) progress.Link {
			must(t, s.MakeLink("ada", "laptop", replaces))
			link, err := s.Link("ada", "laptop")
			must(t, err)
			return link
		}
		first := made(time.Time{})
		if again := made(time.Time{}); first.Code == "" || again != first {
			t.Errorf("asking twice gave %v and %v", first, again)
		}
		if elsewhere, _ := s.Link("ada", "phone"); elsewhere != (progress.Link{Expires: first.Expires}) {
			t.Errorf("another browser sees %v", elsewhere)
		}
		second := made(first.Expires)
		if again := made(first.Expires); second == first || again != second {
			t.Errorf("replacing twice gave %v and %v", second, again)
		}
		stale, _ := s.Linked(first.Code)
		if fresh, _ := s.Linked(second.Code); stale != "" || fresh != "ada" {
			t.Errorf("the old link leads to %q, and the new one to %q", stale, fresh)
		}
	})
}
