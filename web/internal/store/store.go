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
	"time"

	"github.com/pressly/goose/v3"
	"golang.org/x/time/rate"
	"k8s.io/utils/lru"
)

// The same migrations and queries serve both databases.
//
//go:embed migrations
var migrations embed.FS

// maxCached is how many browsers, and how many learners' addresses, a store keeps in memory.
const maxCached = 50_000

// Store is the whole database. Each embedded type provides the methods for one subject.
// A Store is safe for concurrent use.
type Store struct {
	*backend
	*quota
	learnerStore
	lessonStore
	reviewStore
	classStore
	shareStore
	leaseStore
}

// IsShared reports whether a source names a PostgreSQL database, and not a folder.
func IsShared(source string) bool {
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://")
}

// Open creates or upgrades the database in a folder, or at a PostgreSQL URL. If source is empty, the database is in
// memory. Open does not change a database that it cannot use. maxBytes is the total budget, and zero means
// [DefaultBudget].
func Open(source string, maxBytes int64) (*Store, error) {
	b := &backend{
		shared:     IsShared(source),
		ledger:     ledger{reserved: map[string]int64{}},
		failureLog: rate.Sometimes{Interval: 10 * time.Second},
	}
	q := &quota{
		backend:  b,
		budget:   budget(cmp.Or(maxBytes, DefaultBudget(source))),
		visitors: visitors{addresses: lru.New(maxCached)},
	}
	open := b.openSQLite
	if b.shared {
		open = b.openPostgres
	}
	err := open(source)
	if err == nil {
		err = q.measure()
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return &Store{
		backend:      b,
		quota:        q,
		learnerStore: learnerStore{backend: b, quota: q, browsers: lru.New(maxCached)},
		lessonStore:  lessonStore{backend: b, quota: q},
		reviewStore:  reviewStore{backend: b},
		classStore:   classStore{backend: b},
		shareStore:   shareStore{backend: b, quota: q},
		leaseStore:   leaseStore{backend: b},
	}, nil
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
