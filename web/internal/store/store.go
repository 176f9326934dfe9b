// Package store keeps learners' progress in SQLite. It holds no token or link, only their digests.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

//go:embed migrations
var migrations embed.FS

// FileName is the database's, in the data folder.
const FileName = "oplab.db"

// A commit reaches the operating system before it returns, so it outlasts the process. Erased rows are overwritten.
const settings = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=secure_delete(on)"

// Store is safe for concurrent use.
type Store struct{ db *sql.DB }

// Open creates or upgrades the database in a folder. With no folder, it is in memory.
// A file that it cannot use is left as it is.
func Open(dir string) (*Store, error) {
	source, path := ":memory:", filepath.Join(dir, FileName)
	if dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("the data folder cannot be used: %w", err)
		}
		source = "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + settings
	}
	db, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite takes one writer at a time, and a database in memory belongs to its connection.
	if err := migrate(db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s cannot be used, and no progress in it has been changed: %s", path, Cause(err)), db.Close())
	}
	return &Store{db}, nil
}

func migrate(db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	have, known, err := provider.GetVersions(context.Background())
	if err == nil && have > known {
		return fmt.Errorf("a later release wrote it (format %d; this one reads up to %d)", have, known)
	}
	if err == nil {
		_, err = provider.Up(context.Background())
	}
	return err
}

// Cause says in plain words why the database has failed.
func Cause(err error) string {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff { // The rest is detail.
		case codes.SQLITE_FULL:
			return "the disk is full"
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
	return err.Error()
}

// Close waits for what is being written.
func (s *Store) Close() error { return s.db.Close() }

type statement struct {
	query string
	args  []any
}

func do(query string, args ...any) statement { return statement{query, args} }

// write carries out all of the statements, or none. It is not tied to a request, so a page that closes cannot cut it short.
func (s *Store) write(statements ...statement) error {
	ctx := context.Background()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // After a commit, this does nothing.
	for _, each := range statements {
		if _, err := tx.ExecContext(ctx, each.query, each.args...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// read scans each row of a query's result into columns, and then calls found, if that is not nil.
func (s *Store) read(query statement, found func(), columns ...any) error {
	rows, err := s.db.QueryContext(context.Background(), query.query, query.args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if found != nil {
			found()
		}
	}
	return rows.Err()
}
