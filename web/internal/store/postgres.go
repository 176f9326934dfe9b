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
	// The heartbeat has one more connection, so a replica has ten in total.
	postgresWriters, postgresReaders = 6, 3
	// setUpLock is the number of an advisory lock. It stops two replicas from running the migrations at the same time.
	setUpLock = 0x6f706c6162
)

// postgresSetUp defines blob, SQLite's name for the type of bytes, because the migrations use that name. It also
// creates the tables for replicas. They matter only while servers run, so they are not in a migration.
var postgresSetUp = []statement{
	stmt(`DO $$ BEGIN CREATE DOMAIN blob AS bytea; EXCEPTION WHEN duplicate_object THEN NULL; END $$`),
	stmt(`CREATE TABLE IF NOT EXISTS replicas (
		id TEXT PRIMARY KEY, addr TEXT NOT NULL, secret TEXT NOT NULL, seen TIMESTAMPTZ NOT NULL)`),
	stmt(`CREATE TABLE IF NOT EXISTS leases (
		key TEXT PRIMARY KEY, replica TEXT NOT NULL REFERENCES replicas ON DELETE CASCADE)`),
	// A replica may write only while it has a row in this table. A replica that takes one of its leases deletes the
	// row.
	stmt(`CREATE TABLE IF NOT EXISTS writers (replica TEXT PRIMARY KEY REFERENCES replicas ON DELETE CASCADE)`),
}

// openPostgres leaves no setting, lock or statement on a connection, so it works through a pooler such as PgBouncer.
func (b *backend) openPostgres(source string) error {
	config, err := pgx.ParseConfig(source)
	if err != nil {
		return errors.New("the PostgreSQL URL cannot be read: write postgres://USER:PASSWORD@HOST/DATABASE, " +
			"with any @, /, # or % in the password percent-encoded")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	b.db = newPool(stdlib.OpenDB(*config), postgresWriters, nil)
	b.reader = newPool(stdlib.OpenDB(*config), postgresReaders, nil)
	b.heartbeat = newPool(stdlib.OpenDB(*config), 1, nil)
	if err := b.setUpPostgres(); err != nil {
		return fmt.Errorf("the PostgreSQL database cannot be used, and no progress in it has been changed: %w", err)
	}
	return nil
}

func (b *backend) setUpPostgres() error {
	ctx := context.Background()
	lock, err := b.heartbeat.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Rollback() }() // This frees the lock.
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(setUpLock)); err != nil {
		return err
	}
	if err := b.db.transact(func(t *transaction) error { return t.write(postgresSetUp...) }); err != nil {
		return err
	}
	return migrate(b.db.DB, goose.DialectPostgres)
}

// LocalIP returns the address from which this machine reaches PostgreSQL. Other replicas can usually reach this machine
// at that address.
func (b *backend) LocalIP() (ip net.IP, err error) {
	conn, err := b.db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	ip = net.IPv4(127, 0, 0, 1) // With a Unix socket, all replicas are on this machine.
	err = conn.Raw(func(driver any) error {
		if addr, isTCP := driver.(*stdlib.Conn).Conn().PgConn().Conn().LocalAddr().(*net.TCPAddr); isTCP {
			ip = addr.IP
		}
		return nil
	})
	return ip, err
}
