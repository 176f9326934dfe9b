package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"oplab/internal/testutil/pgtest"
	"oplab/web/internal/progress"
	"oplab/web/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// fakeTenant keeps one text for each learner, and saves it only when the learner leaves.
type fakeTenant struct {
	*Replica
	name string
	// unsaved holds the texts by key. leaving holds a func() for each key that is slow to save.
	unsaved, leaving sync.Map
}

func newFakeTenant(t *testing.T, name, database string) *fakeTenant {
	saved, err := store.Open(database, 0)
	must(t, err)
	n := &fakeTenant{name: name}
	n.Replica, err = Join(saved, "127.0.0.1:0", n)
	must(t, err)
	t.Cleanup(func() {
		n.unsaved.Clear()
		n.Close()
		must(t, saved.Close())
	})
	return n
}

// ServeHTTP stores any text in the query, and answers with the replica's name.
func (n *fakeTenant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := r.URL.Path[1:]
	hold, err := n.Route(w, r, key)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	} else if hold != nil {
		defer hold.Done()
		if r.URL.RawQuery != "" {
			n.unsaved.Store(key, r.URL.RawQuery)
		}
		_, _ = io.WriteString(w, n.name)
	}
}

func (n *fakeTenant) Arrive(string) error   { return nil }
func (n *fakeTenant) IsMovable(string) bool { return true }
func (n *fakeTenant) Has(string) bool       { return true }

func (n *fakeTenant) Leave(key string) error {
	if wait, isSlow := n.leaving.Load(key); isSlow {
		wait.(func())()
	}
	text, found := n.unsaved.Load(key)
	if !found {
		return nil
	}
	place := progress.Place{Worked: true, Changed: time.Now()}
	err := n.store.Save(strings.TrimPrefix(key, store.LearnerKey), "notes", place, []byte(text.(string)))
	if err == nil {
		n.unsaved.Delete(key)
	}
	return err
}

// visit sends a request to this replica, and checks which replica answers it.
func (n *fakeTenant) visit(t *testing.T, path string, want *fakeTenant) {
	t.Helper()
	response := httptest.NewRecorder()
	n.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/"+store.LearnerKey+path, nil))
	if got := response.Body.String(); got != want.name {
		t.Errorf("%s at %s was answered with %q, and not by %s", path, n.name, got, want.name)
	}
}

func (n *fakeTenant) take(ctx context.Context, learner string) error {
	hold, err := n.Take(ctx, store.LearnerKey+learner)
	if err == nil {
		hold.Done()
	}
	return err
}

func (n *fakeTenant) saved(learner string) string {
	state, _ := n.store.State(learner, "notes") // After an error, it is empty.
	return string(state)
}

func (n *fakeTenant) seesSilence() bool {
	return n.isStable() && len(n.peers()) > 0 && n.peers()[0].Silent
}

func TestASlowSaveBlocksNoOtherKey(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	a := newFakeTenant(t, "a", database)
	b := newFakeTenant(t, "b", database)
	a.visit(t, "slow?text", a)
	began := make(chan struct{})
	finish := make(chan struct{})
	a.leaving.Store(store.LearnerKey+"slow", sync.OnceFunc(func() {
		close(began)
		<-finish
	}))
	taken := make(chan error, 1)
	go func() { taken <- b.take(t.Context(), "slow") }()
	<-began

	// These keys are claimed and passed on even though the replica has to register again meanwhile.
	pgtest.Exec(t, database, `DELETE FROM writers`)
	for i := range 20 {
		a.visit(t, fmt.Sprint(i), a)
		must(t, b.take(t.Context(), fmt.Sprint(i)))
	}
	close(finish)
	must(t, <-taken)
	if b.saved("slow") != "text" {
		t.Error("the slow save is lost")
	}
}

func TestAReplicaThatIsCutOffKeepsOnlyItsUnsavedKeys(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	relay := pgtest.NewRelay(t, database)
	a := newFakeTenant(t, "a", relay.URL)
	b := newFakeTenant(t, "b", database)
	a.visit(t, "busy?text", a)
	a.visit(t, "idle", a)
	relay.Cut()
	eventually(t, "the replica fell silent", b.seesSilence)

	b.visit(t, "busy", a)
	b.visit(t, "idle", b)
	if err := b.take(t.Context(), "busy"); !errors.As(err, new(UnsavedError)) {
		t.Errorf("taking an unsaved key gave %v", err)
	}
	relay.Restore()
	eventually(t, "the key could be taken", func() bool { return b.take(t.Context(), "busy") == nil })
	if b.saved("busy") != "text" {
		t.Error("the work is lost")
	}
	a.visit(t, "idle", b)
}

func TestAReplicaThatWasDeposedStillSavesItsWork(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	relay := pgtest.NewRelay(t, database)
	a := newFakeTenant(t, "a", relay.URL)
	b := newFakeTenant(t, "b", database)
	a.visit(t, "taken?text", a)
	a.visit(t, "left?text", a)
	relay.Cut()
	must(t, a.server.Close())
	b.visit(t, "taken", b)

	relay.Restore()
	eventually(t, "the work was saved", func() bool { return b.saved("taken") == "text" })
	a.visit(t, "left", a)
	if a.saved("left") != "" {
		t.Error("a key that nobody took was dropped")
	}
}

func TestReplicasDeposeNobodyJustAfterAnOutage(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	early := pgtest.NewRelay(t, database)
	late := pgtest.NewRelay(t, database)
	a := newFakeTenant(t, "a", late.URL)
	b := newFakeTenant(t, "b", early.URL)
	a.visit(t, "ada", a)
	eventually(t, "the replica was steady", b.isStable)
	early.Cut()
	late.Cut()
	eventually(t, "the outage was noticed", b.store.Unreachable)
	b.visit(t, "ada", a)

	pgtest.Exec(t, database, `UPDATE replicas SET seen = now() - interval '1 minute'`)
	early.Restore()
	eventually(t, "the database was back", func() bool { return !b.store.Unreachable() })
	b.visit(t, "ada", a)

	eventually(t, "the old heartbeat was seen", func() bool { return b.peers()[0].Silent })
	early.Cut()
	b.visit(t, "ada", a)
}

func TestAReplicaThatStopsInAnOutageWaitsForTheDatabase(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	relay := pgtest.NewRelay(t, database)
	a := newFakeTenant(t, "a", relay.URL)
	b := newFakeTenant(t, "b", database)
	a.visit(t, "ada?text", a)
	relay.Cut()
	tries := 0
	a.leaving.Store(store.LearnerKey+"ada", func() {
		tries++
		if tries == 3 {
			relay.Restore()
		}
	})
	a.Close()
	if b.saved("ada") != "text" {
		t.Error("the work is lost")
	}
}

func TestPeersSpeakOnlyTLSToTheReplicaThatTheyExpect(t *testing.T) {
	t.Parallel()
	a := newFakeTenant(t, "a", pgtest.New(t))
	if answers, _ := a.client.probe(t.Context(), "", a.self); !answers {
		t.Error("the replica does not answer")
	}
	other := context.WithValue(t.Context(), secretKey{}, "the secret of another replica")
	if _, err := dialPeer(other, "tcp", a.self.Addr); !errors.Is(err, errNotSent) {
		t.Errorf("a connection that was meant for another replica gave %v", err)
	}
}
