package store

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oplab/internal/testutil/pgtest"
	"oplab/web/internal/progress"
	"oplab/web/internal/secrets"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T, dir string) *Store {
	s, err := Open(dir, 1<<30)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// finishedAt returns the place of a learner who finished a step at the given Unix time, in milliseconds.
func finishedAt(step string, changed int64) progress.Place {
	when := time.UnixMilli(changed)
	return progress.Place{Step: step, Finished: map[string]bool{step: true}, Visited: when, Changed: when, Worked: true}
}

// visitedAt returns the place of a learner who has only opened a lesson.
func visitedAt(step string, visited int64) progress.Place {
	return progress.Place{Step: step, Visited: time.UnixMilli(visited)}
}

func checkState(t *testing.T, s *Store, learner, lesson, want string) {
	t.Helper()
	if state, err := s.State(learner, lesson); string(state) != want {
		t.Errorf("%s of %s is %.40q (error: %v), and should be %.40q", lesson, learner, state, err, want)
	}
}

func TestAFileThatCannotBeUsedIsLeftAlone(t *testing.T) {
	damaged := t.TempDir()
	later := t.TempDir()
	must(t, os.WriteFile(filepath.Join(damaged, FileName), bytes.Repeat([]byte("notes "), 999), 0o600))
	s := openStore(t, later)
	must(t, s.write(stmt(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)))
	must(t, s.Close())
	for dir, want := range map[string]string{damaged: "the database is damaged", later: "a later release wrote it"} {
		before, _ := os.ReadFile(filepath.Join(dir, FileName))
		_, err := Open(dir, 1<<30)
		after, _ := os.ReadFile(filepath.Join(dir, FileName))
		if err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(before, after) {
			t.Errorf("got %v, want %s and no change", err, want)
		}
	}
}

func TestAnyFolderNameWorks(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cafés #1?mode=ro %41")
	must(t, openStore(t, dir).Save("ada", "l", finishedAt("a", 1), nil))
	_, err := os.Stat(filepath.Join(dir, FileName))
	must(t, err)
}

func TestAFullDiskKeepsTheLastSave(t *testing.T) {
	s := openStore(t, t.TempDir())
	must(t, s.Save("ada", "l", finishedAt("a", 1), []byte("old")))
	must(t, s.db.QueryRowContext(t.Context(), `PRAGMA max_page_count = 1`).Scan(new(int)))
	big := make([]byte, 1<<20)
	_, _ = rand.Read(big)
	if err := s.Save("ada", "l", finishedAt("b", 2), big); err == nil || Cause(err) != "the disk is full" {
		t.Errorf("got %v", err)
	}
	places, _ := s.Places("ada")
	if state, err := s.State("ada", "l"); string(state) != "old" || places["l"].Step != "a" {
		t.Errorf("got %.20q, %v and %v", state, err, places)
	}
}

func TestErasingLeavesNoTraceOnDisk(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	ada := secrets.Digest("first")
	guest := secrets.Digest("second")
	must(t, s.Save(guest, "l", finishedAt("tell-tale", 2), []byte("state")))
	_, err := s.Join(ada, guest)
	must(t, err)
	must(t, s.Erase(ada))
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, name := range files {
		data, _ := os.ReadFile(name)
		for _, private := range []string{"tell-tale", ada, guest} {
			if bytes.Contains(data, []byte(private)) {
				t.Errorf("%s still contains %s", name, private)
			}
		}
	}
}

// onBoth runs a test on SQLite and on PostgreSQL.
func onBoth(t *testing.T, maxBytes int64, test func(*testing.T, *Store)) {
	sources := map[string]func(testing.TB) string{"SQLite": testing.TB.TempDir, "PostgreSQL": pgtest.New}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			s, err := Open(source(t), maxBytes)
			must(t, err)
			defer func() { must(t, s.Close()) }()
			test(t, s)
		})
	}
}

// randomBytes returns data that cannot be compressed.
func randomBytes(bytes int) []byte {
	data := make([]byte, bytes)
	_, _ = rand.Read(data)
	return data
}

func TestAPasswordIsInNoError(t *testing.T) {
	sources := []string{
		"postgres://lab:hunter2@/none?host=" + t.TempDir(),
		"postgres://lab:hunter2%zz@localhost:port/none",
	}
	for _, source := range sources {
		if _, err := Open(source, 1<<30); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
