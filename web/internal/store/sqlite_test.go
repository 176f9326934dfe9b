package store

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"oplab/web/internal/secrets"
)

func TestASecondServerOnAFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	first := openStore(t, dir)
	if _, err := Open(dir, 0); err == nil || !strings.Contains(err.Error(), "another server is using") {
		t.Errorf("got %v", err)
	}
	must(t, first.Save("ada", "l", finishedAt("a", 1), []byte("state")))
	must(t, first.Close())
	checkState(t, openStore(t, dir), "ada", "l", "state")
}

func TestOnlyTheOwnerCanReadTheDatabase(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	fresh := t.TempDir()
	upgraded := t.TempDir()
	must(t, os.CopyFS(upgraded, os.DirFS("../../testdata/format-1")))
	for _, dir := range []string{fresh, upgraded} {
		must(t, os.Chmod(dir, 0o755))
		must(t, openStore(t, dir).Save("ada", "l", finishedAt("a", 1), []byte("state")))
		for _, suffix := range []string{"", "-wal", "-shm"} {
			info, err := os.Stat(filepath.Join(dir, FileName+suffix))
			must(t, err)
			if info.Mode().Perm() != 0o600 {
				t.Errorf("%s has the mode %v", info.Name(), info.Mode())
			}
		}
	}
}

// openAsAnotherProgram opens the database, and runs some statements on one connection.
func openAsAnotherProgram(t *testing.T, dir string, statements ...string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(dir, FileName))
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { must(t, db.Close()) })
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		must(t, err)
	}
	return db
}

func TestReadsGoOnWhileAnEraseWaitsForALock(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	must(t, s.Save("ben", "l", finishedAt("a", 1), []byte("state")))
	locker := openAsAnotherProgram(t, dir, `BEGIN EXCLUSIVE`)
	erased := make(chan error, 1)
	go func() { erased <- s.Erase("ada") }()
	for s.db.Stats().InUse == 0 {
		time.Sleep(time.Millisecond)
	}
	checkState(t, s, "ben", "l", "state")
	if _, err := s.Places("ben"); err != nil || len(erased) > 0 {
		t.Errorf("the read gave %v, and %d erases ended before it", err, len(erased))
	}
	must(t, locker.Close())
	must(t, <-erased)
}

func TestAnEraseThatAReaderBlocksIsFinishedLater(t *testing.T) {
	dir := t.TempDir()
	s := openStore(t, dir)
	must(t, s.Save("ada", "l", finishedAt("tell-tale", 1), []byte("state")))
	reader := openAsAnotherProgram(t, dir, `BEGIN`, `SELECT count(*) FROM lessons`)
	must(t, s.Erase("ada"))
	must(t, reader.Close())
	must(t, s.Maintain())
	for _, suffix := range []string{"", "-wal"} {
		if data, _ := os.ReadFile(filepath.Join(dir, FileName+suffix)); bytes.Contains(data, []byte("tell-tale")) {
			t.Errorf("%s still has some of it", FileName+suffix)
		}
	}
}

func TestTheLessonsOfFormat3CountAsWork(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../testdata/format-3")))
	must(t, openAsAnotherProgram(t, dir, `INSERT INTO lessons VALUES ('ada', 'trimmed', 'b', 1, x'')`).Close())
	s := openStore(t, dir)
	learner := secrets.Digest("FIXTUREFIXTUREFIXTUREFIXTURE")
	old, err := s.State(learner, "sampler")
	must(t, err)
	must(t, s.Save("ada", "sampler", visitedAt("a", time.Now().UnixMilli()), []byte("visit")))
	_, err = s.Join("ada", learner)
	must(t, err)
	checkState(t, s, "ada", "sampler", string(old))
	places, _ := s.Places("ada")
	if _, err := s.State("ada", "trimmed"); !errors.Is(err, ErrTrimmed) || places["trimmed"].Step != "b" {
		t.Errorf("a lesson without its state gives %v and %v", err, places["trimmed"])
	}
}
