package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/time/rate"

	"oplab/internal/lesson/play"
	"oplab/web/internal/progress"
)

// backend holds the connections, and the state that all parts of a [Store] share.
type backend struct {
	// Reads have their own connections, so that a page never waits for a save. A replica's heartbeat has its own too.
	// A database in memory has only one connection, which serves both reads and writes.
	db, reader, heartbeat *pool
	// shared is true for PostgreSQL.
	shared bool
	// folder is nil unless the database is a SQLite file.
	folder *folder

	ledger ledger
	// logHasErased is true while SQLite's write-ahead log may still hold rows that have been erased.
	logHasErased atomic.Bool

	failedWrites atomic.Int64
	failureLog   rate.Sometimes

	// replica is nil unless this process has registered as a replica.
	replica atomic.Pointer[Replica]
	// beatError is the result of the last heartbeat.
	beatError atomic.Pointer[error]
	claims    claims
}

// read scans each row of a query's result into columns, and then calls found, if that is not nil.
func (b *backend) read(query statement, found func(), columns ...any) error {
	if b.Unreachable() {
		return errUnreachable
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	return b.report(b.reader.read(ctx, query, found, columns...))
}

// readState returns the decompressed state that a query finds, or nil if it finds no row.
func (b *backend) readState(query statement) ([]byte, error) {
	var compressed []byte
	found := false
	if err := b.read(query, func() { found = true }, &compressed); err != nil || !found {
		return nil, err
	}
	if len(compressed) == 0 {
		return nil, ErrTrimmed
	}
	var state []byte
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err == nil {
		state, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", play.ErrUnreadable, err)
	}
	return state, nil
}

// write runs the statements in one transaction.
func (b *backend) write(statements ...statement) error {
	return b.update(func(t *transaction) error { return t.write(statements...) })
}

// update runs change in a transaction, and commits unless change returns an error. It does not use a request's context,
// so closing a page cannot interrupt it.
func (b *backend) update(change func(*transaction) error) error {
	var err error = errUnreachable
	if !b.Unreachable() {
		err = b.db.transact(func(t *transaction) error {
			if err := b.fence(t); err != nil {
				return err
			}
			return change(t)
		})
	}
	if err != nil {
		b.failedWrites.Add(1)
	}
	return b.report(err)
}

// fence stops other replicas from taking this replica's leases until the transaction ends. It returns [ErrDeposed] if a
// lease has been taken already.
func (b *backend) fence(t *transaction) error {
	self := b.replica.Load()
	if self == nil {
		return nil
	}
	mayWrite := false
	query := stmt(`SELECT `+setIdleTimeout+` FROM writers WHERE replica = $1 FOR KEY SHARE`, self.ID)
	if err := t.read(query, func() { mayWrite = true }, new(string)); err != nil {
		return err
	}
	if !mayWrite {
		return ErrDeposed
	}
	return nil
}

// erase is like write, for statements that delete private data.
func (b *backend) erase(statements ...statement) error { return b.afterErasing(b.write(statements...)) }

// afterErasing takes the result of a write that deleted private data. If the write succeeded, it removes that data
// from SQLite's write-ahead log too.
func (b *backend) afterErasing(err error) error {
	if err == nil {
		b.ledger.noteFreed()
		b.logHasErased.Store(true)
		b.emptyLog()
	}
	return err
}

// report logs a database error, at a limited rate, and returns the error.
func (b *backend) report(err error) error {
	if err == nil || errors.As(err, new(plainError)) || errors.As(err, new(progress.BudgetError)) {
		return err
	}
	b.failureLog.Do(func() { slog.Error("the database has failed", "error", err) })
	if knownCause(err) == errReadOnly {
		// After a failover, the connections that are open still lead to the server that has become read-only.
		for _, db := range b.pools() {
			db.closeIdleConnections()
		}
	}
	return err
}

func (b *backend) lastBeatError() error {
	if err := b.beatError.Load(); err != nil {
		return *err
	}
	return nil
}

// Unreachable reports whether the last heartbeat got no answer. Until a heartbeat is answered, reads and writes fail
// immediately, so that no request waits for a database that is down.
func (b *backend) Unreachable() bool {
	err := b.lastBeatError()
	return err != nil && (knownCause(err) == errUnreachable || knownCause(err) == errSlow)
}

// Ping returns an error unless the database answers and, if it is PostgreSQL, accepts writes.
func (b *backend) Ping() error {
	if !b.shared {
		return b.read(stmt(`SELECT 1`), nil, new(int))
	}
	if err := b.lastBeatError(); err != nil {
		return err
	}
	// A read-only server refuses this statement, although it changes no row.
	return b.read(stmt(`DELETE FROM leases WHERE false`), nil)
}

// FailedWrites returns how many writes have failed since the store was opened.
func (b *backend) FailedWrites() int64 { return b.failedWrites.Load() }

// Close waits for what is being written, and then lets another server use the data folder.
func (b *backend) Close() error {
	var err error
	for _, db := range b.pools() {
		err = errors.Join(err, db.Close())
	}
	if b.folder != nil {
		err = errors.Join(err, b.folder.lock.Unlock())
	}
	return err
}

func (b *backend) pools() (opened []*pool) {
	for _, db := range []*pool{b.heartbeat, b.reader, b.db} {
		if db != nil {
			opened = append(opened, db)
		}
	}
	return opened
}
