package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// FileName is the database's, in the data folder.
const FileName = "oplab.db"

const (
	// A commit reaches the operating system before it returns, so it outlasts the process. Erased rows are overwritten.
	sqliteSettings = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=secure_delete(on)"
	// maxReaders is how many idle connections database/sql keeps.
	maxReaders = 2
	// pageBytes is SQLite's default.
	pageBytes  = 4096
	sqliteSize = `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
)

// openSQLite returns no reader for a database in memory, which belongs to its connection.
func openSQLite(dir string, maxBytes int64) (db, reader *sql.DB, err error) {
	source, path := ":memory:", filepath.Join(dir, FileName)
	if dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, nil, fmt.Errorf("the data folder cannot be used: %w", err)
		}
		source = fmt.Sprintf("file:%s?%s&_pragma=max_page_count(%d)", (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(), sqliteSettings, maxBytes/pageBytes)
	}
	if db, err = sql.Open("sqlite", source); err != nil {
		return nil, nil, err
	}
	db.SetMaxOpenConns(1) // SQLite takes one writer at a time.
	if err := migrate(db, goose.DialectSQLite3); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s cannot be used, and no progress in it has been changed: %s", path, Cause(err)), db.Close())
	}
	if dir == "" {
		return db, nil, nil
	}
	if reader, err = sql.Open("sqlite", source); err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	reader.SetMaxOpenConns(maxReaders)
	return db, reader, nil
}

func sqliteCause(err error) string {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff { // The rest is detail.
		case codes.SQLITE_FULL:
			return errFull.Error()
		case codes.SQLITE_IOERR:
			return "the disk is full or faulty"
		case codes.SQLITE_NOTADB, codes.SQLITE_CORRUPT:
			return "the database is damaged"
		case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
			return "the database cannot be opened for writing"
		case codes.SQLITE_BUSY:
			return "another program has locked the database"
		}
	}
	return ""
}
