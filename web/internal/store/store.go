// Package store keeps learners' progress in SQLite, or in PostgreSQL for several replicas.
// It holds no token or link, only their digests.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"
)

// The same migrations and queries serve both databases.
//
//go:embed migrations
var migrations embed.FS

// Store is safe for concurrent use.
type Store struct {
	// reader is db itself, unless that is a SQLite file. Then a page's reads need not wait for saves.
	db, reader *database
	// shared is true of PostgreSQL.
	shared   bool
	maxBytes int64
	// size is as last measured, and written counts the bytes of the states that have been saved since.
	size, written atomic.Int64
	failedWrites  atomic.Int64
	// replica is the id that this process has registered under, if any.
	replica atomic.Pointer[string]
	// addresses holds the network address of each learner who has been noted.
	addresses sync.Map
}

// IsShared reports whether a source names a PostgreSQL database, and not a folder.
func IsShared(source string) bool {
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://")
}

// Open creates or upgrades the database in a folder, or at a PostgreSQL URL. With no source, it is in memory.
// One that it cannot use is left as it is. A save that would take it past maxBytes fails as on a full disk.
func Open(source string, maxBytes int64) (s *Store, err error) {
	s = &Store{shared: IsShared(source), maxBytes: maxBytes}
	var db, reader *sql.DB
	if s.shared {
		db, err = openPostgres(source)
	} else {
		db, reader, err = openSQLite(source, maxBytes)
	}
	if err != nil {
		return nil, err
	}
	s.db = &database{DB: db}
	if s.reader = s.db; reader != nil {
		s.reader = &database{DB: reader}
	}
	if _, err := s.measure(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func migrate(db *sql.DB, dialect goose.Dialect) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files)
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
	for _, cause := range []string{sqliteCause(err), postgresCause(err)} {
		if cause != "" {
			return cause
		}
	}
	return err.Error()
}

// Ping reports whether the database answers.
func (s *Store) Ping() error { return s.read(do(`SELECT 1`), nil, new(int)) }

// FailedWrites counts those since the store was opened.
func (s *Store) FailedWrites() int64 { return s.failedWrites.Load() }

// Close waits for what is being written.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.db.Close()) }

// NoteAddress says from which network address a learner works. It does no I/O.
func (s *Store) NoteAddress(learner, address string) { s.addresses.Store(learner, address) }
