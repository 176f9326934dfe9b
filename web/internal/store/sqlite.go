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
	"journal_mode(wal)",            // Reads continue while a save is written.
	"journal_size_limit(16777216)", // The log shrinks again after a large save.
	"synchronous(full)",            // A commit reaches the disk before it returns, so it survives a power cut.
	"secure_delete(on)",            // Erased rows are overwritten.
	"temp_store(memory)",           // A container may have no folder for temporary files.
}

// sqliteSource returns the data source name for the database in a folder, or for a database in memory if f is nil. wait
// is how long to wait for a lock.
func sqliteSource(f *folder, wait time.Duration) string {
	name := ":memory:"
	if f != nil {
		name = (&url.URL{Path: filepath.ToSlash(f.file())}).EscapedPath()
	}
	pragmas := strings.Join(sqlitePragmas, "&_pragma=")
	return fmt.Sprintf("file:%s?_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=%s",
		name, wait.Milliseconds(), pragmas)
}

func (b *backend) openSQLite(dir string) (err error) {
	if dir != "" {
		b.folder, err = openFolder(dir)
		if err != nil {
			return err
		}
	}
	source := sqliteSource(b.folder, 5*time.Second)
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return err
	}
	b.db = newPool(db, 1, new(sync.Map)) // SQLite takes one writer at a time.
	if err := migrate(db, goose.DialectSQLite3); err != nil {
		cause := cmp.Or(string(knownCause(err)), err.Error())
		path := filepath.Join(dir, FileName)
		return fmt.Errorf("%s cannot be used, and no progress in it has been changed: %s", path, cause)
	}
	if b.folder == nil {
		b.reader = b.db
		return nil
	}
	reader, err := sql.Open("sqlite", source)
	if err == nil {
		b.reader = newPool(reader, sqliteReaders, new(sync.Map))
	}
	return err
}

// emptyLog removes erased rows from SQLite's write-ahead log. If another program is reading the database, the next call
// tries again.
func (b *backend) emptyLog() {
	if b.folder == nil || !b.logHasErased.Swap(false) {
		return
	}
	if busy, err := b.checkpoint(); b.report(err) != nil || busy {
		b.logHasErased.Store(true)
	}
}

// checkpoint moves the write-ahead log into the database. It opens its own connection with a short wait for readers,
// because saves are blocked during that wait.
func (b *backend) checkpoint() (busy bool, err error) {
	db, err := sql.Open("sqlite", sqliteSource(b.folder, 250*time.Millisecond))
	if err != nil {
		return false, err
	}
	defer func() { _ = db.Close() }()
	// PASSIVE does the slow part and blocks nobody. It leaves little for TRUNCATE to do.
	for _, mode := range []string{"PASSIVE", "TRUNCATE"} {
		result := db.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(`+mode+`)`)
		if err := result.Scan(&busy, new(int), new(int)); err != nil {
			return false, err
		}
	}
	return busy, nil
}
