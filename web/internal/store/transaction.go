package store

import (
	"context"
	"database/sql"
)

// transaction must make no other use of the store, because it may have the only connection.
type transaction struct {
	ctx context.Context
	tx  *sql.Tx
	db  *database
	// unprepared holds the queries to prepare once the connection is free.
	unprepared []string
}

// write carries out all of the statements, or none.
func (s *Store) write(statements ...statement) error {
	return s.update(func(t *transaction) error { return t.write(statements...) })
}

// update commits what change does, unless that returns an error. It is not tied to a request, so a page that closes
// cannot cut it short.
func (s *Store) update(change func(*transaction) error) error {
	var err error = errUnreachable
	if !s.Unreachable() {
		err = s.db.transact(func(t *transaction) error {
			if err := s.fence(t); err != nil {
				return err
			}
			return change(t)
		})
	}
	if err != nil {
		s.failedWrites.Add(1)
	}
	return s.report(err)
}

func (db *database) transact(change func(*transaction) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // After a commit, this does nothing.
	t := &transaction{ctx: ctx, tx: tx, db: db}
	if err := change(t); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, query := range t.unprepared {
		db.prepare(ctx, query)
	}
	return nil
}

func (t *transaction) write(statements ...statement) error {
	for _, each := range statements {
		if err := t.read(each, nil); err != nil {
			return err
		}
	}
	return nil
}

// read is like [Store.read].
func (t *transaction) read(query statement, found func(), columns ...any) (err error) {
	var rows *sql.Rows
	if stmt := t.db.prepared(query.query); stmt != nil {
		rows, err = t.tx.StmtContext(t.ctx, stmt).QueryContext(t.ctx, query.args...)
	} else {
		t.unprepared = append(t.unprepared, query.query)
		rows, err = t.tx.QueryContext(t.ctx, query.query, query.args...)
	}
	if err != nil {
		return err
	}
	return scan(rows, found, columns)
}
