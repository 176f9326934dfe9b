package store

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"oplab/internal/testutil/pgtest"
	"oplab/web/internal/progress"
)

const adaKey = LearnerKey + "ada"

func openReplica(t *testing.T, database, id string) *Store {
	s := openStore(t, database)
	must(t, s.Register(Replica{ID: id}))
	return s
}

func mustClaim(t *testing.T, s *Store, key string) Replica {
	t.Helper()
	holder, err := s.Claim(key)
	must(t, err)
	return holder
}

// takeOver makes a key's holder silent, and gives the key to another replica.
func takeOver(t *testing.T, database string, successor *Store, key string) {
	pgtest.Exec(t, database, `UPDATE replicas SET seen = now() - interval '1 minute'`)
	must(t, successor.TakeOver(mustClaim(t, successor, key), key))
	if holder := mustClaim(t, successor, key); holder.ID != successor.replica.Load().ID {
		t.Fatalf("%s still has the key", holder.ID)
	}
}

func TestReplicasThatStartTogetherAgreeOnAHolder(t *testing.T) {
	for _, pooling := range []string{"none", "session", "transaction"} {
		t.Run(pooling, func(t *testing.T) {
			database := pgtest.New(t)
			if pooling != "none" {
				database = pgtest.ThroughPgBouncer(t, database, pooling)
			}
			holders := make([]string, 4)
			var starting sync.WaitGroup
			for i := range holders {
				starting.Go(func() {
					var err error
					holders[i], err = startAndWork(t, database, fmt.Sprint(i))
					if err != nil {
						t.Error(err)
					}
				})
			}
			starting.Wait()
			if strings.Join(holders, "") != strings.Repeat(holders[0], len(holders)) {
				t.Errorf("they disagree: %v", holders)
			}
		})
	}
}

func startAndWork(t *testing.T, database, id string) (holder string, err error) {
	s, err := Open(database, 0)
	if err != nil {
		return "", err
	}
	t.Cleanup(func() { must(t, s.Close()) })
	if err := s.Register(Replica{ID: id}); err != nil {
		return "", err
	}
	found, err := s.Claim(adaKey)
	for i := range 10 {
		_, beatErr := s.Heartbeat()
		_, readErr := s.Places(id)
		err = errors.Join(err, beatErr, readErr, s.Ping(), s.Save(id, "l", finishedAt("a", int64(i)), randomBytes(100)))
	}
	return found.ID, err
}

func TestADeposedReplicaKeepsWhatNobodyTook(t *testing.T) {
	database := pgtest.New(t)
	first := openReplica(t, database, "1")
	second := openReplica(t, database, "2")
	mustClaim(t, first, adaKey)
	mustClaim(t, first, LearnerKey+"ben")
	must(t, first.Save("ada", "l", finishedAt("a", 1), []byte("first")))
	must(t, second.TakeOver(mustClaim(t, second, adaKey), adaKey))
	if holder := mustClaim(t, second, adaKey); holder.ID != "1" {
		t.Fatal("a replica that was not silent has been deposed")
	}

	takeOver(t, database, second, adaKey)
	_, beat := first.Heartbeat()
	err := first.Save("ada", "l", finishedAt("b", 2), []byte("late"))
	if !errors.Is(err, ErrDeposed) || !errors.Is(beat, ErrDeposed) {
		t.Errorf("its save gave %v, and its beat %v", err, beat)
	}
	must(t, first.Register(Replica{ID: "1"}))
	must(t, first.Save("ben", "l", finishedAt("a", 1), []byte("kept")))
	err = first.Save("ada", "l", finishedAt("b", 2), []byte("late"))
	if !errors.Is(err, ErrDeposed) || !first.Lost(adaKey) {
		t.Errorf("a save for the lost key gave %v", err)
	}
	checkState(t, second, "ada", "l", "first")
}

func TestRecoveredWorkDestroysNothing(t *testing.T) {
	database := pgtest.New(t)
	first := openReplica(t, database, "1")
	second := openReplica(t, database, "2")
	cases := map[string]struct {
		there, here progress.Place
		want        string
		copies      int
	}{
		"only opened there": {visitedAt("a", 9), finishedAt("b", 5), "here", 0},
		"only opened here":  {finishedAt("b", 5), visitedAt("a", 9), "there", 0},
		"later there":       {finishedAt("b", 6), finishedAt("c", 5), "there", 1},
		"later here":        {finishedAt("b", 5), finishedAt("c", 6), "here", 1},
		"erased":            {finishedAt("b", 5), finishedAt("c", 6), "", 0},
	}
	for learner, c := range cases {
		key := LearnerKey + learner
		mustClaim(t, first, key)
		_, err := first.Places(learner)
		must(t, err)
		must(t, first.Save(learner, "l", finishedAt("a", 1), []byte("base")))
		takeOver(t, database, second, key)
		must(t, second.Save(learner, "l", c.there, []byte("there")))
		if c.want == "" {
			must(t, second.Erase(learner))
		}

		must(t, first.Register(Replica{ID: "1"}))
		must(t, second.HandOver(key, "1"))
		_, err = first.Reclaim(key)
		must(t, err)
		for range 2 {
			must(t, first.Save(learner, "l", c.here, []byte("here")))
		}
		checkState(t, second, learner, "l", c.want)
		if copies, _ := second.Copies(learner); len(copies) != c.copies {
			t.Errorf("%s: the copies are %v", learner, copies)
		}
	}
}

func TestAReadOnlyDatabaseIsNotReadyUntilItIsWritableAgain(t *testing.T) {
	server := pgtest.NewServer(t)
	s := openReplica(t, server.URL, "1")
	setReadOnly := func(value string) {
		pgtest.Exec(t, server.URL+"?default_transaction_read_only=off",
			`ALTER DATABASE postgres SET default_transaction_read_only = `+value)
	}
	setReadOnly("on")
	for _, db := range s.pools() {
		db.closeIdleConnections()
	}
	_, beat := s.Heartbeat()
	for _, err := range []error{beat, s.Ping(), s.Save("ada", "l", finishedAt("a", 1), nil)} {
		if Cause(err) != string(errReadOnly) {
			t.Errorf("got %v", err)
		}
	}
	setReadOnly("off")
	_, beat = s.Heartbeat()
	must(t, errors.Join(beat, s.Ping(), s.Save("ada", "l", finishedAt("a", 1), nil)))
}

func TestLearnersAreNeverShownSQL(t *testing.T) {
	onBoth(t, 1<<30, func(t *testing.T, s *Store) {
		must(t, s.write(stmt(`DROP TABLE steps`)))
		err := s.Save("ada", "l", finishedAt("a", 1), nil)
		if cause := Cause(err); err == nil || strings.Contains(cause, "steps") || strings.Contains(cause, "SQL") {
			t.Errorf("the error %v is shown as %q", err, cause)
		}
	})
}
