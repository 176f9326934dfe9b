package store

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func opened(t *testing.T, dir string) *Store {
	s, err := Open(dir, 1<<30)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// at is the place of a learner who has finished a step at some time.
func at(step string, changed int64) Place {
	when := time.UnixMilli(changed)
	return Place{Step: step, Finished: map[string]bool{step: true}, Visited: when, Changed: when, Worked: true}
}

// looking is the place of a learner who has only opened a lesson.
func looking(step string, visited int64) Place {
	return Place{Step: step, Visited: time.UnixMilli(visited)}
}

func hasState(t *testing.T, s *Store, learner, lesson, want string) {
	t.Helper()
	if state, err := s.State(learner, lesson); string(state) != want {
		t.Errorf("%s of %s is %.40q (error: %v), and should be %.40q", lesson, learner, state, err, want)
	}
}

func TestAFileThatCannotBeUsedIsLeftAlone(t *testing.T) {
	damaged, later := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(damaged, FileName), bytes.Repeat([]byte("notes "), 999), 0o600))
	s := opened(t, later)
	must(t, s.write(do(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)))
	must(t, s.Close())
	for dir, want := range map[string]string{damaged: "the database is damaged", later: "a later release wrote it"} {
		before, _ := os.ReadFile(filepath.Join(dir, FileName))
		_, err := Open(dir, 1<<30)
		if after, _ := os.ReadFile(filepath.Join(dir, FileName)); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(before, after) {
			t.Errorf("got %v, want %s and no change", err, want)
		}
	}
}

func TestAnyFolderNameWillDo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cafés #1?mode=ro %41")
	must(t, opened(t, dir).Save("ada", "l", at("a", 1), nil))
	_, err := os.Stat(filepath.Join(dir, FileName))
	must(t, err)
}

func TestAFullDiskKeepsTheLastSave(t *testing.T) {
	s := opened(t, t.TempDir())
	must(t, s.Save("ada", "l", at("a", 1), []byte("old")))
	must(t, s.db.QueryRowContext(t.Context(), `PRAGMA max_page_count = 1`).Scan(new(int)))
	big := make([]byte, 1<<20)
	_, _ = rand.Read(big)
	if err := s.Save("ada", "l", at("b", 2), big); err == nil || Cause(err) != "the disk is full" {
		t.Errorf("got %v", err)
	}
	places, _ := s.Places("ada")
	if state, err := s.State("ada", "l"); string(state) != "old" || places["l"].Step != "a" {
		t.Errorf("got %.20q, %v and %v", state, err, places)
	}
}

func TestErasingLeavesNoTraceOnDisk(t *testing.T) {
	dir := t.TempDir()
	s := opened(t, dir)
	ada, guest := Digest("first"), Digest("second")
	must(t, s.Save(guest, "l", at("tell-tale", 2), []byte("state")))
	_, err := s.Join(ada, guest)
	must(t, err)
	must(t, s.Erase(ada))
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, name := range files {
		if data, _ := os.ReadFile(name); bytes.Contains(data, []byte("tell-tale")) || bytes.Contains(data, []byte(ada)) || bytes.Contains(data, []byte(guest)) {
			t.Errorf("%s still has some of it", name)
		}
	}
}
