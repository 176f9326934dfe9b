package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
)

const sqliteReaders = 8

var sqlitePragmas = []string{
	"journal_mode(wal)",            // Reads go on while a save is written.
	"journal_size_limit(16777216)", // The log shrinks again after a large save.
	"synchronous(full)",            // A commit is on the disk before it returns, so it outlasts a power cut.
	"secure_delete(on)",            // Erased rows are overwritten.
	"temp_store(memory)",           // A container may have no folder for temporary files.
}

// sqliteSource names the database in a folder or, with none, one in memory. wait is how long to wait for a lock.
func sqliteSource(f *folder, wait time.Duration) string {
	name := ":memory:"
	if f != nil {
		name = (&url.URL{Path: filepath.ToSlash(f.file())}).EscapedPath()
	}
	pragmas := strings.Join(sqlitePragmas, "&_pragma=")
	return fmt.Sprintf("file:%s?_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=%s", name, wait.Milliseconds(), pragmas)
}

func (s *Store) openSQLite(dir string) (err error) {
	if dir != "" {
		if s.folder, err = openFolder(dir); err != nil {
			return err
		}
	}
	source := sqliteSource(s.folder, 5*time.Second)
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return err
	}
	s.db = newDatabase(db, 1, new(sync.Map)) // SQLite takes one writer at a time.
	if err := migrate(db, goose.DialectSQLite3); err != nil {
		cause := cmp.Or(string(knownCause(err)), err.Error())
		return fmt.Errorf("%s cannot be used, and no progress in it has been changed: %s", filepath.Join(dir, FileName), cause)
	}
	if s.folder == nil {
		s.reader = s.db
		return nil
	}
	reader, err := sql.Open("sqlite", source)
	if err == nil {
		s.reader = newDatabase(reader, sqliteReaders, new(sync.Map))
	}
	return err
}

// emptyLog removes erased rows from SQLite's write-ahead log. If another program is reading the database,
// that is left for the next call.
func (s *Store) emptyLog() {
	if s.folder == nil || !s.logHasErased.Swap(false) {
		return
	}
	if busy, err := s.checkpoint(); s.report(err) != nil || busy {
		s.logHasErased.Store(true)
	}
}

// checkpoint has a connection of its own, which does not wait long for readers, because saves wait meanwhile.
func (s *Store) checkpoint() (busy bool, err error) {
	db, err := sql.Open("sqlite", sqliteSource(s.folder, 250*time.Millisecond))
	if err != nil {
		return false, err
	}
	defer func() { _ = db.Close() }()
	// The first mode does the slow part, and holds up nobody. It leaves little for the second to do.
	for _, mode := range []string{"PASSIVE", "TRUNCATE"} {
		result := db.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(`+mode+`)`)
		if err := result.Scan(&busy, new(int), new(int)); err != nil {
			return false, err
		}
	}
	return busy, nil
}
