package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	// With the heartbeat's, a replica has ten connections.
	postgresWriters, postgresReaders = 6, 3
	// setUpLock is an advisory lock's number. It keeps replicas that start together from migrating together.
	setUpLock = 0x6f706c6162
)

// postgresSetUp gives SQLite's name to the type for bytes, because the migrations use that name.
// Its tables matter only while servers run, so they are in no migration.
var postgresSetUp = []statement{
	do(`DO $$ BEGIN CREATE DOMAIN blob AS bytea; EXCEPTION WHEN duplicate_object THEN NULL; END $$`),
	do(`CREATE TABLE IF NOT EXISTS replicas (
		id TEXT PRIMARY KEY, addr TEXT NOT NULL, secret TEXT NOT NULL, seen TIMESTAMPTZ NOT NULL)`),
	do(`CREATE TABLE IF NOT EXISTS leases (
		key TEXT PRIMARY KEY, replica TEXT NOT NULL REFERENCES replicas ON DELETE CASCADE)`),
	// A replica may write only while it is in this table. Whoever takes one of its leases removes it.
	do(`CREATE TABLE IF NOT EXISTS writers (replica TEXT PRIMARY KEY REFERENCES replicas ON DELETE CASCADE)`),
}

// openPostgres leaves no setting, lock or statement on a connection, so it works through a pooler such as PgBouncer.
func (s *Store) openPostgres(source string) error {
	config, err := pgx.ParseConfig(source)
	if err != nil {
		return errors.New("the PostgreSQL URL cannot be read: write postgres://USER:PASSWORD@HOST/DATABASE, " +
			"with any @, /, # or % in the password percent-encoded")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	s.db = newDatabase(stdlib.OpenDB(*config), postgresWriters, nil)
	s.reader = newDatabase(stdlib.OpenDB(*config), postgresReaders, nil)
	s.heartbeat = newDatabase(stdlib.OpenDB(*config), 1, nil)
	if err := s.setUpPostgres(); err != nil {
		return fmt.Errorf("the PostgreSQL database cannot be used, and no progress in it has been changed: %w", err)
	}
	return nil
}

func (s *Store) setUpPostgres() error {
	ctx := context.Background()
	lock, err := s.heartbeat.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback() }() // This frees the lock.
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(setUpLock)); err != nil {
		return err
	}
	if err := s.db.transact(func(t *transaction) error { return t.write(postgresSetUp...) }); err != nil {
		return err
	}
	return migrate(s.db.DB, goose.DialectPostgres)
}

// LocalIP returns the address from which this machine reaches PostgreSQL. Other replicas can most likely reach it there.
func (s *Store) LocalIP() (ip net.IP, err error) {
	conn, err := s.db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	ip = net.IPv4(127, 0, 0, 1) // Over a Unix socket, they are all on this machine.
	err = conn.Raw(func(driver any) error {
		if addr, isTCP := driver.(*stdlib.Conn).Conn().PgConn().Conn().LocalAddr().(*net.TCPAddr); isTCP {
			ip = addr.IP
		}
		return nil
	})
	return ip, err
}
