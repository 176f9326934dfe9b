// Package store keeps learners' progress in SQLite, or in PostgreSQL for several replicas.
// It holds no token or link, only their digests.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pressly/goose/v3"
	"golang.org/x/time/rate"
	"k8s.io/utils/lru"
)

// The same migrations and queries serve both databases.
//
//go:embed migrations
var migrations embed.FS

// maxRemembered is how many browsers, and how many learners' addresses, a store keeps in memory.
const maxRemembered = 50_000

// Store is safe for concurrent use.
type Store struct {
	// Reads have connections of their own, so that a page never waits for a save. So does a replica's heartbeat.
	// A database in memory has only one connection, which serves all three.
	db, reader, heartbeat *database
	// shared is true of PostgreSQL.
	shared bool
	// folder is nil unless the database is a SQLite file.
	folder *folder

	budget   budget
	ledger   ledger
	visitors visitors
	// browsers holds the learner of each token's digest, for use while PostgreSQL cannot be reached.
	browsers *lru.Cache
	// logHasErased is true while SQLite's write-ahead log may still hold rows that have been erased.
	logHasErased atomic.Bool

	failedWrites atomic.Int64
	failureLog   rate.Sometimes

	// replica is nil unless this process has registered as one.
	replica atomic.Pointer[Replica]
	// beatError is the result of the last heartbeat.
	beatError atomic.Pointer[error]
	claims    claims
}

// IsShared reports whether a source names a PostgreSQL database, and not a folder.
func IsShared(source string) bool {
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://")
}

// Open creates or upgrades the database in a folder, or at a PostgreSQL URL. With no source, it is in memory.
// A database that it cannot use is left as it is. maxBytes is the total budget, and zero means [DefaultBudget].
func Open(source string, maxBytes int64) (*Store, error) {
	s := &Store{
		shared:     IsShared(source),
		budget:     budget(cmp.Or(maxBytes, DefaultBudget(source))),
		ledger:     ledger{reserved: map[string]int64{}},
		visitors:   visitors{addresses: lru.New(maxRemembered)},
		browsers:   lru.New(maxRemembered),
		failureLog: rate.Sometimes{Interval: 10 * time.Second},
	}
	open := s.openSQLite
	if s.shared {
		open = s.openPostgres
	}
	err := open(source)
	if err == nil {
		err = s.measure()
	}
	if err != nil {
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

// Ping returns an error unless the database answers and, if it is PostgreSQL, accepts writes.
func (s *Store) Ping() error {
	if !s.shared {
		return s.read(do(`SELECT 1`), nil, new(int))
	}
	if err := s.lastBeatError(); err != nil {
		return err
	}
	// A read-only server refuses this statement, although it changes no row.
	return s.read(do(`DELETE FROM leases WHERE false`), nil)
}

// FailedWrites counts those since the store was opened.
func (s *Store) FailedWrites() int64 { return s.failedWrites.Load() }

// Close waits for what is being written, and then lets another server use the data folder.
func (s *Store) Close() error {
	var err error
	for _, db := range s.databases() {
		err = errors.Join(err, db.Close())
	}
	if s.folder != nil {
		err = errors.Join(err, s.folder.lock.Unlock())
	}
	return err
}

func (s *Store) databases() (opened []*database) {
	for _, db := range []*database{s.heartbeat, s.reader, s.db} {
		if db != nil {
			opened = append(opened, db)
		}
	}
	return opened
}
