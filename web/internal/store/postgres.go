package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	maxConnections = 10
	// setUpLock is an advisory lock's number. It keeps replicas that start together from migrating together.
	setUpLock = 0x6f706c6162
	// The migrations name SQLite's type for bytes. Replicas and leases matter only while servers run, so they are in no migration.
	postgresSetUp = `
		DO $$ BEGIN CREATE DOMAIN blob AS bytea; EXCEPTION WHEN duplicate_object THEN NULL; END $$;
		CREATE TABLE IF NOT EXISTS replicas (id TEXT PRIMARY KEY, addr TEXT NOT NULL, secret TEXT NOT NULL, seen TIMESTAMPTZ NOT NULL);
		CREATE TABLE IF NOT EXISTS leases (key TEXT PRIMARY KEY, replica TEXT NOT NULL REFERENCES replicas ON DELETE CASCADE)`
	// PostgreSQL's files do not shrink, so this counts what is live: the states, and a fair share for each small row.
	postgresSize = `SELECT coalesce(sum(size), 0)::bigint + 256 * (count(*) + (SELECT count(*) FROM steps) + (SELECT count(*) FROM reviews) + (SELECT count(*) FROM links))
		FROM (` + savedStates + `) AS states`
)

func openPostgres(source string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(source)
	if err != nil {
		return nil, errors.New("the PostgreSQL URL cannot be read: write postgres://USER:PASSWORD@HOST/DATABASE, with any @, /, # or % in the password percent-encoded")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	// A replica that freezes in a transaction must not keep the others from taking over.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = fmt.Sprint(LeaseTime.Milliseconds())
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	if err := setUp(db, config); err != nil {
		return nil, errors.Join(fmt.Errorf("the PostgreSQL database cannot be used, and no progress in it has been changed: %w", err), db.Close())
	}
	return db, nil
}

func setUp(db *sql.DB, config *pgx.ConnConfig) error {
	ctx := context.Background()
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // This frees the lock.
	for _, query := range []string{fmt.Sprintf(`SELECT pg_advisory_lock(%d)`, setUpLock), postgresSetUp} {
		if _, err := conn.Exec(ctx, query); err != nil {
			return err
		}
	}
	return migrate(db, goose.DialectPostgres)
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

// postgresCause is shown to learners, so it names no host or user.
func postgresCause(err error) string {
	failure, answered := errors.AsType[*pgconn.PgError](err)
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	_, cut := errors.AsType[net.Error](err)
	switch {
	case unconnected || cut || answered && strings.HasPrefix(failure.Code, "57P"): // Those are the codes of a shutdown.
		return "the database cannot be reached"
	case answered && failure.Code == "53100":
		return errFull.Error()
	}
	return ""
}
